"""`Model`: a mesh from a glTF or OBJ file."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import accumulate
from os import PathLike
from typing import Any, Generic, TypeVar, cast, get_type_hints, overload

from tidemill.engine.assets import AssetError, AssetKind, read_asset
from tidemill.engine.content.packed import PackedList
from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2, float3, float4

V = TypeVar("V")
W = TypeVar("W")

FIELDS: dict[str, Any] = {
    "position": float3,
    "normal": float3,
    "uv": float2,
    "uv2": float2,
    "color": Color,
    "tangent": float4,
}
WIDTHS = {"position": 3, "normal": 3, "uv": 2, "uv2": 2, "color": 4, "tangent": 4}


@mark(host=True)
@dataclass(frozen=True)
class Geometry:
    """What the reader of models gives, in little-endian numbers of 32 bits."""

    columns: dict[str, bytes]  # For each name in `FIELDS`, the floats of each vertex in turn.
    indices: bytes  # Three integers for each triangle.
    files: list[str]  # That it was read from.


@dataclass(frozen=True)
class ModelVertex:
    """What `Model.load` fills in unless it is given another type."""

    position: float3
    normal: float3
    uv: float2
    color: Color


@dataclass
class Model(Generic[V]):
    """Every mesh of a file as one, for `Draw.mesh(model.vertices, model.indices, transform)`."""

    vertices: list[V]
    indices: list[int32]

    @overload
    @staticmethod
    def load(path: str | PathLike[str]) -> "Model[ModelVertex]": ...

    @overload
    @staticmethod
    def load(path: str | PathLike[str], vertex: type[W]) -> "Model[W]": ...

    @staticmethod
    def load(path: str | PathLike[str], vertex: Any = ModelVertex) -> "Model[Any]":
        """Read a `.glb`, `.gltf` or `.obj` file. Call it at the top level of a game.

        It fills those fields of the dataclass `vertex` that are named in `FIELDS`.
        """
        geometry = read_asset(path, AssetKind.MODEL)
        declared = get_type_hints(vertex)
        names = [field.name for field in fields(vertex) if field.name in FIELDS]
        for name in dict.fromkeys(["position", *names]):
            if declared.get(name) is not FIELDS[name]:
                needed = f"{name}: {FIELDS[name].__name__}"
                raise AssetError(f"to hold a model, `{vertex.__name__}` needs `{needed}`")
        columns = [geometry.columns[name] for name in names]
        widths = [WIDTHS[name] for name in names]
        ends = list(accumulate(widths))

        def make(*numbers: float) -> Any:
            parts = zip(names, [0, *ends], ends)
            return vertex(**{name: FIELDS[name](*numbers[start:end]) for name, start, end in parts})

        vertices = PackedList.from_rows(_interleaved(columns, widths), "f" * ends[-1], make)
        if len(names) < len(fields(vertex)) or hasattr(vertex, "__post_init__"):
            vertices = PackedList(vertices.data)  # A row is not the whole of such a vertex.
        indices = PackedList.from_rows(geometry.indices, "i", int)
        return Model(cast(list[Any], vertices), cast(list[int32], indices))


@mark(host=True)
def _interleaved(columns: Sequence[bytes], widths: Sequence[int]) -> bytearray:
    """Join some columns of 32-bit numbers into rows."""
    rows, start = bytearray(sum(map(len, columns))), 0
    for column, width in zip(columns, widths):
        for lane in range(width):
            numbers = memoryview(column).cast("I")[lane::width]
            memoryview(rows).cast("I")[start + lane :: sum(widths)] = numbers
        start += width
    return rows
