"""Solvers, calculus and statistics.

Every iteration is bounded, so a bad function cannot hang a tick. Read `solvers` first, since
`calculus` and `statistics` build on it.
"""
