"""A client: following the server's match, predicting beyond it and rolling back.

A client's clock leads the server's, so that its input for a tick arrives just before the server
runs that tick. It runs the tick at once too, guessing the other players' inputs, which is why its
own input shows with no delay. The server's turn arrives a round trip later and settles the matter.

Invariants:
- The world's tick is never before the verified tick, up to which only the server's turns have run.
- Local code never sees a rollback under way, and local fields outlast rollbacks and repairs.
- Hashes are compared only for verified ticks. A wrong one asks for the server's world: a repair.

Read `timeline` (prediction and rollback), `playback` (how far to run in each frame), `clock_sync`,
`client` (the connection) and `corrections` (smoothing what a rollback moved).
"""
