"""What is done to a world between ticks: collecting, snapshots and hashing.

All of it works from `TypeInfo`, so it is compiled once for every game.
"""
