"""Code that the compiler writes for a game's types: defaults, repairs, blends and inputs.

It is written straight to IR through a `Builder`, with the short forms in `building`.
"""
