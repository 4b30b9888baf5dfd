"""Reading glTF and OBJ files into one mesh, in the engine's left-handed space.

Matrices are applied with plain sums and products, never through BLAS, so that every machine gets
the same bits.
"""

import base64
import os
import struct
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from json import JSONDecodeError
from typing import Any
from urllib.parse import unquote

import numpy as np

from tidemill.engine.content.models import WIDTHS

Array = Any
MOST_VERTICES = 1 << 24
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
LANES = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
COMPRESSION = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass
class Geometry:
    """An array of shape (vertices, WIDTHS[name]) for each name, and three indices a triangle."""

    columns: dict[str, Array]
    indices: Array


def decode_model(path: str, read: Callable[[str], bytes]) -> tuple[dict[str, bytes], bytes]:
    """Return the columns and indices of a `.glb`, `.gltf` or `.obj` file, or raise ValueError."""
    data = read(path)
    if not data:
        raise ValueError("it is empty")
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            is_obj = path.lower().endswith(".obj")
            whole = _merged(iter([_obj(data)]) if is_obj else _Gltf(data, path, read).pieces())
            columns = {name: column.tobytes() for name, column in whole.columns.items()}
            return columns, whole.indices.tobytes()
    except OSError as error:
        if error.filename is None:
            raise ValueError(f"it is damaged ({error})") from None
        raise ValueError(f"it needs {error.filename}: {error.strerror}") from None
    except (
        JSONDecodeError,
        UnicodeError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        struct.error,
    ) as error:
        raise ValueError(f"it is not a glTF or OBJ model, or is damaged ({error})") from None


def _merged(pieces: Iterator[Geometry]) -> Geometry:
    whole: list[Geometry] = []
    count = 0
    for piece in map(_completed, pieces):
        piece.indices = piece.indices + count
        count += _checked(len(piece.columns["position"]), count)
        whole.append(piece)
    if count == 0:
        raise ValueError("it has no triangles")
    columns = {name: np.concatenate([piece.columns[name] for piece in whole]) for name in WIDTHS}
    for name, column in columns.items():
        if not np.isfinite(column).all():
            raise ValueError(f"the {name} of a vertex is not a finite number")
    for name in ("position", "normal", "tangent"):
        columns[name][:, 0] *= -1
    columns["tangent"][:, 3] *= -1
    indices = np.concatenate([piece.indices for piece in whole]).reshape(-1, 3)[:, [0, 2, 1]]
    # Adding zero turns the -0.0 that mirroring makes into 0.0.
    columns = {name: column.astype(np.float32) + 0 for name, column in columns.items()}
    return Geometry(columns, indices.astype(np.int32).ravel())


def _checked(count: int, beside: int = 0) -> int:
    if not 0 <= count <= MOST_VERTICES - beside:
        raise ValueError(f"it has more than {MOST_VERTICES:,} vertices")
    return count


def _completed(piece: Geometry) -> Geometry:
    """Fill in the columns that the file lacks."""
    columns, indices = piece.columns, piece.indices
    count = len(columns["position"])
    if len(indices) and not 0 <= indices.min() <= indices.max() < count:
        raise ValueError("a triangle names a vertex that does not exist")
    if any(column.shape != (count, WIDTHS[name]) for name, column in columns.items()):
        raise ValueError("a mesh's attributes differ in size")
    if "normal" not in columns:
        columns = {name: column[indices] for name, column in columns.items()}
        count, indices = len(indices), np.arange(len(indices))
        a, b, c = (columns["position"][corner::3] for corner in range(3))
        columns["normal"] = np.repeat(_unit(np.cross(b - a, c - a)), 3, axis=0)
    for name, width in WIDTHS.items():
        columns.setdefault(name, np.full((count, width), float(name == "color")))
    return Geometry(columns, indices)


def _unit(vectors: Array) -> Array:
    x, y, z = vectors.T
    length = np.sqrt(x * x + y * y + z * z)[:, None]
    return vectors / np.where(length > 0, length, 1)


def _times(rows: Array, matrix: Array) -> Array:
    """Multiply row vectors by a matrix."""
    return sum(rows[:, [k]] * matrix[k] for k in range(len(matrix)))


class _Gltf:
    """A glTF file's default scene."""

    def __init__(self, data: bytes, path: str, read: Callable[[str], bytes]) -> None:
        from pygltflib import GLTF2  # type: ignore[import-untyped]

        self.folder, self.read = os.path.dirname(path), read
        self.buffers: dict[int, bytes] = {}
        self.file: Any
        if data.startswith(b"glTF"):
            self.file = GLTF2.load_from_bytes(data)
        else:
            self.file = GLTF2.gltf_from_json(data.decode("utf-8-sig"))
        if any(name in COMPRESSION for name in self.file.extensionsRequired):
            raise ValueError("it is compressed with Draco or meshopt; export it without that")

    def pieces(self) -> Iterator[Geometry]:
        file = self.file
        children = {child for node in file.nodes for child in node.children}
        roots = [index for index in range(len(file.nodes)) if index not in children]
        if file.scenes:
            roots = file.scenes[file.scene or 0].nodes
        waiting, seen = [(root, np.eye(4)) for root in reversed(roots)], set()
        while waiting:
            index, parent = waiting.pop()
            if index in seen:
                raise ValueError("its nodes do not form a tree")
            seen.add(index)
            node = file.nodes[index]
            matrix = _times(_matrix_of(node), parent)
            waiting += [(child, matrix) for child in reversed(node.children)]
            for primitive in () if node.mesh is None else file.meshes[node.mesh].primitives:
                if primitive.mode in (None, TRIANGLES, STRIP, FAN):
                    yield _placed(self._primitive(primitive), matrix)

    def _primitive(self, primitive: Any) -> Geometry:
        names = ("POSITION", "NORMAL", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0", "TANGENT")
        given = {ours: getattr(primitive.attributes, name) for ours, name in zip(WIDTHS, names)}
        columns = {name: self._accessor(at) for name, at in given.items() if at is not None}
        count = len(columns["position"])
        color = np.ones((count, 4))
        if "color" in columns:
            color[:, : columns["color"].shape[1]] = columns["color"]
        if primitive.material is not None:
            surface = self.file.materials[primitive.material].pbrMetallicRoughness
            color *= getattr(surface, "baseColorFactor", None) or 1
        color[:, :3] = _for_display(color[:, :3])
        indices = np.arange(count)
        if primitive.indices is not None:
            indices = self._accessor(primitive.indices).ravel().astype(np.int64)
        return Geometry(columns | {"color": color}, _triangles(indices, primitive.mode))

    def _accessor(self, index: int) -> Array:
        accessor = self.file.accessors[index]
        kind, lanes = np.dtype(COMPONENTS[accessor.componentType]), LANES[accessor.type]
        _checked(accessor.count // 3)
        if accessor.bufferView is None:
            values = np.zeros((accessor.count, lanes))
        else:
            values = self._view(accessor, kind, accessor.count, lanes).astype(np.float64)
        if sparse := accessor.sparse:
            place = np.dtype(COMPONENTS[sparse.indices.componentType])
            rows = self._view(sparse.indices, place, sparse.count, 1).ravel()
            values[rows] = self._view(sparse.values, kind, sparse.count, lanes)
        return np.maximum(values / np.iinfo(kind).max, -1) if accessor.normalized else values

    def _view(self, user: Any, kind: Any, count: int, lanes: int) -> Array:
        view = self.file.bufferViews[user.bufferView]
        start = view.byteOffset or 0
        data = memoryview(self._buffer(view.buffer))[start : start + view.byteLength]
        stride, offset = view.byteStride or kind.itemsize * lanes, user.byteOffset or 0
        if min(stride, offset) < 0 or offset + (count - 1) * stride + kind.itemsize * lanes > len(
            data
        ):
            raise ValueError("an accessor reaches past the end of its data")
        return np.ndarray((count, lanes), kind, data, offset, (stride, kind.itemsize))

    def _buffer(self, index: int) -> bytes:
        if index not in self.buffers:
            uri = self.file.buffers[index].uri
            if uri is None:
                self.buffers[index] = self.file.binary_blob()
            elif uri.startswith("data:"):
                self.buffers[index] = base64.b64decode(uri.partition(",")[2])
            else:
                whole = self.read(os.path.join(self.folder, unquote(uri)))
                self.buffers[index] = whole[: self.file.buffers[index].byteLength]
        return self.buffers[index]


def _matrix_of(node: Any) -> Array:
    """Return a node's transform, for row vectors."""
    if node.matrix:
        return np.array(node.matrix, float).reshape(4, 4)
    x, y, z, w = node.rotation or (0, 0, 0, 1)
    matrix = np.eye(4)
    matrix[0, :3] = 1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)
    matrix[1, :3] = 2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)
    matrix[2, :3] = 2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)
    matrix[:3] *= np.array(node.scale or (1, 1, 1), float)[:, None]
    matrix[3, :3] = node.translation or (0, 0, 0)
    return matrix


def _placed(piece: Geometry, matrix: Array) -> Geometry:
    columns, linear = piece.columns, matrix[:3, :3]
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
    hand = -1.0 if sum(linear[0] * cofactors[0]) < 0 else 1.0
    columns["position"] = _times(columns["position"], linear) + matrix[3, :3]
    if "normal" in columns:
        columns["normal"] = _unit(_times(columns["normal"], cofactors * hand))
    if "tangent" in columns:
        columns["tangent"][:, :3] = _unit(_times(columns["tangent"], linear))
        columns["tangent"][:, 3] *= hand
    corners = [0, 1, 2] if hand > 0 else [0, 2, 1]
    return Geometry(columns, piece.indices.reshape(-1, 3)[:, corners].ravel())


def _triangles(indices: Array, mode: int | None) -> Array:
    if mode in (None, TRIANGLES):
        return indices[: len(indices) // 3 * 3]
    at = np.arange(max(len(indices) - 2, 0))
    corners = (at * 0, at + 1, at + 2) if mode == FAN else (at, at + 1 + at % 2, at + 2 - at % 2)
    return indices[np.stack(corners, axis=1).ravel()]


def _for_display(linear: Array) -> Array:
    # Rounding hides the last bits of `**`, which differ between maths libraries.
    curved = 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055
    return np.round(np.where(linear <= 0.0031308, linear * 12.92, curved), 5)


def _obj(data: bytes) -> Geometry:
    lists: dict[str, list[list[float]]] = {"v": [], "vt": [], "vn": []}
    corners: dict[tuple[int | None, ...], int] = {}
    indices: list[int] = []
    for number, line in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        word, *items = line.partition("#")[0].split() or [""]
        try:
            if word in lists:
                lists[word].append([float(item) for item in items])
            elif word == "f":
                face = [corners.setdefault(_corner(item, lists), len(corners)) for item in items]
                indices += [at for pair in pairwise(face[1:]) for at in (face[0], *pair)]
        except (ValueError, IndexError):
            raise ValueError(f"line {number} is not valid OBJ: {line[:60]!r}") from None
    if not indices:
        raise ValueError("it has no triangles")
    points = [lists["v"][at or 0] for at, _, _ in corners]
    uvs = [[0, 1] if at is None else [*lists["vt"][at], 0][:2] for _, at, _ in corners]
    columns = {
        "position": np.array([point[:3] for point in points]),
        "color": np.array([[*point[3:6], 1] if len(point) >= 6 else [1.0] * 4 for point in points]),
        "uv": np.array(uvs) * (1, -1) + (0, 1),
    }
    if all(at is not None for _, _, at in corners):
        columns["normal"] = _unit(np.array([lists["vn"][at or 0] for _, _, at in corners]))
    return Geometry(columns, np.array(indices))


def _corner(item: str, lists: dict[str, list[list[float]]]) -> tuple[int | None, ...]:
    """Resolve "v/vt/vn", whose numbers count from 1, or back from the newest if negative."""
    parts = [*item.split("/"), "", ""]
    if not parts[0] or "0" in parts:
        raise ValueError(item)
    return tuple(
        range(len(known))[int(part) - (int(part) > 0)] if part else None
        for part, known in zip(parts, lists.values())
    )
