"""Playing frame by frame: a player's machine, the frame loop, and what that needs of a platform.

A `Machine` is all that one player's computer holds of a game. A run has several only when it
simulates a network.

Invariants:
- Input arrives only as events, and time only as a frame's seconds, so a scripted run repeats.
- A frame's picture can be drawn until `finish_frame`. That is put off until the next frame begins,
  so that a display or a capture can still ask for it.
- Services nest: the first to begin a frame is the last to end it.

Read `loop`, `machine` and `interfaces`.
"""
