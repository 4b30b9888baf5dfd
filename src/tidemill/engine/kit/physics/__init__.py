"""Collisions, and moving boxes and characters through a level."""
