"""Reading the maps of the Tiled editor, `.tmj` and `.tmx`."""

import contextlib
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytiled_parser as tiled

from tidemill.engine.content.tile_maps import MapObject, TileMap
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.math.vectors import float2, int2
from tidemill.runtime.hints import command_line

LONGEST_SIDE = 4096
TILE_BITS = (1 << 28) - 1  # Tiled keeps a tile's flips above these.
NO_ZSTD = "it is compressed with Zstandard; run `{}`, or choose zlib in Map Properties"

Rows = list[list[int]]


def read_map(path: str) -> TileMap:
    """Read a map and the tilesets that it names, or raise ValueError."""
    if os.path.getsize(path) == 0:
        raise ValueError("it is empty")
    try:
        # The parser has a stray print, and standard output belongs to the game.
        with contextlib.redirect_stdout(io.StringIO()):
            parsed = tiled.parse_map(Path(path), encoding="utf-8-sig")
        return _converted(parsed)
    except OSError as error:
        raise ValueError(f"it needs {error.filename}: {error.strerror or error}") from None
    except _Unsupported:
        raise
    except Exception as error:  # The parser checks nothing, so damage shows as any exception.
        cause = error.__context__ if isinstance(error, tiled.UnknownFormat) else error
        if str(cause).startswith("zstd compression support"):
            raise ValueError(NO_ZSTD.format(command_line("pip", "install", "zstd"))) from None
        reason = f"{cause} is missing" if isinstance(cause, KeyError) else cause
        raise ValueError(f"it is not a map that Tiled saved ({reason})") from None


class _Unsupported(ValueError):
    """A valid map that uses a feature which is not supported."""


def _converted(parsed: tiled.TiledMap) -> TileMap:
    origin, (width, height) = _extent(parsed)
    if not (0 < width <= LONGEST_SIDE and 0 < height <= LONGEST_SIDE):
        raise _Unsupported(f"it is {width} by {height} tiles, and a side is 1 to {LONGEST_SIDE}")
    tile = float2(*parsed.tile_size)
    if parsed.orientation == "isometric":  # Tiled measures both of its axes in tile heights.
        tile = float2(tile.y, tile.y)
    firsts = sorted(parsed.tilesets)
    grids: dict[tuple[str, str], Grid2[int]] = {}
    objects = []
    for layer, offset in _leaves(parsed.layers, -float2(*origin) * tile):
        if isinstance(layer, tiled.ObjectLayer):
            objects += [_object(item, layer.name, offset, tile) for item in layer.tiled_objects]
        elif isinstance(layer, tiled.TileLayer) and (layer.name, "") not in grids:
            rows = _pasted(layer, origin, width, height) if parsed.infinite else layer.data or []
            if len(rows) != height or any(len(row) != width for row in rows):
                raise ValueError(f"the layer {layer.name!r} is not {width} by {height} tiles")
            whole = grids[layer.name, ""] = _grid(rows, 1, TILE_BITS)
            for first, stop in zip(firsts, [*firsts[1:], TILE_BITS]):
                part = whole if firsts == [1] else _grid(rows, first, stop)
                grids[layer.name, parsed.tilesets[first].name] = part
    names = [name for name, tileset in grids if not tileset]
    properties = _properties(parsed.properties)
    places = int2(*parsed.tile_size), int2(*origin)
    return TileMap(properties, width, height, *places, names, objects, grids)


def _extent(parsed: tiled.TiledMap) -> tuple[tuple[int, int], tuple[int, int]]:
    """Return a map's top left cell and its size. An infinite one just holds all its chunks."""
    layers = (layer for layer, _ in _leaves(parsed.layers, float2(0, 0)))
    chunks = [chunk for layer in layers for chunk in getattr(layer, "chunks", None) or ()]
    if not chunks:
        return (0, 0), (int(parsed.map_size.width), int(parsed.map_size.height))
    left, top = (min(chunk.coordinates[axis] for chunk in chunks) for axis in (0, 1))
    right, bottom = (max(c.coordinates[axis] + c.size[axis] for c in chunks) for axis in (0, 1))
    return (left, top), (right - left, bottom - top)


def _pasted(layer: tiled.TileLayer, origin: tuple[int, int], width: int, height: int) -> Rows:
    rows = [[0] * width for _ in range(height)]
    for chunk in layer.chunks or ():
        left, top = (int(chunk.coordinates[axis]) - origin[axis] for axis in (0, 1))
        if [len(row) for row in chunk.data] != [chunk.size.width] * int(chunk.size.height):
            raise ValueError(f"a chunk of the layer {layer.name!r} has the wrong number of tiles")
        for y, row in enumerate(chunk.data, top):
            rows[y][left : left + len(row)] = row
    return rows


def _leaves(layers: list[tiled.Layer], offset: float2) -> Iterator[tuple[tiled.Layer, float2]]:
    for layer in layers:
        moved = offset + float2(*layer.offset)
        if isinstance(layer, tiled.LayerGroup):
            yield from _leaves(layer.layers or [], moved)
        else:
            yield layer, moved


def _grid(rows: Rows, first: int, stop: int) -> Grid2[int]:
    """Keep the tiles from `first` up to `stop`, numbered from 1."""
    grid: Any = Grid2(len(rows[0]), len(rows))
    grid.cells = [
        tile - first + 1 if first <= tile & TILE_BITS < stop else 0 for row in rows for tile in row
    ]
    return grid  # type: ignore[no-any-return]


def _object(item: Any, layer: str, offset: float2, tile: float2) -> MapObject:
    size = float2(*item.size)
    number = getattr(item, "gid", 0) & TILE_BITS
    # Tiled places a tile object by its bottom left corner, and all others by the top left.
    corner = (float2(*item.coordinates) + offset - float2(0, size.y if number else 0)) / tile
    points = [corner + float2(*point) / tile for point in getattr(item, "points", ())]
    named = (item.name or "", item.class_ or "", layer)
    return MapObject(_properties(item.properties), *named, corner, size / tile, number, points)


def _properties(given: dict[str, Any] | None) -> dict[str, str]:
    return {name: _spelt(value) for name, value in (given or {}).items()}


def _spelt(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, tiled.Color):
        return "#" + bytes(value).hex()
    return value.as_posix() if isinstance(value, Path) else str(value)
