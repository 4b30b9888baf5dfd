"""The module-level lists and tables that a shader reads, laid out as an array of words."""

import struct

from tidemill.compiler.backend.llvm.spelling import signature_code
from tidemill.compiler.backend.wgsl.limits import check_number
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Layout

MOST_BYTES = 1 << 16


class Constants:
    """Cells have the CPU's layout, with addresses that count from `base`."""

    def __init__(self, layout: Layout, base: int) -> None:
        self.layout = layout
        self.base = base
        self.image = bytearray(8)
        self._starts: dict[ir.Data, int] = {}

    def address(self, data: ir.Data) -> int:
        if data not in self._starts:
            if data.fill:
                data.fill()
            kind = data.type
            assert isinstance(kind, types.Class)
            packing, start = self.layout.instance(kind), len(self.image)
            self._starts[data] = start
            items = data.items
            step = 1 if isinstance(items, bytes) else self.layout.size(kind.arguments[0])
            self.image += bytes(packing.size + len(items) * step + 7 & ~7)
            for offset, field in zip(packing.offsets, data.fields):
                self._write(start + offset, field)
            first = start + packing.size
            if isinstance(items, bytes):
                self.image[first : first + len(items)] = items
                if kind.arguments and kind.arguments[0] is types.INT:
                    for (number,) in struct.iter_unpack("<q", items):
                        check_number(types.INT, number, wraps=True)
            else:
                for index, item in enumerate(items):
                    self._write(first + index * step, item)
        return self.base + self._starts[data]

    def _write(self, offset: int, value: ir.Expr) -> None:
        match value:
            case ir.Const() if value.value:
                check_number(value.type, value.value, wraps=True)
                struct.pack_into(f"<{signature_code(value.type)}", self.image, offset, value.value)
            case ir.Make():
                starts = self.layout.of(value.type).offsets
                for index, part in enumerate(value.parts):
                    start = starts[index] if starts else index * self.layout.size(part.type)
                    self._write(offset + start, part)
            case ir.Data():
                struct.pack_into("<I", self.image, offset, self.address(value))
            case ir.Prim():
                self._write(offset, value.operands[0])

    def words(self) -> list[int]:
        return list(struct.unpack(f"<{len(self.image) // 4}I", self.image))
