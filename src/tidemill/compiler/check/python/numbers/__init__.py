"""Python's numbers: where CPython raises or gives more than 64 bits, and machines do not.

`integers` checks for overflow, unless `ranges` rules it out or only a remainder is wanted.
`floats` raises as CPython's floats do. Each check is one rare branch to a failure, which lanes can
take. The engine and shaders have no checks, but for the engine's functions marked `checked`.
"""
