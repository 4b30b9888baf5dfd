"""The CPU renderer: it replays a draw list in bands of rows, with SIMD, on every core."""
