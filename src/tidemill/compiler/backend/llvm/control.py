"""Statements and calls. A cleanup is copied to each way out of its `Finally`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from tidemill.compiler.backend.llvm.globals import Globals
from tidemill.compiler.backend.llvm.memory import Place
from tidemill.compiler.backend.llvm.spelling import spell
from tidemill.compiler.backend.llvm.variables import Variables
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.syntax.source import Span


@dataclass(eq=False)
class Scope:
    """Something that encloses the code being written: a label, a handler or a cleanup."""

    source: ir.Function  # The one that its code was written in, which tracebacks name.
    label: ir.Label | None = None
    end: str = ""  # Where leaving the label goes.
    on_failure: str = ""
    cleanup: Sequence[ir.Stmt] = ()


class FunctionWriter(Variables):
    def __init__(self, module: Globals, function: ir.Function) -> None:
        super().__init__(module, function)
        self.scopes = [Scope(function, on_failure="failed")]
        room = self.allocate(function.result) if self.layout.size(function.result) else ""
        self._result = Place(function.result, room, private=True)
        self._exits: list[str] = []  # Whether each way to the exit is a failure, as `phi` takes it.
        self._noting: dict[tuple[str, str, str, int], str] = {}

    def write(self) -> list[str]:
        names = map("%p{}".format, count())
        for parameter in self.function.parameters:
            self.set_variable(parameter, self.received(parameter.type, names))
        self.enter_function()
        self._run_apart(self.function.body or ())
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
        return ["start:", *self.stack, *filter(None, self.lines)]

    @property
    def _source(self) -> ir.Function:
        return self.scopes[-1].source

    @contextmanager
    def _within(self, scope: Scope) -> Iterator[None]:
        self.scopes.append(scope)
        yield
        self.scopes.pop()

    def run(self, steps: Sequence[ir.Stmt]) -> None:
        for step in steps:
            if self.block is None:
                return
            if self.spills:
                with self.rooting(step):
                    self._statement(step)
            else:
                self._statement(step)

    def _run_apart(self, steps: Sequence[ir.Stmt]) -> None:
        """Write steps that what follows can be reached without, or without all of."""
        before = len(self.known)
        self.run(steps)
        self.forget_since(before)

    def _statement(self, node: ir.Stmt) -> None:
        match node:
            case ir.Assign():
                self.assign(node)
            case ir.Do():
                self.value(node.value)
            case ir.If():
                self._if(node)
            case ir.Return():
                value = self.value(node.value)
                self._clean_up(0)
                self._return(value)
            case ir.Leave():
                self._leave(node.label)
            case ir.Loop() | ir.Block():
                self._labelled(node)
            case ir.Fail():
                self.jump(self._failure_block(node.span))
            case ir.Try():
                self._guarded(node.body, (), lambda: self._run_apart(node.handler))
            case ir.Finally():
                self._guarded(node.body, node.cleanup, lambda: self._fail_after(node.cleanup))
            case _:
                assert isinstance(node, ir.Unreachable), "generators have been inlined"
                self.end("unreachable")

    def _if(self, node: ir.If) -> None:
        end = self.fresh()
        blocks = [self.fresh() if steps else end for steps in (node.body, node.otherwise)]
        self.branch(self.condition(node.condition), *blocks)
        for block, steps in zip(blocks, (node.body, node.otherwise)):
            if steps:
                self.begin(block)
                self._run_apart(steps)
                self.jump(end)
        self.begin(end)

    def _labelled(self, node: ir.Loop | ir.Block) -> None:
        top, end = self.fresh(), self.fresh()
        inlined = node.source if isinstance(node, ir.Block) else None
        with self._within(Scope(inlined or self._source, node.label, end)):
            if isinstance(node, ir.Loop):
                self.begin(top)
                self.enter_loop(node)
                self._run_apart(node.body)
                self.jump(top, self._loop_hints(node.hints))
            else:
                self._run_apart(node.body)
        self.begin(end)

    def _loop_hints(self, hints: Sequence[str]) -> str:
        """A hint is a name and perhaps an operand, as in "interleave.count, i32 4"."""
        if (decl := self._source.decl) and decl.traits.rolled:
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
        depth = max(index for index, scope in enumerate(self.scopes) if scope.label is label)
        self._clean_up(depth)
        self.jump(self.scopes[depth].end)

    def _clean_up(self, depth: int) -> None:
        """Run the cleanups from the innermost to `depth`, each outside its own scope."""
        scopes = self.scopes
        for index in reversed(range(depth, len(scopes))):
            if cleanup := scopes[index].cleanup:
                self.scopes = scopes[:index]
                self._run_apart(cleanup)
        self.scopes = scopes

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
        value = failed = self.compute(f"phi i1 {', '.join(self._exits)}") if fails else ""
        self.leave_function()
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
        with self._within(Scope(self._source, on_failure=failed, cleanup=cleanup)):
            self._run_apart(body)
        self._run_apart(cleanup)
        self.jump(end)
        self.begin(failed)
        if self.block is not None:
            recover()
        self.begin(end)

    def _fail_after(self, cleanup: Sequence[ir.Stmt]) -> None:
        failure = self.value(ir.Prim(types.BYTES, Op.TAKE_FAILURE))
        self._run_apart(cleanup)
        if self.block is not None:
            self.emit(f"store ptr {failure}, ptr %context")
            self.jump(self._failure_block(None))

    def _failure_block(self, span: Span | None) -> str:
        """Return where a failure goes from here, by way of noting a game's line."""
        target = next(scope.on_failure for scope in reversed(self.scopes) if scope.on_failure)
        if span is None or span.source.engine:
            return target
        self.entered.add(target)
        function = self._source
        name = (
            function.decl.name
            if function.decl
            else function.symbol.partition("(")[0]
            .partition("[")[0]
            .rpartition(".")[2]
            .partition("#")[0]
        )
        site = self.module.data.string(f"{span.source.path}\n{name}")
        line = self.module.line_in(function, span)
        block = self._noting.setdefault((target, site, *line), self.fresh())
        self.entered.add(block)
        return block

    def call(self, node: ir.Call) -> str:
        callee = node.callee
        if isinstance(callee, ir.Function):
            name, fails = self.module.name_of(callee), self.module.fails(callee)
            arguments = [] if callee.linkage == "foreign" else ["ptr %context"]
        else:
            name, fails, arguments = self.value(callee), True, ["ptr %context"]
        for argument in node.arguments:
            arguments += self.arguments_for(argument.type, self.value(argument))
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
        return "zeroinitializer" if kind == "i1" else self.take(f"extractvalue {kind} {result}, 0")
