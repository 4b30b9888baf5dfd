"""Lines, flat shapes, volumes and frames of reference.

These are values and functions of values, with no state. Space is left-handed, as in `engine.math`.

Read `lines` first, then `flat_shapes` for two dimensions or `volumes` and `orientation` for three.
"""
