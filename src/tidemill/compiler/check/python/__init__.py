"""Python's rules, for games and for the engine itself.

`checker` sends each node to `expressions` or `statements`, and `inference` works out what Python
leaves unwritten. `numbers` checks arithmetic. `builtins` and `by_name` are the builtins whose
answers depend on types. Any other builtin is an engine function, listed in the engine's table of
stand-ins.

The rule for every construct is CPython's result, or else a refusal that says what to write.
"""
