"""One function in WGSL. Each step gets a `let`, which keeps the order of evaluation.

Nothing fails on a GPU: where the CPU would raise, the function returns zeros. A reference is a
copy that is written back after a call, and memory behind a pointer is read-only.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tidemill.compiler.backend.wgsl import limits, operations
from tidemill.compiler.backend.wgsl.limits import CPU_ONLY, NotForGpu
from tidemill.compiler.backend.wgsl.spelling import identifier
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.source import NOWHERE, Span

if TYPE_CHECKING:
    from tidemill.compiler.backend.wgsl.module import ShaderWriter


def _is_left(block: ir.Block) -> bool:
    return any(isinstance(n, ir.Leave) and n.label is block.label for n in ir.walk(block.body))


def _raises(steps: Sequence[ir.Stmt]) -> bool:
    last = steps[-1] if steps else None
    return isinstance(last, ir.Fail) or (isinstance(last, ir.Do) and last.value.type is types.NEVER)


def _is_state(field: ir.Field) -> bool:
    """Say whether a field of a game's own struct is a cell, which stays in the CPU's memory."""
    owner = field.owner.type
    is_games = isinstance(owner, types.Class) and not owner.decl.home.trusted
    return is_games and not types.is_address(owner) and types.holds_cells(field.type)


class FunctionWriter:
    def __init__(self, shader: ShaderWriter, function: ir.Function) -> None:
        self.shader = shader
        self.spell = shader.spell
        self.function = function
        self.names: dict[ir.Local, str] = {}
        self.named_cells: set[ir.Node] = set()  # Their addresses are handles, and are not read.
        self.variables: list[str] = ["var leaving = 0;"]
        self.lines: list[str] = []
        self.loops: list[ir.Label] = []
        self.crossed: set[int] = set()  # The depths of loops that a jump passes through.
        self.indent = 1
        self.count = 0

    def write(self, name: str) -> list[str]:
        parameters = []
        for index, each in enumerate(self.function.parameters):
            if isinstance(each.type, types.Reference):
                parameters.append(f"p{index}: ptr<function, {self.spell(each.type)}>")
                self.names[each] = f"(*p{index})"
            else:
                parameters.append(f"p{index}: {self.spell(each.type)}")
                self.emit(f"{self.variable(each)} = p{index};")
        with self.blaming(self.function.decl.node.span if self.function.decl else None):
            self.run(self.function.body or ())
        self.give_up()
        head = f"fn {name}({', '.join(parameters)}) -> {self.spell(self.function.result)} {{"
        return [head, *(f"  {line}" for line in self.variables), *self.lines, "}"]

    def emit(self, line: str) -> None:
        self.lines.append("  " * self.indent + line)

    @contextmanager
    def braces(self, head: str) -> Iterator[None]:
        self.emit(f"{head} {{")
        self.indent += 1
        yield
        self.indent -= 1
        self.emit("}")

    def let(self, text: str) -> str:
        self.count += 1
        self.emit(f"let v{self.count} = {text};")
        return f"v{self.count}"

    def new_variable(self, kind: Type, hint: str = "") -> str:
        self.count += 1
        name = f"{identifier(hint or 't')}_{self.count}"
        self.variables.append(f"var {name}: {self.spell(kind)};")
        return name

    def variable(self, local: ir.Local) -> str:
        if local not in self.names:
            self.names[local] = self.new_variable(local.type, local.name)
        return self.names[local]

    def give_up(self) -> None:
        self.emit(f"return {self.spell(self.function.result)}();")

    # Statements

    def run(self, steps: Sequence[ir.Stmt]) -> None:
        if _raises(steps):
            self.give_up()
            return
        for step in steps:
            with self.blaming(getattr(step, "span", None)):
                self.statement(step)

    @contextmanager
    def blaming(self, span: Span | None) -> Iterator[None]:
        try:
            yield
        except NotForGpu as problem:
            if problem.span is None and span and span is not NOWHERE and not span.source.engine:
                problem.span = span
            raise

    def statement(self, node: ir.Stmt) -> None:
        match node:
            case ir.Assign(place=ir.Local(type=types.Reference()) as local) if not local.name:
                self.names[local] = self.place(ir.Deref(node.value.type, node.value))
            case ir.Assign():
                value = self.value(node.value)
                if self.address(node.place) is not None:
                    raise NotForGpu("a write to what it was given")
                self.emit(f"{self.place(node.place)} = {value};")
            case ir.Do():
                self.value(node.value)
            case ir.If():
                with self.braces(f"if {self.value(node.condition)}"):
                    self.run(node.body)
                if node.otherwise:
                    with self.braces("else"):
                        self.run(node.otherwise)
            case ir.Block() if not _is_left(node) and not _raises(node.body):
                self.run(node.body)
            case ir.Loop() | ir.Block():
                self.labelled(node)
            case ir.Leave():
                self.leave(node.label)
            case ir.Return():
                value = self.value(node.value)
                with self.braces("if true"):  # WGSL allows no statement after a plain `return`.
                    self.emit(f"return {value};")
            case ir.Finally() if "counted" in self.function.attributes:
                self.run(node.body[2:])  # Past the checks of depth, to the call that recurses.
            case ir.Try() | ir.Finally():
                raise NotForGpu("`try` or `with`")

    def labelled(self, node: ir.Loop | ir.Block) -> None:
        self.loops.append(node.label)
        depth = len(self.loops)
        with self.braces("loop"):
            self.run(node.body)
            if isinstance(node, ir.Block):
                self.emit("break;")
        self.loops.pop()
        if depth in self.crossed:
            self.crossed.discard(depth)
            self.emit(f"if leaving == {depth - 1} {{ leaving = 0; break; }}")
            self.emit("if leaving != 0 { break; }")

    def leave(self, label: ir.Label) -> None:
        """`break` leaves one loop. For more, `leaving` names the depth of the last to leave."""
        depth = self.loops.index(label) + 1
        self.crossed.update(range(depth + 1, len(self.loops) + 1))
        self.emit(f"if true {{ {f'leaving = {depth}; ' * (depth < len(self.loops))}break; }}")

    # Expressions

    def value(self, node: ir.Expr, wraps: bool = False) -> str:
        """Compute a value and name it. If it `wraps`, only its low 32 bits are used."""
        if (callee := ir.callee_of(node)) and callee.decl and callee.decl.traits.names_cell:
            self.named_cells.update(ir.walk([node]))
        match node:
            case ir.Const():
                limits.check_number(node.type, node.value, wraps)
                self.shader.numbers.add((node.type, node.value))
                return self.let(self.spell.number(node.type, node.value))
            case ir.Local() | ir.Field() | ir.Element() | ir.Deref():
                if isinstance(node, ir.Field) and _is_state(node) and node not in self.named_cells:
                    raise NotForGpu("text or a container that is not a module-level constant")
                address = self.address(node)
                return self.let(
                    self.place(node) if address is None else self.shader.load(node.type, address())
                )
            case ir.AddressOf(type=types.Reference()):
                return self.value(node.place)
            case ir.Make():
                self.shader.notice(node)
                parts = ", ".join(map(self.value, node.parts))
                return self.let(f"{self.spell(node.type)}({parts})")
            case ir.Convert():
                return self.let(operations.convert(node, self.value(node.value)))
            case ir.Prim():
                limits.check_operation(node)
                wrapping = node.operation in limits.WRAPPING
                values = [self.value(operand, wrapping) for operand in node.operands]
                if text := operations.operate(node, values, self.shader.layout):
                    return self.let(text)
                raise NotForGpu(CPU_ONLY)
            case ir.Call(callee=ir.Function() as callee):
                with self.blaming(node.span):
                    return self.call(callee, node.arguments)
            case ir.Then():
                self.run(node.steps)
                return self.value(node.value)
            case ir.Choose():
                result = self.new_variable(node.type)
                for head, side in (
                    (f"if {self.value(node.condition)}", node.chosen),
                    ("else", node.other),
                ):
                    with self.braces(head):
                        self.emit(f"{result} = {self.value(side)};")
                return result
            case ir.Data():
                return self.let(f"{self.shader.constant_address(node)}u")
            case _:
                raise NotForGpu(CPU_ONLY)

    def address(self, node: ir.Expr) -> Callable[[], str] | None:
        """If a place is in a buffer, return what works out its address."""
        layout = self.shader.layout
        match node:
            case ir.Deref(pointer=ir.AddressOf(place=inner)):
                return self.address(inner)
            case ir.Deref(pointer=ir.Expr(type=types.Pointer()) as pointer):
                return lambda: self.value(pointer)
            case ir.Field(owner=ir.Expr(type=types.Class(by_address=True) as kind) as owner):
                return lambda: f"{self.value(owner)} + {layout.instance(kind).offsets[node.index]}u"
            case ir.Element(owner=ir.Expr(type=types.Class(by_address=True) as kind) as owner):
                return lambda: self._item(
                    f"{self.value(owner)} + {layout.instance(kind).size}u", node
                )
            case ir.Field() if (outer := self.address(node.owner)) is not None:
                return lambda: f"{outer()} + {layout.of(node.owner.type).offsets[node.index]}u"
            case ir.Element() if whole := self.address(node.owner):
                return lambda: self._item(whole(), node)
            case _:
                return None

    def _item(self, first: str, node: ir.Element) -> str:
        return f"{first} + u32({self.value(node.index)}) * {self.shader.layout.size(node.type)}u"

    def place(self, node: ir.Expr) -> str:
        """Name a variable or a part of one. Anything else is first copied to a variable."""
        match node:
            case ir.Local():
                return self.variable(node)
            case ir.Then():
                self.run(node.steps)
                return self.place(node.value)
            case _ if self.address(node):
                pass
            case ir.Deref(pointer=ir.AddressOf(place=inner)):
                return self.place(inner)
            case ir.Deref():
                return self.place(node.pointer)
            case ir.Field():
                return f"{self.place(node.owner)}.f{node.index}"
            case ir.Element():
                owner, kind = self.place(node.owner), node.owner.type
                if kind.parts:
                    parts = ", ".join(f"{owner}.f{index}" for index in range(len(kind.parts)))
                    array = types.fixed_of(node.type, len(kind.parts))
                    self.emit(
                        f"{(owner := self.new_variable(array))} = {self.spell(array)}({parts});"
                    )
                return f"{owner}[{self.value(node.index)}]"
        value, held = self.value(node), self.new_variable(node.type)
        self.emit(f"{held} = {value};")
        return held

    def call(self, callee: ir.Function, arguments: Sequence[ir.Expr]) -> str:
        if callee.result is types.NEVER:
            with self.braces("if true"):
                self.give_up()
            return "false"
        callee = self.shader.stand_in(callee)
        name, passed, lent = self.shader.name_of(callee), [], []
        for argument in arguments:
            if isinstance(argument.type, types.Reference):
                original = self.place(ir.Deref(argument.type.target, argument))
                copy = self.new_variable(argument.type)
                self.emit(f"{copy} = {original};")
                lent.append(f"{original} = {copy};")
                passed.append(f"&{copy}")
            else:
                passed.append(self.value(argument))
        result = self.let(f"{name}({', '.join(passed)})")
        for line in lent:
            self.emit(line)
        return result
