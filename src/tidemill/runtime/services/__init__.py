"""What a game asks of its host: glyphs and rasterising, files, the date and device events.

Importing a module here provides the `@foreign` functions of its subject. `files` and `dates` are
imported only for a game that links their side of the engine.

Read `canvas` for drawing, and `files` with `data_folders` for saves.
"""
