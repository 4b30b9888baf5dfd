"""Loads, caches and links a game, and drives its matches from CPython.

It is the host of compiled code. It knows of no window, device or socket: `platform` brings those.

Invariants:
- A cached start imports no checker, and a game for one player links no netcode. Most imports
  inside functions are there for one of those two reasons.
- CPython makes a fixed few native calls a frame, however many entities there are.
- Plain Python reads copies of a game's values. It never holds a pointer to a cell, which can move.

Read from the bottom up: `build` makes objects, `native` links and calls them, `services` answers
their calls to the host, `match` is the Python API, `frames` is the frame loop, and `debug` measures
it. `problems` has the errors that are the user's to fix.
"""
