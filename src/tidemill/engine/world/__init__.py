"""Worlds: entities in tables, the queue of changes, and the drivers of ticks and views.

A machine has two worlds. The match is deterministic and the same on every machine; the local world
is this machine's alone. Only `api` is compiled into a game. The rest is built once, and works from
a `GameInfo`.

Invariants:
- A match changes only in a tick, and the result depends only on the match and the tick's `Turn`.
- Spawns, adds, removes and destroys are queued, so no row moves under a running system.
- Between ticks the queue is empty and the world is collected, so it can be hashed, saved or copied.

Read `storage`, `api`, `schedule`, `state`, `saves` and `host`.
"""
