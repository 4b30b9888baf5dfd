"""Playing a game many times, on this machine or on a Ray cluster.

A trial's result depends only on the game and its seed or replay, so it may run anywhere and in any
order. Read `trials`, then `cluster`, which alone needs Ray.
"""
