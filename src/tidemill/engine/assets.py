"""Files that a game loads at its top level. CPython runs this, and compiled code gets handles.

A handle depends only on the path as the game wrote it, so it is the same on every machine and
after the file is edited, and may be kept in the match or in a save.
"""

import os
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import FrameType
from typing import Any

from tidemill._home import is_tidemills

RESERVED = 16  # Handles below this are the engine's own.
Stamp = tuple[int, int] | None  # A file's size and time, if it is there.


class AssetError(Exception):
    """A file is missing or cannot be used. The text names the path and the fix."""


@dataclass
class Asset:
    path: str
    reader: str  # "module:function". The engine does no I/O, so it only names who does.
    value: Any = None  # What the reader made of the file.
    stamps: dict[str, Stamp] = field(default_factory=dict)  # When each file was read.

    @property
    def files(self) -> Sequence[str]:
        """Those that it was read from. A value that took several lists them as its own `files`."""
        return getattr(self.value, "files", None) or [self.path]

    def refresh(self) -> bool:
        """Read it again if one of its files has changed, and say whether one had."""
        module, name = self.reader.split(":")
        try:
            stamps = {path: _stamp(path) for path in self.files}
            if stamps == self.stamps:
                return False
            self.value = getattr(import_module(module), name)(self.path)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise AssetError(f"cannot load {self.path}: {reason}") from None
        self.stamps = {path: stamps.get(path) or _stamp(path) for path in self.files}
        ASSETS.version += 1
        return True


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class Assets(dict[int, Asset]):
    """Every asset of the process, by its handle."""

    version = 0  # Grows whenever one is read.


ASSETS = Assets()


def asset(handle: int) -> Asset:
    """Return what a handle stands for, or raise KeyError."""
    return ASSETS[handle]


def load_asset(path: str | os.PathLike[str], reader: str, folder: str | None = None) -> int:
    """Find and read a file, and return its handle. `folder` is the game's, if it is known."""
    written = os.fspath(path).replace("\\", "/")
    folders = [folder] if folder else _game_folders()
    tried = list(dict.fromkeys(os.path.normpath(os.path.join(f, written)) for f in folders))
    found = next(filter(os.path.isfile, tried), None)
    if found is None:
        raise AssetError(f"there is no file {' or '.join(tried)}{_suggestion(tried[0])}")
    name = os.path.basename(written) if os.path.isabs(written) else written
    handle = RESERVED + zlib.crc32(f"{reader} {name}".encode(errors="replace")) % (1 << 30)
    while handle in ASSETS and (ASSETS[handle].path, ASSETS[handle].reader) != (found, reader):
        handle += 1  # Another game in this process has a file of the same name.
    loaded = ASSETS.get(handle) or Asset(found, reader)
    loaded.refresh()
    ASSETS[handle] = loaded
    return handle


def _game_folders() -> list[str]:
    """List the folders of the game's files that led to this call, the main file's first."""
    folders: list[str] = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        file = frame.f_code.co_filename
        if is_tidemills(file):
            if folders:
                break  # This is what loaded the game.
        elif not file.startswith("<") and (not folders or frame.f_code.co_name == "<module>"):
            folders.append(os.path.dirname(os.path.abspath(file)))
        frame = frame.f_back
    # Without a loader, the outermost file may be a test runner, so the nearest comes first.
    return folders[::-1] if frame else folders or [os.getcwd()]


def _suggestion(missing: str) -> str:
    from difflib import get_close_matches

    folder, name = os.path.split(missing)
    close = get_close_matches(name, os.listdir(folder) if os.path.isdir(folder) else [], n=1)
    return f"; did you mean {close[0]}?" if close else "; paths start at the game's folder"
