"""Collisions, and moving boxes and characters through a level.

Movement is kinematic: a box is swept along its path, so it cannot tunnel, and there are no
forces. Rigid bodies are in `kit.bodies`.

Read `level`, `box_sweep`, `sliding` and `platformer`, each of which builds on the last. `collision`
tests pairs of convex shapes.
"""
