"""Decoding the files that a game loads: images, sounds, models, maps and text."""
