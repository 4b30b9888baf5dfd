"""Assets that a game reads as constants: maps, masks, models and text. Match code may too.

Each is loaded in CPython, at a game's top level, and packed as a value that never changes. The
readers of the file formats are in `platform.assets`, and hand over arrays as a `PackedList`.

`documents` is the simplest. `tile_maps` is the face of the `map_*` modules: `map_scenery` is what
the reader makes, and `map_drawing`, `map_obstacles`, `map_costs` and `map_bodies` use it.
"""
