"""Solving joints.

All the joints of a mechanism are solved at once, as one sparse linear system. Solved in turn, each
would see only its own two bodies, and a light body between heavy ones would gain energy.

`links` checks the components, and `solver` has the phases of a step. `mechanisms` groups the joints
and `ordering` orders each group's bodies. In every substep, `rows` turns joints into constraints,
which `direct` solves with a `matrix`. `sweeps` takes its place for a mesh that is too large, and
`levers` keeps that stable.
"""
