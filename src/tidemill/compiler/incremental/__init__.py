"""Checking and compiling only the routines that an edit of functions' bodies reaches.

A whole build leaves a `Record`: the functions that each routine reaches, and all that it gives to
or takes from the rest of the game. After an edit, the routines that reach it are checked as a
small game of their own, and compiled to a `Revision` that is linked on top of the build.

Invariants:
- A revised game has the hashes, the simulation ID and the tracebacks of a whole build.
- Whatever is not known to be safe raises `CannotRevise`, and the whole game is checked. So does a
  mistake, which only a whole check can be sure of.
- `record` and `edits` import no checker.

Read `record`, `edits`, `survey`, `recording`, `edited_file` and `revising`.
"""
