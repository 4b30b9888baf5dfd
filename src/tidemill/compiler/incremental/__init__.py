"""Checking and compiling only the pieces of a game that an edit reaches.

A whole build leaves a `Record`. For each routine, class and so on, that has the functions and the
classes which it reaches, and all that it gives to or takes from the rest of the game. After an
edit, the pieces in its `Scope` are checked as a small game of their own, and compiled to a
`Revision` that is linked on top of the build.

Invariants:
- A revised game has the hashes, the simulation ID and the tracebacks of a whole build. A live run
  may first show one that keeps a wider type: see `keeping`.
- A part that turns out to depend on more raises `TooNarrow`, and is checked again with that.
- Whatever is not known to be safe raises `CannotRevise`, and the whole game is checked. So does a
  mistake, which only a whole check can be sure of.
- `record`, `scope` and `source.edits` import no checker.

| To | Read |
|---|---|
| Note a build | `record`, `reading`, `shapes`, `survey`, `recording` |
| Find what an edit reaches | `source`, `scope` |
| Check that | `revising`, `amending`, `merging` |
| Compile it | `part_writer`, `part_objects` |
| Keep its functions for the next edit | `keeping`, `invalidation` |
"""
