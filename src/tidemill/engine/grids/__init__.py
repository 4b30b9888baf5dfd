"""`Grid2` and `Grid3`: plain values by position."""
