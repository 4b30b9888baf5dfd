"""Async functions as data: a cell of live variables, and a function that resumes it.

A waiting task is part of the world, so it is saved, hashed, sent and rolled back with it. A native
stack could be none of those, so each task becomes a state machine:

1. `splicing` writes a task out as one body, with the calls that it awaits inlined. One cell then
   holds all of its state, and that is why a task cannot await itself.
2. `hoisting` makes each wait a statement, so that no half-evaluated expression spans one.
3. `liveness` finds the variables that are read after each wait. Only those are stored.
4. `frames` declares the cell, and `resuming` lets the body start at any wait.

The last three are `check.core.stored`'s, since a stored generator waits in the same way.

Components may move while a task waits, so they are fetched again and never stored. A cell's class
is named by a digest of its waits and variables, and saves hold that name: a change here to which
variables are kept, or to their order, stops saved tasks from loading.

`planning` runs the steps over a game. `awaiting` and `parameters` report a game's mistakes.
"""
