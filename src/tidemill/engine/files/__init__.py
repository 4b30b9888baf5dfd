"""Saved data: files, JSON and `Storage`. The host does the I/O, in `runtime.services.files`.

Every operation goes through the one call in `host_calls`, which is all that another host, such as a
page, must provide. Files differ between machines, so match code cannot reach them.

Read `host_calls` and `api`, then `named_saves` with `save_files`, and `json` with `json_text`.
"""
