"""Loads and stores, of plain memory and of a row across columns."""

from dataclasses import dataclass

from tidemill.compiler.backend.llvm.aggregates import Aggregates
from tidemill.compiler.backend.llvm.spelling import scalar_of, spell
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type

LARGEST_IN_REGISTERS = 128  # Bytes. A larger value is copied as memory where it can be.
MOST_TAGGED_LEAVES = 6  # A value with more is moved whole, and may then alias anything.


@dataclass(slots=True)
class Place:
    """`base + offset * stride + row * size`, or `base + offset` when there is no stride."""

    type: Type
    base: str
    offset: int = 0
    stride: str | None = None
    row: str = "0"
    tag: str = ""  # The field that this is, for alias analysis.
    private: bool = False  # A variable, whose accesses need no tags.


class Memory(Aggregates):
    def part(self, place: Place, index: int) -> Place:
        kind = place.type
        offset = place.offset + self.layout.of(kind).offsets[index]
        tag = "" if place.private else self.module.field_tag(kind, index)
        return Place(
            kind.parts[index], place.base, offset, place.stride, place.row, tag, place.private
        )

    def shifted(self, base: str, offset: int | str) -> str:
        return (
            self.reuse(f"getelementptr inbounds i8, ptr {base}, i64 {offset}") if offset else base
        )

    def start(self, place: Place) -> str:
        """Return the address of a place's row 0."""
        if place.stride is None or not place.offset:
            return self.shifted(place.base, place.offset)
        stride = self.reuse(f"zext i32 {place.stride} to i64")
        return self.shifted(place.base, self.reuse(f"mul nuw nsw i64 {stride}, {place.offset}"))

    def address(self, place: Place) -> str:
        """Return the address of a leaf, or of anything in plain memory."""
        if place.stride is None:
            return self.start(place)
        start, row = self.start(place), self.reuse(f"zext i32 {place.row} to i64")
        return self.reuse(f"getelementptr inbounds {spell(place.type)}, ptr {start}, i64 {row}")

    def _access(self, place: Place) -> str:
        if place.private:
            return ""
        kind = place.type
        alignment = min(self.layout.of(scalar_of(kind)).alignment, 8) if place.tag else 1
        tagged = place.tag and not kind.parts and not isinstance(kind, types.Fixed)
        return f", align {alignment}" + (f", !tbaa {self.module.tag(place.tag)}" if tagged else "")

    def _is_split(self, place: Place) -> bool:
        if place.private or not place.type.parts:
            return False
        return place.stride is not None or (
            self.layout.size(place.type) <= 64
            and len(list(self.layout.leaves(place.type))) <= MOST_TAGGED_LEAVES
        )

    def load(self, place: Place) -> str:
        kind = spell(place.type)
        if not self.layout.size(place.type):
            return "zeroinitializer"
        if place.private and not place.offset and place.stride is None:
            return self.compute(f"load {kind}, ptr {place.base}")
        if not self._is_split(place):
            return self.compute(f"load {kind}, ptr {self.address(place)}{self._access(place)}")
        parts = (self.part(place, index) for index in range(len(place.type.parts)))
        return self.aggregate(place.type, [*map(self.load, parts)])

    def store(self, place: Place, value: str) -> None:
        kind, size = spell(place.type), self.layout.size(place.type)
        if not size:
            return
        is_fill = size > LARGEST_IN_REGISTERS and value == "zeroinitializer"
        if place.private and not (place.offset or place.stride or is_fill):
            self.emit(f"store {kind} {value}, ptr {place.base}")
        elif self._is_split(place):
            for index in range(len(place.type.parts)):
                self.store(self.part(place, index), self.extract(place.type, value, index))
        elif is_fill:
            self.fill(self.address(place), "0", str(size))
        else:
            self.emit(f"store {kind} {value}, ptr {self.address(place)}{self._access(place)}")

    def copy(self, target: Place, source: Place) -> None:
        """Copy a large value without putting it in registers."""
        if target.type.parts and (target.stride or source.stride):
            for index in range(len(target.type.parts)):
                self.copy(self.part(target, index), self.part(source, index))
        elif self.layout.size(target.type) > LARGEST_IN_REGISTERS:
            size = str(self.layout.size(target.type))
            self.move("memmove", self.address(target), self.address(source), size)
        else:
            self.store(target, self.load(source))

    def move(self, name: str, target: str, source: str, count: str) -> str:
        arguments = [("ptr", target), ("ptr", source), ("i64", count), ("i1", "false")]
        return self.intrinsic(f"{name}.p0.p0.i64", "void", arguments)

    def fill(self, target: str, byte: str, count: str) -> str:
        arguments = [("ptr", target), ("i8", byte), ("i64", count), ("i1", "false")]
        return self.intrinsic("memset.p0.i64", "void", arguments)
