"""What a quad or a shader gives each pixel. Both renderers compile this one source."""
