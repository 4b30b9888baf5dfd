"""What the compiler gives a meaning to: decorators, numbers, raw memory, SIMD and reflection.

The body of a `@primitive` serves only CPython and mypy. Its compiled meaning is in
`compiler.check.intrinsics`, so the two must be changed together. Raw memory is unchecked, and games
cannot import it.

Read `marks`, `numbers`, `raw` and `context` first. `instructions`, `simd`, `reflect` and `errors`
are tables to look things up in.
"""
