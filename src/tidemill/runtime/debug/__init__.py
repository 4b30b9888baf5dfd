"""The profiler, and the panels that show what frames cost."""
