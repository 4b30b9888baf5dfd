"""The data image: a game's maps, meshes and tables as cells in one buffer, beside its code.

Code names only the roots of the image, so it stays as it is when their contents change.

Invariants:
- Only `planning` imports the IR. A cached start packs by a stored `Plan`, with no checker.
- A packed cell is the cell that `backend.llvm.data` would write for the same value.
- A value that does not fit its form raises `Unpackable`. Compiling it as code then says why.

Read `forms`, then `packer`.
"""
