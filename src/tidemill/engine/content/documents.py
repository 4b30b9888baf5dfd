"""Text and bytes from the game's folder."""

from os import PathLike
from typing import cast

from tidemill.engine.assets import AssetKind, read_asset
from tidemill.engine.content.packed import PackedList
from tidemill.engine.core.primitives.marks import mark


@mark(host=True)
def load_text(path: str | PathLike[str]) -> str:
    """Read a UTF-8 file. Call it at the top level of a game."""
    return str(read_asset(path, AssetKind.TEXT))


@mark(host=True)
def load_bytes(path: str | PathLike[str]) -> list[int]:
    """Read any file. Call it at the top level of a game."""
    return cast(list[int], PackedList.from_rows(read_asset(path, AssetKind.BYTES), "B", int))
