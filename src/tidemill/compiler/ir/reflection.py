"""Each type's `Kind`, as reflection and `TypeInfo` report it."""

from tidemill.compiler.ir import types
from tidemill.engine.core.primitives.reflect import Kind


def kind_of(kind: types.Type) -> Kind:
    match kind:
        case types.Int():
            return Kind.INT if kind.signed else Kind.UNSIGNED
        case types.Float():
            return Kind.FLOAT
        case types.Enum():
            return Kind.ENUM
        case types.Tuple():
            return Kind.TUPLE
        case types.Union():
            return Kind.NULLABLE if kind.nullable else Kind.UNION
        case types.Fixed():
            return Kind.FIXED
        case types.Class() if types.is_cell(kind):
            return Kind.ARRAY if kind.decl.traits.array else Kind.CELL
        case types.Class(by_address=False):
            return Kind.TEXT if kind.decl.traits.text else Kind.STRUCT
        case _ if kind is types.BOOL:
            return Kind.BOOL
        case _:
            empty = kind in (types.NONE, types.NEVER) or isinstance(kind, types.Static)
            return Kind.NONE if empty else Kind.OPAQUE
