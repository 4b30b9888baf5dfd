"""`list`, `dict`, `set` and `str`, with the hashing and sorting that they need.

No order that a game can see depends on an address or a hash, so every machine loops alike. Generic
classes are compiled for each item type, so they stay thin: work that needs only an item's size is
in plain functions, which are compiled once. Saves name these classes and their fields, so neither
may be renamed.

Read `arrays`, `sequences` and `lists`; then `equality`, `hash_table`, `dicts` and `sets`; then
`text`. `sorting` uses `radix_sort` for the keys that allow it.
"""
