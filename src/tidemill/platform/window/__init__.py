"""An SDL2 window as a display: its geometry, its events, and showing frames in it.

There are three units of length: SDL's own, physical pixels, and the logical pixels that a game
sees. `geometry` converts between them. SDL is called from the main thread.

Read `display`, then `input_events`. `blitter` shows the CPU's pictures; `platform.gpu` draws to the
window itself.
"""
