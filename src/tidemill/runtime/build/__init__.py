"""Finding a game's sources, and compiling them or fetching them from the cache."""
