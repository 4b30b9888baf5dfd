"""Finding what is near, what is in sight, and the way there."""
