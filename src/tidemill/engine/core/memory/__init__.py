"""Where values live: cells, the scratch arena that they are born in, and native buffers.

- A cell is collected, and may move between ticks but never while a game's function runs. Native
  memory is not scanned, so a cell's address that is kept there dangles after the next collection.
- A write to a cell through a raw pointer must follow `touch`, or the collector misses it.
- A `Buffer` is outside every heap, and its owner must `release` it. Growing moves its items.

Read `cell_header`, `cells`, `scratch`, then `buffer`. The collector is `world.state.collector`.
"""
