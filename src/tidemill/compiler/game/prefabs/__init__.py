"""Prefabs, for games in either language: from `.tprefab` files to code that spawns them."""
