"""Vectors, colours, rotations, functions and noise, with the same bits compiled or in CPython.

Players' machines must compute a match alike, and C libraries round `sin` and `exp` differently. So
the elementary functions are written here, from operations that IEEE 754 defines exactly. Reordering
a sum can change its last bit, and with it the hashes that replays hold.

Read `vectors`, `functions` and `lanewise` for the API. `elementary` and `singles` are the functions
beneath it, and `precision` is how CPython is made to agree.
"""
