"""The methods of `str`, and values to and from text."""
