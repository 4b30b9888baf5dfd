"""`Draw` and its calls, each of which appends to the draw list."""
