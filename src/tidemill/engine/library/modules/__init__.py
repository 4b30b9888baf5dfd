"""The modules of the standard library, and NumPy's arrays."""
