"""Syntax and declarations to typed IR: two checkers, Python's and Tide's, over one core.

| Package | Holds |
|---|---|
| `python`, `tide` | Each language's syntax, variables and rules. Neither imports the other. |
| `intrinsics` | The meanings of the engine's `@primitive` functions |
| `core` | Types, conversions, generics, calls and operators, on values of either language |

Throughout, `body` is the checker of the function body at hand. A rule is a plain function that
takes it first. Start from `core/model/checker.py`, and then a language's `checker.py`.

Invariants:
- A function is checked from its own source and the declarations that it asks `Program` for.
- A mistake raises `Refusal`, which abandons one statement. What depends on it then raises
  `AlreadyReported`, so that one mistake gives one error.
- Checking an expression emits nothing. It may be checked on trial, and its result dropped.
"""
