"""Opening the files of one map, and noting what is skipped in them."""

import json
import os
from dataclasses import dataclass, field
from xml.etree import ElementTree

from tidemill.platform.assets.decoded import read_file
from tidemill.platform.assets.nodes import Node
from tidemill.platform.assets.tiled.xml_form import Fields, fields_of

BEFORE_XML = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # Byte order marks, and space.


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
