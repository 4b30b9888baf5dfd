"""Smooth noise in two and three dimensions. It depends only on the point and the seed."""

from typing import Any, TypeVar

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.functions import (
    clamp,
    csum,
    floor,
    length_sq,
    lerp,
    maximum,
    minimum,
    sqrt,
    step,
)
from tidemill.engine.math.hashing import xxhash
from tidemill.engine.math.precision import single
from tidemill.engine.math.vectors import float2, float3, int2, int3

Point = TypeVar("Point", float2, float3)

SKEW, UNSKEW = 0.36602540378443865, 0.21132486540518713  # Between squares and triangles.


def _hash2(cell: int2, seed: int) -> int:
    return xxhash((cell.x, cell.y, seed))


def _hash3(cell: int3, seed: int) -> int:
    return xxhash((cell.x, cell.y, cell.z, seed))


@inline
def _slope2(cell: int2, offset: float2, seed: int) -> float32:
    """Return the height at `offset` of the cell's gradient, one of 8 of length 1."""
    bits = _hash2(cell, seed)
    x, y = -offset.x if bits & 1 else offset.x, -offset.y if bits & 2 else offset.y
    return (x + y) * 0.70710678 if bits & 4 else x if bits & 8 else y


@inline
def _slope3(cell: int3, offset: float3, seed: int) -> float32:
    """Do the same with one of the 12 gradients that point at a cube's edges."""
    bits = _hash3(cell, seed)
    plane = (bits >> 2) % 3
    a, b = offset.y if plane == 0 else offset.x, offset.y if plane == 2 else offset.z
    return (-a if bits & 1 else a) + (-b if bits & 2 else b)


@inline
def _fade(t: Any) -> Any:
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0)


def _perlin2(p: float2, seed: int) -> float32:
    cell, offset = int2(floor(p)), p - floor(p)
    blend = _fade(offset)
    total = single(0.0)
    for index in range(4):
        corner = int2(index & 1, index >> 1)
        weight = lerp(1.0 - blend, blend, float2(corner))
        total += weight.x * weight.y * _slope2(cell + corner, offset - corner, seed)
    return _within_one(total * 1.4142135)


def _perlin3(p: float3, seed: int) -> float32:
    cell, offset = int3(floor(p)), p - floor(p)
    blend = _fade(offset)
    total = single(0.0)
    for index in range(8):
        corner = int3(index & 1, index >> 1 & 1, index >> 2)
        weight = lerp(1.0 - blend, blend, float3(corner))
        total += weight.x * weight.y * weight.z * _slope3(cell + corner, offset - corner, seed)
    return _within_one(total * 0.9649)  # The sum can reach 1.0364.


@inline
def _within_one(x: float32) -> float32:
    return clamp(x, -1.0, 1.0) if x == x else x


@inline
def _falloff(offset: Any) -> float32:
    near = maximum(0.5 - length_sq(offset), 0.0)
    return near * near * (near * near)


def _simplex2(p: float2, seed: int) -> float32:
    base = floor(p + csum(p) * SKEW)
    offset = p - (base - csum(base) * UNSKEW)
    middle = int2(1, 0) if offset.x > offset.y else int2(0, 1)
    total = single(0.0)
    for index in range(3):
        corner = middle if index == 1 else int2(index >> 1)
        away = offset - corner + single(index) * UNSKEW
        total += _falloff(away) * _slope2(int2(base) + corner, away, seed)
    return _within_one(total * 99.2)


def _simplex3(p: float3, seed: int) -> float32:
    base = floor(p + csum(p) / 3.0)
    offset = p - (base - csum(base) / 6.0)
    x, y, z = offset
    rank = int3(int(x >= y) + int(x >= z), int(y > x) + int(y >= z), int(z > x) + int(z > y))
    total = single(0.0)
    for index in range(4):
        corner = int3(step(3 - index, rank))
        away = offset - corner + single(index) / 6.0
        total += _falloff(away) * _slope3(int3(base) + corner, away, seed)
    return _within_one(total * 76.8)


@inline
def _two_nearest(known: float2, square: float32) -> float2:
    return float2(minimum(known.x, square), minimum(known.y, maximum(known.x, square)))


@inline
def _feature(bits: int) -> float3:
    """Return where a cell's point lies within it."""
    return (float3(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023) + 0.5) / 1024.0


@inline
def _gap(offset: Any, cell: Any) -> float32:
    """Return the square of the distance to the nearest place in a cell."""
    return length_sq(clamp(offset, cell, cell + 1) - offset)


def _cellular2(p: float2, seed: int) -> float2:
    cell, offset = int2(floor(p)), p - floor(p)
    nearest = float2(9.0)
    for index in range(25):
        other = int2((index + 2) % 5, (index // 5 + 2) % 5) - 2
        if _gap(offset, other) < nearest.y:
            point = _feature(_hash2(cell + other, seed)).xy + other
            nearest = _two_nearest(nearest, length_sq(point - offset))
    return sqrt(nearest) + csum(offset) * 0.0  # The product is NaN if the point is.


def _cellular3(p: float3, seed: int) -> float2:
    cell, offset = int3(floor(p)), p - floor(p)
    nearest = float2(9.0)
    for index in range(125):
        other = int3((index + 2) % 5, (index // 5 + 2) % 5, (index // 25 + 2) % 5) - 2
        if _gap(offset, other) < nearest.y:
            point = _feature(_hash3(cell + other, seed)) + other
            nearest = _two_nearest(nearest, length_sq(point - offset))
    return sqrt(nearest) + csum(offset) * 0.0


@inline
def perlin(p: Point, seed: int = 0) -> float32:
    """Return gradient noise from -1 to 1. It is 0 at whole coordinates."""
    return _perlin2(p, seed) if isinstance(p, float2) else _perlin3(p, seed)


@inline
def simplex(p: Point, seed: int = 0) -> float32:
    """Return noise from -1 to 1 that shows less of its grid than `perlin` does."""
    return _simplex2(p, seed) if isinstance(p, float2) else _simplex3(p, seed)


@inline
def cellular(p: Point, seed: int = 0) -> float2:
    """Return the distances to the nearest two of a scatter of points, one to each unit cell."""
    return _cellular2(p, seed) if isinstance(p, float2) else _cellular3(p, seed)
