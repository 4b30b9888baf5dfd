"""Rigid bodies at two sizes."""
