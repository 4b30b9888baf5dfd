"""Looking into a running game: the profiler, the self-check and breakpoints.

None of them changes what a match does. The three modules are independent: `profiling` and
`self_check` attach at the hooks in `world.storage.observers`, and `breakpoint()` compiles to calls
of `breakpoints`.
"""
