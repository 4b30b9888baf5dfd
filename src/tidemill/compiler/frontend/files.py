"""Opening a game's source files, for which an editor's unsaved text may stand in."""

import io
from typing import BinaryIO

UNSAVED: dict[str, str] = {}  # By absolute path. Only the language server's checker fills it.


def open_source(path: str) -> BinaryIO:
    if path in UNSAVED:
        return io.BytesIO(UNSAVED[path].encode(errors="replace"))
    return open(path, "rb")
