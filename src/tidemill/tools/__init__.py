"""The command line, and the tools behind it.

It is the top layer, which chooses the parts of `platform` that a run needs and wires them up.

Invariants:
- A command imports only what it uses, since imports are most of a cached start.
- A mistake of the user's is a `Problem` or a `CompileError`, which `cli` prints with no traceback.
- Flags and output paths are checked before the game is compiled.

Read `cli`, `commands.run`, `play` and `running`. `reloading` is hot reload. `desktop` and `web`
build a game for players, and `prebuild` builds the engine for the package.
"""
