"""Saved data: files, JSON and `Storage`. The host does the I/O, in `runtime.services.files`."""
