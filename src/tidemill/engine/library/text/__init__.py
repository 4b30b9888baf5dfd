"""The methods of `str`, and values to and from text.

Nothing here calls the C library or reads a locale, and the Unicode tables are the engine's own, so
text is the same on every machine and may be part of a match.

For output, read `printing`, `format_spec` and `formatting`, then `numerals` and `digits`. The
methods of `str` are in `searching`, `splitting` and `letter_case`.
"""
