"""Textures, render targets and fonts, and reading and blending pixels on the CPU."""
