"""The meanings of the engine's `@primitive` functions. Each registers itself with `@implements`.

Only engine code can name them, so their messages are for whoever works on the engine.
"""
