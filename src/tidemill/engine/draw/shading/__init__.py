"""What a quad or a shader gives each pixel. Both renderers compile this one source.

That is why their pictures agree. What runs for a pixel here becomes WGSL as well as machine code,
so it may not allocate, fail or need 64 bits.

Read `coverage` for shapes. For a game's shaders, read `vertices`, `shader_inputs` and `invocation`.
"""
