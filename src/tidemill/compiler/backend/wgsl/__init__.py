"""Typed program to WGSL. On a GPU every number has 32 bits, and an address is in a buffer."""
