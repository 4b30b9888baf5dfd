"""`Game`, `Match` and `Replay`: a loaded game, as plain Python steps and reads it.

Invariants:
- A `Game` holds code and no match's state. Each match has a context and workers of its own.
- What is read is a copy, and what is written is checked against its type. Both happen between
  ticks.
- `Game` makes matches and replays, which refer back to it. What they are built on needs only a
  `LinkedGame`, and imports none of them.

Read `linked_game`, `game`, `inspection` and `match`. `catalog` finds a game's classes by name,
`replays` and `replay_file` play recordings, and `session` is the host's side of the netcode.
`controls` feeds devices to the frames that `offscreen` runs, for a match or a `launched` game.
"""
