"""The parts of Tiled's files, with values that are checked as they are read."""

import json
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from xml.etree import ElementTree

from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2
from tidemill.platform.assets.decoded import read_file
from tidemill.platform.assets.tiled.xml_form import Fields, fields_of

LARGEST = 1 << 32
BEFORE_XML = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # Byte order marks, and space.
COLOR = re.compile("#?([0-9a-fA-F]{2})?([0-9a-fA-F]{6})")


@dataclass
class Node:
    """A map, a tileset, a layer or the like. A value with no default must be there."""

    fields: Fields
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
        try:
            if abs(value := float(self.fields.get(name, default))) <= LARGEST:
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
        items = self.fields.get(name, [])
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            raise self.wrong(name, "a list of objects")
        owner = "" if self.what == "the map" else f" of {self.what}"
        titles = (item.get("name") or item.get("id") for item in items)
        names = (f"one {sort}" if title is None else f"the {sort} {title!r}" for title in titles)
        return [Node(item, what + owner, self.folder) for item, what in zip(items, names)]


@dataclass
class Reading:
    """What the reading of one map keeps track of."""

    path: str
    files: dict[str, None] = field(default_factory=dict)  # All that it depends on, in order.
    skipped: dict[str, None] = field(default_factory=dict)
    classes: dict[str, Node] = field(default_factory=dict)  # Those of the map's project.
    _opened: dict[tuple[str, str], Node] = field(default_factory=dict)

    def skip(self, message: str) -> None:
        """Note something in a file that is not used."""
        self.skipped[message] = None

    def open(self, path: str, sort: str) -> Node:
        """Read a map, a tileset, a template or a project."""
        if (path, sort) not in self._opened:
            self.files[path] = None
            what = "the map" if sort == "map" else f"the {sort} {os.path.basename(path)}"
            try:
                fields = self._parse(read_file(path), sort)
            except OSError as error:
                raise ValueError(f"it needs {path}: {error.strerror or error}") from None
            except ValueError as error:
                raise ValueError(f"{'it' if sort == 'map' else what} {error}") from None
            self._opened[path, sort] = Node(fields, what, os.path.dirname(path))
        return self._opened[path, sort]

    def _parse(self, data: bytes, sort: str) -> Fields:
        if not (start := data.lstrip(BEFORE_XML)[:1]):
            raise ValueError("is empty")
        try:
            if start == b"<":
                root = ElementTree.fromstring(data)
                fields = fields_of(root, self.skip) | {"type": root.tag}
            else:
                fields = json.loads(data)
        except (ValueError, LookupError, ElementTree.ParseError) as error:
            raise ValueError(f"is damaged ({error}); save it again in Tiled") from None
        if not isinstance(fields, dict) or fields.get("type", sort) != sort:
            raise ValueError(f"is not a {sort} that Tiled saved")
        return fields
