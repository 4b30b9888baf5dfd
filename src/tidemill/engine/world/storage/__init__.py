"""A world's data: tables of entities, their handles, and the queue of changes to them.

Invariants:
- A table holds the entities with one set of components (an archetype), in dense rows.
- A living entity's slot names its table and row, and that row holds its handle.
- The order of tables, rows and free slots is state: it decides the order in which systems visit
  entities and which handle comes next.
- Whatever writes a column stamps it with the world's clock. Collection, snapshots and hashes skip
  columns with old stamps, so a write with no stamp is a desync.

Read `game_info`, `table`, `world_state`, `queue`, `structural_changes`, `turn` and `runner`.
"""
