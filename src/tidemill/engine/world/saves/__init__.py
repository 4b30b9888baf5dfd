"""A whole world as bytes that name their own types, for saves, late joins and reloads.

Invariants:
- A world that the same build wrote comes back with the same hash and the same future.
- Another build's world is converted by `migration`, and whatever is lost is reported.
- The bytes are not trusted, and every released version of the format must still load.

Read `saving`, `loading` and `stored_tasks`.
"""
