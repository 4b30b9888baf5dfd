"""Calling a shader with what its parameters ask for. Both renderers compile this."""

from typing import Any, cast

from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.raw import Bytes, Ptr, zeroed
from tidemill.engine.core.primitives.reflect import (
    Kind,
    has_member,
    kind_of,
    part_types,
    refuse,
    result_type,
    same_type,
    type_name,
    unroll,
)
from tidemill.engine.draw.list.mesh_draws import data_at
from tidemill.engine.draw.list.mesh_list import MeshDraw
from tidemill.engine.draw.shading.rolls import rolling_with, rolls, seed_for
from tidemill.engine.draw.shading.shader_inputs import (
    is_captured,
    is_solid,
    parameters_of,
    room_for,
)
from tidemill.engine.draw.shading.vertices import Instance
from tidemill.engine.math.color import Color
from tidemill.engine.math.matrices import float4x4
from tidemill.engine.math.vectors import float4
from tidemill.engine.random import Random


@inline
def place_of(vertex: Any) -> float4:
    if is_solid(type(vertex)):
        return float4(vertex.position, 1.0)
    return float4(vertex.position, 0.0, 1.0)


@inline
def call_shader(
    shader: Any, types: Any, draw: Ptr[MeshDraw], inputs: Bytes, own: Any, *given: Any
) -> Any:
    """Call a shader, adding one argument at a time.

    `own` is the pixel, or else the vertex's index, and then what was passed on.
    """
    if len(given) == len(parameters_of(shader)):
        if rolls(shader):
            generator = zeroed(Random)
            generator.state = seed_for(draw, own[0])
            return rolling_with(generator, shader(*given))
        return shader(*given)
    vertex, item, vert = types
    kind = parameters_of(shader)[len(given)]
    if is_captured(kind, vertex, item, vert):
        return call_shader(
            shader, types, draw, inputs + room_for(kind), own, *given, inputs.cast(kind)[0]
        )
    return call_shader(
        shader, types, draw, inputs, own, *given, supplied(kind, vertex, item, draw, own)
    )


@inline
def supplied(kind: Any, vertex: Any, item: Any, draw: Ptr[MeshDraw], own: Any) -> Any:
    if same_type(kind, item):
        return data_at(draw[0].item).cast(kind)[0]
    if same_type(kind, Instance):
        return Instance(draw[0].to_world if is_solid(vertex) else float4x4.identity)
    if same_type(kind, own[0]):
        return own[0]
    if not same_type(kind, own[1]):
        refuse(
            "this shader cannot take `",
            type_name(kind),
            "`\nonly a frag has a pixel, and a vertex comes first",
        )
    return own[1]


@inline
def color_of(result: Any, item: Any, draw: Ptr[MeshDraw], output: int) -> Color:
    """Return the colour for one of a target's images, from a frag's result that is not `None`."""
    if has_member(type(result), "filled_by"):
        return cast(Color, result.filled_by(data_at(draw[0].item).cast(item)[0]))
    if kind_of(result) != Kind.TUPLE:
        return cast(Color, result)
    chosen = cast(Color, result[0])
    for index in unroll(range(1, len(result))):
        chosen = result[index] if index == output else chosen
    return chosen


@inline
def outputs_of(frag: Any) -> int:
    """Count the colours that a frag gives."""
    if frag is None:
        return 1
    return _count_colors(result_type(frag))


@inline
def _count_colors(kind: Any) -> int:
    count = 1
    if kind_of(kind) == Kind.UNION:
        for member in unroll(part_types(kind)):
            count = greatest(count, _count_colors(member))
    elif kind_of(kind) == Kind.TUPLE:
        if len(part_types(kind)) > 4:
            refuse("a frag gives up to four colours\n", "draw the rest in a second pass")
        count = len(part_types(kind))
    return count
