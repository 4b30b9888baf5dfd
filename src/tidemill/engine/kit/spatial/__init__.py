"""Finding what is near, what is in sight, and the way there.

Results, and their order, depend only on the arguments, so match code may use them.

For neighbours, read `spatial_hash` and `broad_phase`. For routes, read `grid_moves`, `frontier` and
`pathfinding`. For sight, read `grid_ray`.
"""
