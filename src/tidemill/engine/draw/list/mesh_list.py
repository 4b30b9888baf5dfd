"""How meshes and shaders appear in the draw list. There is no code here, so 2D games link none."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import float32, int32, uint8
from tidemill.engine.core.primitives.raw import Bytes, Code, Ptr
from tidemill.engine.draw.list.int_map import IntMap
from tidemill.engine.draw.list.modes import Cull, Depth
from tidemill.engine.math.color import Color
from tidemill.engine.math.matrices import float4x4
from tidemill.engine.math.vectors import float2


@record
class Geometry:
    """A copy of a mesh's lists, kept for as long as each frame draws the same ones."""

    digest: int  # Of the contents, so a renderer can keep what it uploaded.
    seen: int  # The newest frame that drew it.
    vertex_count: int32
    vertices: Buffer[uint8]  # The game's own structs.
    indices: Buffer[int32]  # Whole triangles, with every index in range.


@record
class MeshDraw:
    """One instance of a mesh."""

    to_clip: float4x4  # From the mesh's space, with OpenGL's conventions. A 2D mesh's z is -1.
    to_world: float4x4
    tint: Color
    geometry: int32
    program: int32
    item: int32  # Where its instance's struct is in `data`.
    inputs: int32  # Where the values and the game state that its shaders read are in `data`.
    depth: Depth
    cull: Cull  # Already swapped if the mesh is mirrored.
    order: float32
    screen: float2  # The destination's size in logical pixels.


# The CPU renderer's stages, whose first argument is null. `raster.fragments` has their layouts.
Prepare = Code[[Bytes, Ptr[MeshDraw], Ptr[float32]], None]  # Writes a corner for each vertex.
Shade = Code[[Bytes, Bytes], None]  # Colours a run of pixels.


@record
class Program:
    """What draws one kind of vertex with one vert and one frag."""

    key: int  # Names the vertex type and the shaders, for a renderer that compiles them itself.
    prepare: Prepare
    shade: Shade  # Null without a frag.
    corner_size: int32
    outputs: int32  # The colours that it gives each pixel.


@record
class MeshList:
    """All zeros is empty."""

    draws: Buffer[MeshDraw]
    programs: Buffer[Program]
    data: Buffer[uint8]
    geometries: Buffer[Geometry]
    by_digest: IntMap
    swept: int  # The newest frame that drew a mesh.
    is_restless: bool  # A shader of this frame reads what the list does not hold.
    # The CPU renderer's way in, set by the first mesh.
    bin_triangles: Code[[Bytes, int], None]
    paint: Code[[Bytes, int, int], None]
