"""Tide's types, constants, literals and text, and the steps of a path into a value."""
