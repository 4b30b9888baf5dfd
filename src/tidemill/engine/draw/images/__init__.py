"""Textures, render targets and fonts, and reading and blending pixels on the CPU.

A game holds only a handle, which is plain data: positive for an asset, negative for a target and 0
for none. The pixels are in the draw list's `Image`s, so a stale handle draws nothing and cannot
dangle. Colours are premultiplied by alpha.

Read `textures`, `image_store` and `render_targets`, then `pixels` and `sampling`.
"""
