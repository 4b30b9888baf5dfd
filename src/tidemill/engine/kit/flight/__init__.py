"""Ballistics and orbits.

These work out where a body will be without stepping a world. `ballistics` is for uniform gravity,
and `orbits` for a body that pulls from the origin.
"""
