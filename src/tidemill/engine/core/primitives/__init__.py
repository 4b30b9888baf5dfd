"""What the compiler gives a meaning to: decorators, numbers, raw memory, SIMD and reflection."""
