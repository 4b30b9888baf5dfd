"""A whole world as bytes that name their own types, for saves, late joins and reloads."""
