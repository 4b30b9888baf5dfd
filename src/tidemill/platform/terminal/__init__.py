"""The terminal as a display: its modes, keys and mouse, and the writing of frames.

`engine.terminal` turns pictures into cells and escapes. This package does the input and output.

Invariants:
- However the game ends, `raw_mode` puts the terminal back. What the game prints is held until then.
- Reading and writing have a thread each, so a slow terminal costs frames and never stalls the game.
- Most terminals report no key releases, so `keys` latches a key for a while after each press.

Read `display`; then `reader`, `keys` and `mouse` for input, and `capabilities`, `frame_encoder` and
`writer` for output.
"""
