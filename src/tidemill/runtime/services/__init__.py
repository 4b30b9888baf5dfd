"""What a game asks of its host: glyphs and rasterising, files and the date."""
