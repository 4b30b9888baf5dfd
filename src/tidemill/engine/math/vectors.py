"""The vector types. Each is a value, with lane-wise operators and swizzles such as `v.yx`."""

from tidemill.engine.core.primitives.marks import mark, struct
from tidemill.engine.core.primitives.numbers import double, float32, int32
from tidemill.engine.math.vector_base import VECTORS as VECTORS, IntVector, RealVector


@struct
@mark(vector="xy")
class int2(IntVector["int2", "int3", "float2"]):
    """Two 32-bit integers."""

    x: int32
    y: int32


@struct
@mark(vector="xyz")
class int3(IntVector["int2", "int3", "float3"]):
    """Three 32-bit integers."""

    x: int32
    y: int32
    z: int32


@struct
@mark(vector="xyzw")
class int4(IntVector["int2", "int3", "float4"]):
    """Four 32-bit integers."""

    x: int32
    y: int32
    z: int32
    w: int32


@struct
@mark(vector="xy")
class float2(RealVector["float2", "float3", int2]):
    """Two 32-bit floats."""

    x: float32
    y: float32


@struct
@mark(vector="xyz")
class float3(RealVector["float2", "float3", int3]):
    """Three 32-bit floats."""

    x: float32
    y: float32
    z: float32


@struct
@mark(vector="xyzw")
class float4(RealVector["float2", "float3", int4]):
    """Four 32-bit floats."""

    x: float32
    y: float32
    z: float32
    w: float32


@struct
@mark(vector="xy")
class double2(RealVector["double2", "double3", int2 | float2]):
    """Two 64-bit floats."""

    x: double
    y: double


@struct
@mark(vector="xyz")
class double3(RealVector["double2", "double3", int3 | float3]):
    """Three 64-bit floats."""

    x: double
    y: double
    z: double


@struct
@mark(vector="xyzw")
class double4(RealVector["double2", "double3", int4 | float4]):
    """Four 64-bit floats."""

    x: double
    y: double
    z: double
    w: double
