"""Statements and calls. Generators are inlined here, and cleanups are copied to each way out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tidemill.compiler.backend.llvm.memory import Place
from tidemill.compiler.backend.llvm.spelling import spell
from tidemill.compiler.backend.llvm.values import Values
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.operations import Op
from tidemill.compiler.syntax.source import Span

if TYPE_CHECKING:
    from tidemill.compiler.backend.llvm.module import ModuleWriter


@dataclass(eq=False)
class Frame:
    """The function being written, or one inlining of a generator within it."""

    function: ir.Function
    on_yield: Callable[[str], None] | None = None
    variables: dict[ir.Local, str] = field(default_factory=dict)
    label: ir.Label = field(default_factory=ir.Label)  # What a generator's `Return` leaves.


@dataclass(eq=False)
class Scope:
    """Something that encloses the code being written: a label, a handler or a cleanup."""

    frame: Frame
    label: ir.Label | None = None
    end: str = ""  # Where leaving the label goes.
    on_failure: str = ""
    cleanup: Sequence[ir.Stmt] = ()


class FunctionWriter(Values):
    def __init__(self, module: ModuleWriter, function: ir.Function) -> None:
        super().__init__(module)
        self.function = function
        self.frame = Frame(function)
        self.scopes = [Scope(self.frame, on_failure="failed")]
        self._result = Place(function.result, self.allocate(function.result), private=True)
        self._exits: list[str] = []  # Whether each way to the exit is a failure, as `phi` takes it.
        self._noting: dict[tuple[str, str, str, int], str] = {}

    def write(self) -> list[str]:
        sized = [each for each in self.function.parameters if self.layout.size(each.type)]
        for index, parameter in enumerate(sized):
            self.store(self.place(parameter), f"%p{index}")
        self.run(self.function.body or ())
        if self.function.result is types.NONE:
            self._return("zeroinitializer")
        self.end("unreachable")
        for (target, site, first, past), block in self._noting.items():
            self.begin(block)
            note = self.module.name_of(self.module.checked.note_frame)
            line = self.compute(f"load i64, ptr {first}")
            line = self.compute(f"add i64 {line}, {past}")
            self.emit(f"call i1 {note}(ptr %context, ptr {site}, i64 {line})")
            self.jump(target)
        self.begin("failed")
        self._exit(True)
        self._write_exit()
        return ["start:", *self.stack, *self.lines]

    def variable(self, local: ir.Local) -> str:
        if local not in self.frame.variables:
            self.frame.variables[local] = self.allocate(local.type)
        return self.frame.variables[local]

    @contextmanager
    def _within(self, scope: Scope) -> Iterator[None]:
        self.scopes.append(scope)
        yield
        self.scopes.pop()

    @contextmanager
    def _as(self, frame: Frame, depth: int | None = None) -> Iterator[None]:
        """Write code that belongs to another frame, and perhaps to fewer scopes."""
        saved = self.frame, self.scopes
        self.frame, self.scopes = frame, self.scopes[:depth]
        yield
        self.frame, self.scopes = saved

    def run(self, steps: Sequence[ir.Stmt]) -> None:
        for step in steps:
            if self.block is None:
                return
            self._statement(step)

    def _statement(self, node: ir.Stmt) -> None:
        match node:
            case ir.Assign():
                self.assign(node)
            case ir.Do():
                self.value(node.value)
            case ir.If():
                self._if(node)
            case ir.Return() if self.frame.on_yield is None:
                value = self.value(node.value)
                self._clean_up(0)
                self._return(value)
            case ir.Return():
                self._leave(self.frame.label)
            case ir.Leave():
                self._leave(node.label)
            case ir.Loop() | ir.Block():
                self._labelled(node)
            case ir.Fail():
                self.jump(self._failure_block(node.span))
            case ir.Each():
                self._each(node)
            case ir.Yield():
                assert self.frame.on_yield is not None
                self.frame.on_yield(self.value(node.value))
            case ir.Try():
                self._guarded(node.body, (), lambda: self.run(node.handler))
            case ir.Finally():
                self._guarded(node.body, node.cleanup, lambda: self._fail_after(node.cleanup))
            case _:
                self.end("unreachable")

    def _if(self, node: ir.If) -> None:
        end = self.fresh()
        blocks = [self.fresh() if steps else end for steps in (node.body, node.otherwise)]
        self.branch(self.condition(node.condition), *blocks)
        for block, steps in zip(blocks, (node.body, node.otherwise)):
            if steps:
                self.begin(block)
                self.run(steps)
                self.jump(end)
        self.begin(end)

    def _labelled(self, node: ir.Loop | ir.Block) -> None:
        top, end = self.fresh(), self.fresh()
        with self._within(Scope(self.frame, node.label, end)):
            if isinstance(node, ir.Loop):
                self.begin(top)
                self.run(node.body)
                self.jump(top, self._loop_hints(node.hints))
            else:
                self.run(node.body)
        self.begin(end)

    def _loop_hints(self, hints: Sequence[str]) -> str:
        """A hint is a name and perhaps an operand, as in "interleave.count, i32 4"."""
        if (decl := self.frame.function.decl) and "rolled" in decl.traits:
            hints = ["unroll.disable"]
        if not hints:
            return ""
        pairs = (hint.partition(",") for hint in hints)
        nodes = [
            self.module.node(f'!{{!"llvm.loop.{name}"{comma}{rest}}}')
            for name, comma, rest in pairs
        ]
        return f", !llvm.loop {self.module.node('distinct !{SELF, ' + ', '.join(nodes) + '}')}"

    def _leave(self, label: ir.Label) -> None:
        depth = max(
            i for i, s in enumerate(self.scopes) if s.label is label and s.frame is self.frame
        )
        self._clean_up(depth)
        self.jump(self.scopes[depth].end)

    def _clean_up(self, depth: int) -> None:
        for index in reversed(range(depth, len(self.scopes))):
            if (scope := self.scopes[index]).cleanup:
                with self._as(scope.frame, index):
                    self.run(scope.cleanup)

    def _return(self, value: str) -> None:
        if self.block is not None:
            self.store(self._result, value)
            self._exit(False)

    def _exit(self, failed: bool) -> None:
        if self.block is not None:
            self._exits.append(f"[{str(failed).lower()}, %{self.block}]")
            self.jump("exit")

    def _write_exit(self) -> None:
        """Return from one place, so that LLVM sees the flag and each part of the result as scalars.

        With several, it merges whole structs, and an inlined call then keeps testing its flag.
        """
        result, fails = self.function.result, self.module.fails(self.function)
        kind = self.module.returned(result, fails)
        self.begin("exit")
        if self.block is None:
            return
        value = failed = self.compute(f"phi i1 {', '.join(self._exits)}")
        if self.layout.size(result):
            value = self.load(self._result)
            if fails:
                pair = self.compute(f"insertvalue {kind} poison, {spell(result)} {value}, 0")
                value = self.compute(f"insertvalue {kind} {pair}, i1 {failed}, 1")
        self.end("ret void" if kind == "void" else f"ret {kind} {value}")

    def _guarded(
        self, body: Sequence[ir.Stmt], cleanup: Sequence[ir.Stmt], recover: Callable[[], None]
    ) -> None:
        failed, end = self.fresh(), self.fresh()
        with self._within(Scope(self.frame, on_failure=failed, cleanup=cleanup)):
            self.run(body)
        self.run(cleanup)
        self.jump(end)
        self.begin(failed)
        if self.block is not None:
            recover()
        self.begin(end)

    def _fail_after(self, cleanup: Sequence[ir.Stmt]) -> None:
        failure = self.value(ir.Prim(types.BYTES, Op.TAKE_FAILURE))
        self.run(cleanup)
        if self.block is not None:
            self.emit(f"store ptr {failure}, ptr %context")
            self.jump(self._failure_block(None))

    def _failure_block(self, span: Span | None) -> str:
        """Return where a failure goes from here, by way of noting a game's line."""
        target = next(scope.on_failure for scope in reversed(self.scopes) if scope.on_failure)
        if span is None or span.source.engine:
            return target
        self.entered.add(target)
        function = self.frame.function
        name = (
            function.decl.name
            if function.decl
            else function.symbol.partition("(")[0]
            .partition("[")[0]
            .rpartition(".")[2]
            .partition("#")[0]
        )
        site = self.module.data.string(f"{span.source.path}\n{name}")
        line = self.module.line_in(function, span.line)
        block = self._noting.setdefault((target, site, *line), self.fresh())
        self.entered.add(block)
        return block

    def _each(self, node: ir.Each) -> None:
        kind, outer = node.generator.type, self.frame
        assert isinstance(kind, types.Generator)
        if isinstance(node.generator, ir.Make):
            arguments = [self.value(part) for part in node.generator.parts]
        else:
            held = self.value(node.generator)
            arguments = [
                self.compute(f"extractvalue {spell(kind)} {held}, {i}")
                for i in range(len(kind.parts))
            ]

        def on_yield(value: str) -> None:
            with self._as(outer):
                self.store(self.place(node.item), value)
                self.run(node.body)

        inner = Frame(kind.function, on_yield)
        with self._as(inner):
            for parameter, value in zip(kind.function.parameters, arguments):
                self.store(Place(parameter.type, self.variable(parameter), private=True), value)
            self._labelled(ir.Block(inner.label, kind.function.body or ()))

    def call(self, node: ir.Call) -> str:
        callee = node.callee
        if isinstance(callee, ir.Function):
            name, fails = self.module.name_of(callee), self.module.fails(callee)
            arguments = [] if callee.linkage == "foreign" else ["ptr %context"]
        else:
            name, fails, arguments = self.value(callee), True, ["ptr %context"]
        for argument in node.arguments:
            value = self.value(argument)
            arguments += [f"{spell(argument.type)} {value}"] * bool(self.layout.size(argument.type))
        kind = self.module.returned(node.type, fails)
        instruction = f"call {kind} {name}({', '.join(arguments)})"
        if kind == "void":
            self.emit(instruction)
            return "zeroinitializer"
        result = self.compute(instruction)
        if not fails:
            return result
        if node.type is types.NEVER:
            self.jump(self._failure_block(node.span))
            return "zeroinitializer"
        failed = result if kind == "i1" else self.compute(f"extractvalue {kind} {result}, 1")
        after = self.fresh()
        self.branch(failed, self._failure_block(node.span), after, f", !prof {self.module.rarely}")
        self.begin(after)
        return (
            "zeroinitializer" if kind == "i1" else self.compute(f"extractvalue {kind} {result}, 0")
        )
