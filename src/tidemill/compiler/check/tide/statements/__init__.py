"""Tide's branches, loops and failures."""
