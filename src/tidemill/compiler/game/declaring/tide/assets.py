"""`asset` declarations: files that are read as a game loads, and then are constants."""

import glob
import os
from collections.abc import Callable
from copy import copy
from dataclasses import field, make_dataclass
from functools import partial
from typing import Any

import tidemill
from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.model.annotations import parameter_type
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.check.tide.values import constants
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.declaring.tide import attributes
from tidemill.compiler.game.declaring.tide.context import Game, Round
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.symbols import Captured
from tidemill.engine.assets import AssetError, AssetKind, read_asset


def declare_asset(game: Game, home: Home, item: items.Value) -> Captured:
    symbol = Captured(item.name.text, None, home, item.annotation)
    game.declarations.assets.append(symbol)
    game.later(lambda: setattr(symbol, "value", _load(game, home, item)), Round.HEADS)
    return symbol


def _load(game: Game, home: Home, item: items.Value) -> object:
    assert item.annotation and item.value
    kind, span = parameter_type(game.program, item.annotation, home), item.value.span
    options = {}
    for attribute in attributes.allowed(game, item.attributes, "asset"):
        name, [argument] = attribute.name.text.lower(), attributes.expressions(attribute)
        options[name] = attributes.constant_of(game, home, name, argument)
    written: str = game.constant(item.value, home, "string")
    folder = os.path.dirname(span.source.path)
    read = _reader(game, kind, options)
    several = read is None and kind.hook in ("list", "dict")
    if several and isinstance(kind, types.Class):
        read = _reader(game, kind.arguments[-1], options)
    if read is None:
        fix = "use `Texture`, `Clip`, `Font`, `Mesh<V>`, `Grid2<Color>`, `string` or `List<byte>`"
        raise Refusal(
            item.annotation.span, f"`{item.annotation.span.text}` is no asset's type", fix
        )
    paths = _matches(folder, written) if "*" in written or "?" in written else [written]
    if kind.hook == "Cubemap" and paths:  # Its +x face leads to the others.
        written = next(
            (p for p in paths if os.path.splitext(p)[0].lower().endswith("px")), paths[0]
        )
        paths = [written]
    if paths != [written] and not several:
        raise Refusal(span, f"`{item.name.text}` is one file", "make it a `List` or a `Map`")
    if not paths:
        raise Refusal(span, f"no file matches `{written}`", "a path starts at this file's folder")
    try:
        values = {path: read(os.path.join(folder, path)) for path in paths}
    except (AssetError, OSError, ValueError, TypeError) as error:
        fix = "check the file, and that it suits the asset's type"
        raise Refusal(span, f"`{item.name.text}` cannot be loaded: {error}", fix) from None
    if not several:
        return values[written]
    return values if kind.hook == "dict" else list(values.values())


def _matches(folder: str, pattern: str) -> list[str]:
    found = glob.glob(pattern.replace("[", "[[]"), root_dir=folder, recursive=True)
    files = (path for path in found if os.path.isfile(os.path.join(folder, path)))
    return sorted((path.replace(os.sep, "/") for path in files), key=os.fsencode)


def _reader(game: Game, kind: Type, options: dict[str, Any]) -> Callable[[str], object] | None:
    sort = sorts.sort_of(kind)
    if sort == "str":
        return partial(read_asset, kind=AssetKind.TEXT)
    if kind is game.program.hook_type("list", types.UINT8):
        return lambda path: list(read_asset(path, AssetKind.BYTES))
    if not isinstance(kind, types.Class) or sorts.is_game_type(kind):
        return None
    if sort == "Grid2":
        return _color_grid if kinds.is_color(kind.arguments[0]) else None
    if sort == "Model":
        options = {"vertex": _live_vertex(game, kind.arguments[0])}
    load = getattr(kind.decl.traits.live, "load", None)
    return load and partial(load, **options)


def _color_grid(path: str) -> object:
    import numpy as np

    rows = (np.asarray(read_asset(path, AssetKind.PIXELS)) / 255).tolist()
    return tidemill.Grid2.from_rows([[tidemill.Color(*pixel) for pixel in row] for row in rows])


def _live_vertex(game: Game, kind: Type) -> object:
    """Return a dataclass with the numbers and vectors of a vertex struct, for a model to fill."""
    if not isinstance(kind, types.Class) or not sorts.is_game_type(kind):
        return kind.traits.live
    fields = []
    for each in kind.fields:
        if sorts.is_number(each.type) or kinds.is_vector(each.type):
            assert each.decl and each.decl.default
            start = constants.plain_value(
                game.program, kind.decl.home, each.decl.default, each.decl.annotation
            )
            live: Any = each.type.traits.live or type(start)
            value = live(*start) if isinstance(start, tuple) else start
            fields.append((each.name, live, field(default_factory=partial(copy, value))))
    return make_dataclass(kind.decl.name, fields)
