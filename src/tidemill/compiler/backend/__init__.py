"""IR to code: LLVM's for processors and the web, and WGSL for the GPU."""
