"""Decoding the files that a game loads: images, sounds, models, maps and text.

A reader takes a path, and is registered for an `AssetKind` in `platform/__init__.py`.

Invariants:
- A reader raises `OSError` or `ValueError` for a file that it cannot use, and `engine.assets` adds
  the path.
- A reader runs again when its file is saved, perhaps on the thread that rebuilds the game.
- The engine reads pixels and samples in place, so a reader's value owns that memory.
- Many plain values go to a game as an `engine.content.packed.PackedList`, never as objects.
- A slow decoder goes through `decoded.decode_once`, so a launch does not even import it.

`documents` is the smallest module.
"""
