"""Putting structs together, taking them apart, and passing them.

LLVM's fast instruction selector gives up on most instructions that make or pass a struct, and a
draft then waits for the slow one. So a call passes a small struct's leaves, and a part that was
just put in is never taken out again. Most structs are then left unused.
"""

from collections.abc import Iterator, Sequence

from tidemill.compiler.backend.llvm.blocks import Blocks
from tidemill.compiler.backend.llvm.globals import Globals
from tidemill.compiler.backend.llvm.spelling import spell
from tidemill.compiler.ir.types import Fixed, Type

ZERO = "zeroinitializer"


class Aggregates(Blocks):
    def __init__(self, module: Globals) -> None:
        super().__init__(module)
        self._parts: dict[str, Sequence[str]] = {}  # Of each value that was put together here.
        self._taken: dict[str, str] = {}  # The instruction of each part that has parts itself.

    def aggregate(self, kind: Type, parts: Sequence[str]) -> str:
        """Put a value together. It is a constant if all of its parts are."""
        kinds = [kind.item] * kind.count if isinstance(kind, Fixed) else kind.parts
        if any(part[0] == "%" for part in parts):
            whole = ZERO
            for index, (each, part) in enumerate(zip(kinds, parts)):
                if part != ZERO:
                    inserted = f"{spell(each)} {part}, {index}"
                    whole = self.compute(f"insertvalue {spell(kind)} {whole}, {inserted}")
        else:
            listed = ", ".join(f"{spell(each)} {part}" for each, part in zip(kinds, parts))
            whole = f"[{listed}]" if isinstance(kind, Fixed) else f"{{{listed}}}"
        self._parts[whole] = parts
        return whole

    def extract(self, kind: Type, whole: str, index: int) -> str:
        if whole == ZERO:
            return ZERO
        if parts := self._parts.get(whole):
            return parts[index]
        outer = self._taken.get(whole) or f"extractvalue {spell(kind)} {whole}"
        return self.take(f"{outer}, {index}")

    def take(self, instruction: str) -> str:
        """Compute an `extractvalue`, so that a part of its result comes from the same source."""
        name = self.reuse(instruction)
        self._taken[name] = instruction
        return name

    def arguments_for(self, kind: Type, value: str) -> list[str]:
        """Write a value as a call passes it: as those of `Globals.passed`."""
        if not (parts := self.module.spread(kind)):
            return [f"{spell(kind)} {value}"] if self.layout.size(kind) else []
        arguments = []
        for index, part in enumerate(parts):
            if self.layout.size(part):
                arguments += self.arguments_for(part, self.extract(kind, value, index))
        return arguments

    def received(self, kind: Type, names: Iterator[str]) -> str:
        """Undo `arguments_for`, given the names of the parameters that are left."""
        if parts := self.module.spread(kind):
            return self.aggregate(kind, [self.received(part, names) for part in parts])
        return next(names) if self.layout.size(kind) else ZERO
