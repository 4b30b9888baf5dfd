"""Where values live: cells, the scratch arena that they are born in, and native buffers.

- A cell is collected, and may move between ticks but never while a game's function runs. Native
  memory is not scanned, so a cell's address that is kept there dangles after the next collection,
  or once a game's function has been called, since that may sweep the arena.
- A write to a cell through a raw pointer must follow `touch`, or `touch_item` for that item.
- A `Buffer` is outside every heap, and its owner must `release` it. Growing moves its items.

Read `cell_header`, `cells`, `scratch`, `sweeping` and `marking`. The collector that runs between
ticks is `world.state.collector`.
"""
