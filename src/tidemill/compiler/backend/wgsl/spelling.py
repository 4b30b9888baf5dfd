"""How types and numbers are written in WGSL."""

import math
import re

from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type

LARGEST_FLOAT = 3.4028234e38  # WGSL has no way to write infinity.
NAN_BITS = "var<private> nan_bits = 0x7FC00000u;"  # Nor may a constant be NaN, but a variable may.


def scalar_name(kind: Type) -> str | None:
    """Name a number, an address or lanes."""
    if isinstance(kind, types.Lanes):
        return f"vec{kind.count}<{scalar_name(kind.item)}>"
    if isinstance(kind, types.Enum):
        return scalar_name(kind.storage)
    if isinstance(kind, types.Int):
        return "i32" if kind.signed else "u32"
    if isinstance(kind, types.Float):
        return "f32"
    return "bool" if kind is types.BOOL else "u32" if types.is_address(kind) else None


def identifier(text: str) -> str:
    """Make a readable name. Callers add a number, which also keeps it clear of keywords."""
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_").lstrip("0123456789")[:40] or "item"


class TypeNames:
    """Declares a struct for each type with parts. A reference is held as a copy of its target."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[Type, str] = {}

    def __call__(self, kind: Type) -> str:
        kind = types.unreferenced(kind)
        if name := scalar_name(kind):
            return name
        if isinstance(kind, types.Fixed):
            return f"array<{self(kind.item)}, {kind.count}>"
        if not kind.parts:
            return "bool"
        if kind not in self._names:
            fields = ", ".join(f"f{index}: {self(part)}" for index, part in enumerate(kind.parts))
            self._names[kind] = name = f"{identifier(kind.name)}_{len(self._names)}"
            self.lines.append(f"struct {name} {{ {fields} }}")
        return self._names[kind]

    def number(self, kind: Type, value: float | None) -> str:
        name = self(kind)
        if value is None:
            return f"{name}()"
        if name == "bool":
            return "true" if value else "false"
        if name == "f32" and math.isnan(value):
            return "bitcast<f32>(nan_bits)"
        if name == "f32":
            finite = max(-LARGEST_FLOAT, min(LARGEST_FLOAT, value))
            return f"f32({float(finite)!r})"
        return f"{name}({(types.INT32 if name == 'i32' else types.UINT32).wrap(int(value))})"
