"""Setting text in any script, for `platform.fonts`.

`typeface` reads one font, and `fallback` finds one that has a character. `bidi` orders mixed
directions, `shaping` turns a line into glyphs, and `paragraphs` breaks text into lines.
"""
