"""Solvers, calculus and statistics."""
