"""Running a game's routines in order: the systems of a tick, views, handlers and tasks.

A tick takes its turn's inputs, runs the systems in order, drains the queue with the handlers that
it fires, resumes tasks and collects. A frame then runs local handlers and views.

Invariants:
- Threads and SIMD lanes never change an outcome: it is that of one thread taking rows in order.
- A tick may be run again after a rollback, so it reaches local code only through `local_handlers`.

Read `tick`, `dispatch`, `drain` and `views`. `describe` and `glue` are what generated code calls.
"""
