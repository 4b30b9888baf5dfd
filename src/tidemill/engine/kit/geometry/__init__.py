"""Lines, flat shapes, volumes and frames of reference."""
