"""One frame of one machine: the tick clock and the order of steps, shared by every platform.

A frame reads the devices, runs the ticks that are due and then the views. The ticks are run by a
driver, which puts its functions in `FrameState`: `solo`, a network session or a replay. So nothing
here imports the last two. Time is passed in, in flicks, which makes a headless run repeat exactly.

Read `steps`, `clock`, `frame_state` and `solo`. The rest draws the engine's panels and the editor.
"""
