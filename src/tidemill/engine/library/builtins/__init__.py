"""Python's operators and builtins, apart from those that read or write text.

Those that give items are generators, which are inlined into the loop that runs them, so no iterator
is allocated. The builtins that need the checker's help are in `compiler.check`.

Read `reducing` and `iterating` for the pattern, and `packed_arguments` for `*items` and keywords.
"""
