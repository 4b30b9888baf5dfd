"""`Model`: a mesh from a glTF or OBJ file."""

from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, Generic, TypeVar, get_type_hints, overload

from tidemill.engine.assets import AssetError, AssetKind, read_asset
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
        columns = [
            [FIELDS[name](*row) for row in geometry.columns[name].tolist()] for name in names
        ]
        vertices = [vertex(**dict(zip(names, values))) for values in zip(*columns)]
        return Model(vertices, geometry.indices.tolist())
