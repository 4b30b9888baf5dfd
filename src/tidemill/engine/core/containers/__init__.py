"""`list`, `dict`, `set` and `str`, with the hashing and sorting that they need."""
