"""Parsing the command line, and the groups of flags that commands share.

No flag is accepted and then ignored: `conflicts` refuses those that would do nothing. Every command
imports this package, so it imports nothing heavy.

Read `arguments`, then `play_flags`, which gathers the other groups.
"""
