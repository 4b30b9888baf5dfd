"""Typed program to LLVM IR, and on to objects for each CPU and for the web."""
