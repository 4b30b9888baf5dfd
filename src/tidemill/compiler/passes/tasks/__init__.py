"""Async functions as data: a cell of live variables, and a function that resumes it.

`awaiting` checks `await`. `splicing` writes a task out as one body, `hoisting` makes each wait a
statement, `liveness` finds what must outlast each, and `resuming` lets the body start at any.
`frames` declares the cells, and `parameters` checks what a task is given.
`planning` runs those over a game and hands the results to the pipeline.
"""
