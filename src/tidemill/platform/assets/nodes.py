"""The parts of an editor's file, with values that are checked as they are read."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2

LARGEST = 1 << 32
COLOR = re.compile("#?([0-9a-fA-F]{2})?([0-9a-fA-F]{6})")


@dataclass
class Node:
    """A map, a layer, a frame or the like. A value with no default must be there."""

    fields: dict[str, Any]
    what: str  # As a message names it.
    folder: str  # Where its paths start.

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def wrong(self, name: str, wanted: str) -> ValueError:
        """Return the error for a value that is missing or is not what it should be."""
        if name not in self:
            return ValueError(f"{self.what} has no `{name}`")
        return ValueError(f"`{name}` of {self.what} is {self.fields[name]!r:.40}, not {wanted}")

    def text(self, name: str, default: str | None = None) -> str:
        if not isinstance(value := self.fields.get(name, default), str):
            raise self.wrong(name, "text")
        return value

    def choice(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        if (value := self.text(name, default)) not in choices:
            raise self.wrong(name, f"one of {', '.join(filter(None, choices))}")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        written: Any = self.fields.get(name, default)
        try:
            if abs(value := float(written)) <= LARGEST:
                return value
        except (TypeError, ValueError, OverflowError):
            pass
        raise self.wrong(name, f"a number within {LARGEST:,} of 0")

    def whole(
        self, name: str, default: int | None = None, least: int = 0, most: int = LARGEST - 1
    ) -> int:
        value = self.number(name, default)
        if not (value.is_integer() and least <= value <= most):
            raise self.wrong(name, f"a whole number from {least} to {most}")
        return int(value)

    def pair(self, x: str, y: str, default: float = 0.0) -> float2:
        return float2(self.number(x, default), self.number(y, default))

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.fields.get(name, default)
        if value not in (0, 1, "0", "1", "false", "true"):
            raise self.wrong(name, "true or false")
        return value in (1, "1", "true")

    def rgba(self, name: str) -> str:
        """Return a colour, which Tiled writes with its alpha first, as `#rrggbbaa` or as ""."""
        if not (written := self.text(name, "")):
            return ""
        if not (found := COLOR.fullmatch(written)):
            raise self.wrong(name, "a colour such as #ff8000")
        return f"#{found[2]}{found[1] or 'ff'}".lower()

    def color(self, name: str, default: Color) -> Color:
        rgba = bytes.fromhex(self.rgba(name)[1:])
        return Color(*(channel / 255 for channel in rgba)) if rgba else default

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, self.text(name).replace("\\", "/")))

    @property
    def kind(self) -> str:
        """The class of a tile or an object, which only Tiled 1.9 did not call its type."""
        return self.text("class", "") or self.text("type", "")

    def child(self, name: str) -> "Node":
        """Return a part of this one, which is empty if it is missing."""
        if not isinstance(value := self.fields.get(name, {}), dict):
            raise self.wrong(name, "an object")
        return Node(value, f"the {name} of {self.what}", self.folder)

    def children(self, name: str, sort: str) -> list["Node"]:
        if (items := self.fields.get(name, [])) == []:
            return []
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            raise self.wrong(name, "a list of objects")
        owner = "" if self.what == "the map" else f" of {self.what}"
        titles = (item.get("name") or item.get("id") for item in items)
        names = (f"one {sort}" if title is None else f"the {sort} {title!r}" for title in titles)
        return [Node(item, what + owner, self.folder) for item, what in zip(items, names)]
