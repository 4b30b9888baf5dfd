"""A game's declarations, and each routine once its parameters are understood."""
