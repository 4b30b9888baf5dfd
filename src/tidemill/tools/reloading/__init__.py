"""Hot reload: watching a game's files, building it again, and swapping the build in.

Invariants:
- A build is made on another thread while the old one plays, and is swapped in between two frames.
- A save that does not compile changes nothing: the last good build plays on, under the errors.
- The worlds cross a swap as a `ReloadState`, which depends on neither build's layouts.

Read `watching`, `rebuilding`, `builds` and `live`, the order in which a save passes through them.
`kept_build` spares a save the top level and most of the checker, `optimising` replaces drafts, and
`heap` spares the frames Python's collector.
"""
