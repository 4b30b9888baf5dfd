"""Easing, smoothing and Bezier curves."""
