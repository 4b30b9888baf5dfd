"""Rigid bodies in two dimensions: a soft-step solver, with contacts solved in vector lanes.

Each tick works from the components alone, in scratch memory. All that lasts is in the match: the
components, and the last tick's contacts in `PhysicsWorld`. A snapshot needs nothing more.

`components`, `shapes`, `joints` and `queries` are what a game sees. `stepping` is the system, and
`simulation` lists the phases of a step, which share the data of `step_data`.
"""
