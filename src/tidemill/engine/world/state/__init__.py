"""What is done to a world between ticks: collecting, snapshots and hashing.

A client does all three for most ticks, so each tries to touch only what changed, which it learns
from the stamps on columns and heap pages. All of it works from `TypeInfo`, so it is compiled once
for every game.

Invariants:
- After a collection, a world refers only to its own heap and to constants.
- Whoever reads the stamps then advances the world's clock, so that later writes look newer.
- Hashing or taking a snapshot never changes what a match does, and no address enters a hash.
- Local fields are in neither snapshots nor hashes.

Read `heap`, `collector`, `blobs`, `change_tracking`, `snapshots`, `restoring` and `world_hash`.
"""
