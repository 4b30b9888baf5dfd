"""Custom properties, as text by name. A class's members and a list's items are `name.member`."""

import os
from pathlib import Path

from tidemill.platform.assets.nodes import Node
from tidemill.platform.assets.tiled.reading import Reading

Properties = dict[str, str]

PROJECT_DEPTH = 3  # How many folders above a map's own its project may be.


def read_project(reading: Reading) -> None:
    """Take the classes of the nearest project, since a map leaves out their default values."""
    for folder in Path(reading.path).absolute().parents[: PROJECT_DEPTH + 1]:
        if projects := sorted(folder.glob("*.tiled-project")):
            project = reading.open(str(projects[0]), "project")
            for other in projects[1:]:
                reading.skip(f"{other.name} was skipped for {projects[0].name}, which is beside it")
            for each in project.children("propertyTypes", "type"):
                if each.text("type", "") == "class":
                    reading.classes[each.text("name")] = each
            return


def class_defaults(reading: Reading, kind: str) -> Properties:
    """Return the properties that everything of a class has."""
    found = reading.classes.get(kind)
    return _flattened(reading, found.children("members", "member")) if found else {}


def own_properties(reading: Reading, node: Node) -> Properties:
    """Return the properties that are set on something itself."""
    if isinstance(node.fields.get("properties"), dict):  # As JSON had them before Tiled 1.2.
        types = node.child("propertytypes").fields
        listed = [
            {"name": name, "value": value, "type": types.get(name, "")}
            for name, value in node.fields["properties"].items()
        ]
        node = Node({"properties": listed}, node.what, node.folder)
    return _flattened(reading, node.children("properties", "property"))


def _flattened(reading: Reading, listed: list[Node]) -> Properties:
    properties: Properties = {}
    for each in listed:
        properties |= _values(reading, each, each.text("name"))
    return properties


def _values(reading: Reading, node: Node, name: str) -> Properties:
    value, sort = node.fields.get("value"), node.text("type", "")
    if isinstance(value, list):
        inner: Properties = {}
        for index, item in enumerate(node.children("value", "item")):
            inner |= _values(reading, item, str(index))
    elif sort == "class" or isinstance(value, dict):
        kind = node.text("propertytype", "") or node.text("propertyType", "")
        members = node.children("members", "member") + _members(reading, node, kind)
        inner = class_defaults(reading, kind) | _flattened(reading, members)
    else:
        return {name: _spelt(reading, node, sort)}
    return {f"{name}.{member}": text for member, text in inner.items()}


def _members(reading: Reading, node: Node, kind: str) -> list[Node]:
    """JSON gives a class's members with no types, so those come from the project."""
    found = reading.classes.get(kind)
    declared = (
        {m.text("name"): m.fields for m in found.children("members", "member")} if found else {}
    )
    return [
        Node(declared.get(name, {}) | {"name": name, "value": value}, node.what, node.folder)
        for name, value in node.child("value").fields.items()
    ]


def _spelt(reading: Reading, node: Node, sort: str) -> str:
    value = node.fields.get("value")
    if sort == "bool" or isinstance(value, bool):
        return "true" if node.flag("value") else "false"
    if sort == "color":
        return node.rgba("value")
    if sort == "file" and value:
        if node.folder == os.path.dirname(reading.path):
            return node.text("value")
        return Path(os.path.relpath(node.path("value"), os.path.dirname(reading.path))).as_posix()
    if sort in ("int", "float", "object") or isinstance(value, float):
        return _numeral(node)
    return "" if value is None else str(value)


def _numeral(node: Node) -> str:
    try:
        number = float(node.fields.get("value") or 0)
    except (ValueError, OverflowError):
        raise node.wrong("value", "a number") from None
    return str(int(number)) if number.is_integer() else str(number)
