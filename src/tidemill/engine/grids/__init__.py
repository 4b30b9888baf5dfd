"""`Grid2` and `Grid3`: plain values by position.

A grid may be part of a match, so saves name its classes and fields. An axis is either bounded, or
open, with cells made in chunks as they are first set.

Read `grid2`, then `chunks`. `grid3` has the same form with one more axis.
"""
