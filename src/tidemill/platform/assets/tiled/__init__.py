"""Reading the maps of the Tiled editor, as XML or JSON, from any of its versions.

Invariants:
- `xml_form` gives XML the form of Tiled's JSON, so no other module knows which a file was.
- Values are read through `assets.nodes.Node`, whose errors say which value of what is wrong.
- What a file has and the engine does not use goes to `Reading.skip`, and is said once.

Read `maps`, which uses `tilesets`, `cells` and `objects`.
"""
