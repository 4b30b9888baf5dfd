"""The checker's state, and the types that declarations and annotations name.

Read `program`, `builder` and `checker` first. Nothing here checks an expression.
"""
