"""The primitives and the memory that the rest of the engine stands on.

Nothing here knows of worlds, drawing or the network. Compiled code has no mutable globals: all that
changes is reached from the running thread's `Context`, so many matches can share one process.
Nearly every module reads this package, so an edit here recompiles the whole engine.

Read `primitives`, `memory` and `containers` in that order, then `failure` (raising), `log`
(printing) and `workers` (the thread pool).
"""
