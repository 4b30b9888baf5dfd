"""Encoders that turn a picture into what a terminal shows: cells, sixels or a zlib stream.

They fill buffers and do no I/O. `platform.terminal` owns the terminal's modes and writes the bytes.
The CPU renderer draws the picture as it would for a window, and `encoder` takes one of three ways:

- Characters: `mosaic` makes a glyph and two colours of each cell's pixels, `text_overlay` puts the
  game's text from `text_cells` over them, `palette` reduces the colours if it must, and
  `cell_writer` writes the cells that changed.
- Sixels: `sixel`.
- The kitty and iTerm2 protocols: `deflate`.

Read `encoder` first. `escapes` is how bytes are written quickly.
"""
