"""What a game names: its declarations, entities, queries and actions.

This is generic over a game's types, so it is compiled into each game, and stays a thin layer over
`storage`. Structural changes are recorded on a queue and never applied here. The classes that a
game can store keep their names and fields, since saves and hashes depend on them.

Read `declare`, `builtin`, `entity`, `query` and `actions`. `primitives` lists what the compiler
supplies, and `access`, `deferred` and `command_packing` are what the public calls come down to.
"""
