"""Ballistics and orbits."""
