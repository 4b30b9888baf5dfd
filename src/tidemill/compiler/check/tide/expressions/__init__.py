"""Tide's paths, operators, lambdas and assignments."""
