"""`tidemill open`: the preview of a prefab.

It shows the prefab as a scene, through the game's own views. Each save makes a fresh world, since
the point is to see what the file says and not what play has made of it.

Read `viewer`, then `editor`, which uses `camera` and `outline`.
"""
