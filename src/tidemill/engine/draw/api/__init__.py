"""`Draw` and its calls, each of which appends to the draw list.

Each `*_calls` module has one mixin, which extends `Surface` and calls no other. `draw.DrawCalls`
joins them, so a new method belongs to `Draw`, to every `RenderTarget` and to Tide at once. Such
methods are compiled into each game that calls them, so they stay thin and leave the work to plain
functions, which are compiled once.

Read `draw`, then `shape_calls` with `shape_quads`. Text, sprites and meshes follow that pattern.
`overlay` is the layer that the GUI draws in.
"""
