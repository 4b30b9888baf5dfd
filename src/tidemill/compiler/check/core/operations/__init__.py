"""Calls, members, constructors and operators.

A call goes from `callees`, by what is called, to `calls`. There `overloads` chooses a function,
`binding` fits the arguments to it, and `functions` gives its instance for their types. `bodies`
checks that instance later.
"""
