"""What is done to a world between ticks: collecting, snapshots and hashing.

A client does all three for most ticks, so each tries to touch only what changed, which it learns
from the stamps on columns and heap pages. All of it works from `TypeInfo`, so it is compiled once
for every game.

Invariants:
- After a collection, a world refers only to its own heap and to constants. Its cells never move,
  except in a restore.
- Whoever reads the stamps then advances the world's clock, so that later writes look newer.
- Hashing or taking a snapshot never changes what a match does, and no address enters a hash.
- Local fields are in neither snapshots nor hashes.

Read `paged_memory`, `heap`, `collector` and `cycles`; then `blobs`, `change_tracking`, `snapshots`
and `restoring`; then `world_hash`, `cell_hash`, `graph_reader` and `hash_graph`.
"""
