"""A game's declarations, and each routine once its parameters are understood.

A routine is a function that the engine calls. `signatures` reads one into a `Plan`, `order` sorts
them, and `registry` numbers the types that they use. Those numbers follow the order of
declaration alone, so every machine that builds a game agrees on them.
"""
