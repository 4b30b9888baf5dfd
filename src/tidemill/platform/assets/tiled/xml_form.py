"""Tiled's XML in the form of its JSON. Attributes stay text, which `Node` converts."""

from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

Fields = dict[str, Any]

LAYERS = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects"}
EDITORS_OWN = {"editorsettings", "wangsets", "terraintypes", "transformations"}


def fields_of(element: Element, skip: Callable[[str], None]) -> Fields:
    """Convert a map, a tileset, a template or any part of one."""
    fields: Fields = dict(element.attrib)
    if element.tag in ("map", "group"):
        fields["layers"] = []
    for child in element:
        match child.tag:
            case "properties":
                fields["properties"] = [_property(each) for each in child]
            case "data":
                fields |= _data(child)
            case "image":
                fields |= _image(child, skip)
            case "animation":
                fields["animation"] = [dict(frame.attrib) for frame in child]
            case "polygon" | "polyline":
                pairs = (pair.partition(",") for pair in child.get("points", "").split())
                fields[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
            case "ellipse" | "point" | "capsule":
                fields[child.tag] = True
            case "text":
                fields["text"] = child.attrib | {"text": child.text or ""}
            case "tileoffset" | "grid":
                fields[child.tag] = dict(child.attrib)
            case tag if tag in (*LAYERS, *LISTS) and element.tag in ("template", "tile"):
                fields[tag] = fields_of(child, skip)
            case tag if tag in LAYERS:
                layer = fields_of(child, skip) | {"type": LAYERS[tag]}
                fields.setdefault("layers", []).append(layer)
            case tag if tag in LISTS:
                fields.setdefault(LISTS[tag], []).append(fields_of(child, skip))
            case tag if tag not in EDITORS_OWN:
                skip(f"<{tag}> in <{element.tag}> is unknown, and was skipped")
    return fields


def _property(element: Element) -> Fields:
    fields: Fields = {"value": element.text or ""} | element.attrib
    if element.get("type") == "class":
        fields["members"] = [_property(each) for each in element.iterfind("properties/property")]
        del fields["value"]
    elif element.get("type") == "list":
        fields["value"] = [_property(each) for each in element.iterfind("item")]
    return fields


def _image(element: Element, skip: Callable[[str], None]) -> Fields:
    if element.find("data") is not None:
        skip("an image that is embedded in the file is not drawn; save it as a file of its own")
    names = {"source": "image", "trans": "transparentcolor"}
    return {names.get(name, f"image{name}"): value for name, value in element.attrib.items()}


def _data(element: Element) -> Fields:
    def cells(holder: Element) -> object:
        if element.get("encoding"):
            return holder.text or ""
        return [tile.get("gid", 0) for tile in holder.iterfind("tile")]

    chunks = [chunk.attrib | {"data": cells(chunk)} for chunk in element.iterfind("chunk")]
    return element.attrib | ({"chunks": chunks} if chunks else {"data": cells(element)})
