"""Functions and generators as data, so that they are saved, hashed and rolled back with a world.

Each that a game stores gets a class of cells, under one base for its signature. `dispatch` writes
the one function that tells those classes apart, so a call is an ordinary call to every analysis.
`functions` and `generators` convert values to such cells.

`waits`, `hoisting`, `liveness`, `frames` and `resuming` turn a body into a state machine. Tasks use
them too: see `passes.tasks`.
"""
