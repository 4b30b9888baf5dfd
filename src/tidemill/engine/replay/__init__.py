"""Replays: a match as its first world and the turns that followed.

Ticks are deterministic, so running the turns again gives the match again. Only final turns are
recorded, never predicted ones. A replay's bytes are not trusted, and every released version of the
format must still play. Another build's turns are converted, as its world is.

Read `recorder`, `turns` and `player`, then `turn_conversion` and `first_version`.
"""
