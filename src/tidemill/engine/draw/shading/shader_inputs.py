"""What each parameter of a shader receives, and the checks of a mesh's types at compile time.

A shader's first parameter is the vertex. The renderer supplies a `Pixel`, an `Instance`, the
instance's own struct and what the vert passes on. Every other parameter is captured at the draw:
the vert's and then the frag's, in order, each at a multiple of 16 bytes from `MeshDraw.inputs`.
The lists in them come after.
"""

from typing import Any

from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.raw import size_of, zeroed
from tidemill.engine.core.primitives.reflect import (
    Kind,
    has_member,
    holds_cells,
    is_marked,
    kind_of,
    parameter_types,
    part_types,
    refuse,
    result_type,
    same_type,
    trait,
    type_name,
    unroll,
)
from tidemill.engine.draw.images.textures import Texture, capture_grids
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.mesh_draws import data_at, reserve_data
from tidemill.engine.draw.list.modes import Blend, Filter, Wrap
from tidemill.engine.draw.shading.captured_lists import follow_parts
from tidemill.engine.draw.shading.rolls import capture_seed, rolls
from tidemill.engine.draw.shading.vertices import Instance, Pixel
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.math.matrices import float4x4
from tidemill.engine.math.vectors import float2, float3
from tidemill.engine.world.schedule.view_state import seen_by_view

FROZEN = "make it a `@dataclass(frozen=True)` of numbers, vectors and colours"
FROZEN_OR_LIST = "make it a list, or a `@dataclass(frozen=True)` of numbers, vectors and lists"
PASS_ONE = "pass one to the draw, after the shaders, or take a component or a singleton"


@mark(folds=True)
def is_solid(vertex: Any) -> bool:
    """Say whether a type of vertex is 3D."""
    return same_type(zeroed(vertex).position, float3)


@inline
def parameters_of(shader: Any) -> tuple[Any, ...]:
    if shader is None:
        return ()
    return parameter_types(shader)


@inline
def passed_on_by(vert: Any) -> Any:
    """Return the type of the struct that a vert returns beside its vertex, or `None`."""
    if vert is not None and kind_of(result_type(vert)) == Kind.TUPLE:
        return part_types(result_type(vert))[1]
    return None


@mark(folds=True)
def is_captured(kind: Any, vertex: Any, item: Any, vert: Any) -> bool:
    for supplied in unroll((vertex, item, passed_on_by(vert), Pixel, Instance)):
        if same_type(kind, supplied):
            return False
    return True


@inline
def room_for(kind: Any) -> int:
    return (size_of(kind) + 15) & ~15


@inline
def captured_size(shader: Any, vertex: Any, item: Any, vert: Any) -> int:
    size = 0
    for kind in unroll(parameters_of(shader)):
        size += room_for(kind) if is_captured(kind, vertex, item, vert) else 0
    return size


@inline
def capture_inputs(
    vertex: Any, item: Any, vert: Any, frag: Any, texture: Texture, options: Any
) -> int:
    """Copy what a draw's shaders read, and return where it starts."""
    if rolls(vert) or rolls(frag):
        capture_seed()
    return capture_parameters(vertex, item, vert, frag, texture, options)


@inline
def capture_parameters(
    vertex: Any, item: Any, vert: Any, frag: Any, texture: Texture, options: Any
) -> int:
    start = draw_list().meshes.data.count
    for shader in unroll((vert, frag)):
        for kind in unroll(parameters_of(shader)):
            if is_captured(kind, vertex, item, vert):
                value = _input(kind, texture, options)
                data_at(reserve_data(size_of(kind))).cast(kind)[0] = value
                if holds_cells(kind):
                    draw_list().meshes.is_restless = True
                    capture_grids(value)
    at = start
    for shader in unroll((vert, frag)):
        for kind in unroll(parameters_of(shader)):
            if is_captured(kind, vertex, item, vert):
                follow_parts(shader, kind, at)
                at += room_for(kind)
    return start


@inline
def _input(kind: Any, texture: Texture, options: Any) -> Any:
    if same_type(kind, Texture):
        return texture
    for given in unroll(options):
        if same_type(given, kind):
            return given
    if kind_of(trait(kind, "role")) == Kind.BOOL:
        refuse("a shader takes `", type_name(kind), "`, and this draw has none\n", PASS_ONE)
    return seen_by_view(kind)


@inline
def capture_item(item: Any) -> int:
    offset = reserve_data(size_of(type(item)))
    data_at(offset).cast(type(item))[0] = item
    return offset


@mark(folds=True)
def _is_plain(subject: Any) -> bool:
    return kind_of(subject) == Kind.STRUCT and not holds_cells(subject)


@mark(folds=True)
def is_values(subject: Any) -> bool:
    """Say whether an option of a draw is a struct or a list."""
    return kind_of(subject) == Kind.STRUCT or isinstance(subject, List)


@mark(folds=True)
def _is_shader(given: Any) -> bool:
    return is_marked(given, "shader", "vert") or is_marked(given, "shader", "frag")


@mark(folds=True)
def _takes(shader: Any, subject: Any) -> bool:
    for kind in unroll(parameters_of(shader)):
        if same_type(kind, subject):
            return True
    return False


@mark(folds=True)
def _fits(shader: Any, vertex: Any) -> bool:
    if shader is None:
        return True
    return len(parameters_of(shader)) > 0 and same_type(parameters_of(shader)[0], vertex)


@inline
def checked(vertex: Any, item: Any, vert: Any, frag: Any, options: Any) -> Any:
    """Return a draw's shaders, or refuse it if its types do not fit together."""
    if not _is_plain(vertex):
        refuse("`", type_name(vertex), "` cannot be a vertex\n", FROZEN)
    elif not has_member(vertex, "position"):
        refuse("`", type_name(vertex), "` cannot be a vertex\ngive it a `position` field")
    elif not (is_solid(vertex) or same_type(zeroed(vertex).position, float2)):
        refuse("a vertex's `position` is a `float2` or a `float3`\n", "declare it as one of those")
    elif item is not None and not _is_plain(item):
        refuse("`", type_name(item), "` cannot be an instance\n", FROZEN)
    elif not (_fits(vert, vertex) and _fits(frag, vertex)):
        refuse(
            "this mesh's shaders must take its vertex, `",
            type_name(vertex),
            "`, first\n",
            "change each one's first parameter",
        )
    for given in unroll(options):
        if isinstance(given, Texture | Grid2):
            if frag is None and not has_member(vertex, "uv"):
                refuse("`", type_name(vertex), "` has no `uv`\nadd one, to use a texture")
            elif frag is not None and not (_takes(vert, Texture) or _takes(frag, Texture)):
                refuse("no shader of this draw takes its texture\nadd a `Texture` parameter")
        elif isinstance(given, float4x4):
            if item is not None or not is_solid(vertex):
                refuse("only one 3D mesh takes a transform\nuse `with Draw.transform(...)`")
        elif not isinstance(given, Filter | Wrap | Blend) and not _is_shader(given):
            check_values(given, vert, frag)
    return vert, frag


@inline
def check_values(given: Any, vert: Any, frag: Any) -> None:
    """Refuse an option of a draw unless it is for one of its shaders."""
    if kind_of(given) == Kind.NONE:
        refuse("this function is not a shader\nmark it `@frag` or `@vert`")
    elif not is_values(given):
        refuse("`", type_name(given), "` cannot be a draw's values\n", FROZEN_OR_LIST)
    elif not (_takes(vert, given) or _takes(frag, given)):
        refuse("no shader of this draw takes `", type_name(given), "`\nleave it out")


@inline
def frag_in(options: Any) -> Any:
    for item in unroll(options):
        if is_marked(item, "shader", "frag"):
            return item
    return None
