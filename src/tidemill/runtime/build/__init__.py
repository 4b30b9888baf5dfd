"""Finding a game's sources, and compiling them or fetching them from the cache.

The engine is one object for each module (a unit), shared by every game. A game is a `Manifest`: its
own objects, with the settings and warnings that its build found.

Invariants:
- A cache key covers all that went into its entry, so nothing is ever invalidated, and a missing or
  damaged entry only costs a build.
- A Python game's top level always runs, since its values are the game's constants. They are part of
  the key.
- The checker is imported only on a miss, by `compiling`, `parts` and `units.unit`.
- A desktop build has no compiler, LLVM or source. What would ask them asks `shipment` first.

Read `sources`, `request`, `manifest`, `units` and `cache`, then `compiling` and `drafts`. An edit
passes through `changes`, with `redefining` or `grafting`, and then `revisions`, `parts` and
`part_declarations`.
"""
