"""IR to WGSL. On a GPU every number has 32 bits, and an address is an offset into a buffer.

What a GPU cannot do raises `NotForGpu`, which `shaders` reports at the game's line.

Start at `module`, which writes the two stages and all that they call. `function` writes one body,
with `operations` and `spelling`. `constants` lays out tables, and `limits` has what is refused.
"""
