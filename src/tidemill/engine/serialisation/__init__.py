"""Values as canonical bytes and back, for hashes, saves and packets.

All of it works from `TypeInfo`, so it is compiled once for every game. It knows of no world.
"""
