"""What a host calls to make, step and free worlds.

Worlds are native memory, which whoever made them must free, after any snapshots of them. Every new
turn is built by `turn_taking.play_turn`, so a match has the same rules alone, in tests and online.

Read `lifecycle`, `turn_taking` and `stepping` (plain Python's `Match`). For learning, `probes`
reads a match and `episodes` steps many, as `packed_matches` where it can. Those have no
commands, observers or joins after their start, and so need no turns.
"""
