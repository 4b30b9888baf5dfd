"""What compiled code runs in place of Python's builtins and standard library.

A stand-in gives CPython's result and raises CPython's exception, except where the manual lists a
difference. Most are generic, so they are compiled for the types that a game calls them with.

Read `index` first: it maps each Python name to its stand-in, and a new one is added there. The
stand-ins are in `builtins`, `text` and `modules`. The containers are in `core.containers`.
"""
