"""Tide source to the syntax tree and its declarations.

Read `lexer`, `cursor`, the `parse_*` modules from types up to statements, and `parser`, which gives
the `items` of a file. `namespaces` then resolves the game's names, and `prelude` the engine's.

Invariants:
- Parsing goes on after a mistake, and reports at most one for each line.
- A body with a syntax error becomes `Broken`, so the checker adds no errors of its own to it.
"""
