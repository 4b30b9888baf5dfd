"""The instructions and basic blocks of one function, as they are written."""

from collections.abc import Sequence

from tidemill.compiler.backend.llvm.globals import Globals
from tidemill.compiler.backend.llvm.spelling import spell
from tidemill.compiler.ir.types import Type


class Blocks:
    def __init__(self, module: Globals) -> None:
        self.module = module
        self.layout = module.layout
        self.stack: list[str] = []  # The allocations, which all go in the first block.
        self.lines: list[str] = []
        self.block: str | None = "start"  # None after a terminator.
        self.entered: set[str] = set()  # The blocks that something branches to.
        self._count = 0
        # What every way to here has computed, by its instruction or by its variable.
        self.known: dict[object, str] = {}

    def fresh(self, prefix: str = "b") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def begin(self, block: str) -> None:
        """Start a block, falling into it. One that nothing reaches is left out."""
        self.jump(block)
        if block in self.entered:
            self.lines.append(f"{block}:")
            self.block = block

    def _begin_dead(self) -> None:
        self.block = self.fresh("dead")
        self.lines.append(f"{self.block}:")

    def emit(self, instruction: str) -> None:
        if self.block is None:
            self._begin_dead()
        self.lines.append(instruction)

    def compute(self, instruction: str) -> str:
        self._count += 1
        name = f"%v{self._count}"
        if self.block is None:
            self._begin_dead()
        self.lines.append(f"{name} = {instruction}")
        return name

    def reuse(self, instruction: str) -> str:
        """Compute what depends only on its operands, unless that has been done already."""
        if (name := self.known.get(instruction)) is None:
            name = self.known[instruction] = self.compute(instruction)
        return name

    def forget_since(self, count: int) -> None:
        """Keep only the oldest of the known values, at the end of code that may be skipped."""
        for _ in range(len(self.known) - count):
            self.known.popitem()

    def end(self, terminator: str, *targets: str) -> None:
        if self.block is not None:
            self.lines.append(terminator)
            self.entered.update(targets)
            self.block = None

    def jump(self, target: str, metadata: str = "") -> None:
        self.end(f"br label %{target}{metadata}", target)

    def branch(self, condition: str, yes: str, no: str, metadata: str = "") -> None:
        self.end(f"br i1 {condition}, label %{yes}, label %{no}{metadata}", yes, no)

    def allocate(self, kind: Type) -> str:
        name = self.fresh("%s")
        self.stack.append(f"{name} = alloca {spell(kind)}")
        return name

    def intrinsic(self, name: str, result: str, arguments: Sequence[tuple[str, str]]) -> str:
        """Call `llvm.<name>` with arguments as pairs of a type and a value."""
        self.module.declare(f"@llvm.{name}", result, [kind for kind, _ in arguments])
        call = f"call {result} @llvm.{name}({', '.join(map(' '.join, arguments))})"
        if result == "void":
            self.emit(call)
            return "zeroinitializer"
        return self.compute(call)
