"""IR to code: `llvm` for processors and the web, and `wgsl` for the GPU.

A back end reads IR whose generators have been inlined, and changes none of it. It imports no
checker, since a cached start loads `objects`, which describes what they produce, and `llvm.target`.
"""
