"""Linking compiled code into this process, calling it, and copying values in and out."""
