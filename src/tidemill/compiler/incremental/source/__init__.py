"""Comparing a game's files with those of its last build, statement by statement."""
