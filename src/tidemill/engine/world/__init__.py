"""Worlds: entities in tables, the queue of changes, and the drivers of ticks and views.

Only `api` is compiled into a game. The rest is built once, and works from a `GameInfo`.
"""
