"""The profiler, and the panels that show what frames cost.

The engine takes the timings, and this package formats them. A panel is a service of the frame loop.
It draws over the finished picture, and never changes the match.

Read `profiling`, then `panel`, which `profiler_panel` and `stats` share.
"""
