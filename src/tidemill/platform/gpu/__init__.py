"""The GPU renderer, on wgpu. It uploads a draw list and issues the steps that the engine plans.

`engine.draw.gpu` plans a frame and submits its draw calls natively. Python only makes the objects
that they use: buffers, textures and pipelines.

Invariants:
- The CPU rasteriser draws the same list, so after a `GpuProblem` a game can go on with that.
- The address of a wgpu object is valid only while Python keeps the object.

Read `renderer`, then `buffers`, `images` and `pipelines`. `fallback` and `faults` handle failure.
"""
