"""Python to the syntax tree. CPython runs a module's top level, and this reads what it defined.

Read `front` (a live object becomes a symbol), `namespaces`, `classes`, `files` (finding a
function's text) and `convert` (`ast` to the tree). `capture` stands apart: it digests a game's top
level for the cache.

Invariants:
- Reading is lazy. A function is converted only when the checker asks for it.
- Every live value of the game's that a build uses is reported to `Capture`, or the cache would
  miss a change to it.
- Syntax that cannot be compiled becomes `Unsupported`, which is an error only if it is reached.
"""
