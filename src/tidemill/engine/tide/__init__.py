"""Tide's built-in members and functions, as thin adapters over the Python API.

Tide finds most of the API by renaming it mechanically. A module here exists only where the two
differ in form or in meaning, as with `mut` and `out` parameters, 32-bit `int`, and collections that
never fail.

Read `index` first: it lists every such difference, and names the module that handles it.
"""
