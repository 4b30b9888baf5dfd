"""Running a constant expression's typed program, to the bits that compiled code would give."""

from typing import Any

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.values import constants
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.folding import constant_of, fold as fold_operation
from tidemill.compiler.syntax.diagnostics import Refusal


class _Unknown(Exception):
    """The value depends on something that only the running game can work out."""


def fold(body: TideState, value: ir.Expr, only_maths: bool = False) -> ir.Expr | None:
    """Work a value out. `only_maths` is for one that was not checked as a constant."""
    try:
        return _Folder(body, only_maths).value(value)
    except _Unknown:
        return None


class _Folder:
    def __init__(self, body: TideState, only_maths: bool) -> None:
        self.body = body
        self.only_maths = only_maths
        self.locals: dict[ir.Expr, ir.Expr] = {}

    def value(self, node: ir.Expr) -> ir.Expr:
        match node:
            case ir.Const(value=None) if node.type.parts and not isinstance(node.type, types.Union):
                return ir.Make(node.type, [self.value(ir.Const(part)) for part in node.type.parts])
            case ir.Const(type=types.Int() | types.Float() | types.Enum() | types.BOOL):
                return constant_of(node.type, 0 if node.value is None else node.value)
            case _ if node in self.body.program.texts or isinstance(node, ir.Const):
                return node
            case ir.Data():
                return node
            case ir.Element(owner=ir.Data(items=[_, *_] as elements)):
                return self.element(elements, node.index)
            case ir.Element() if isinstance(owner := self.value(node.owner), ir.Make):
                return self.element(owner.parts, node.index)
            case ir.Make():
                return ir.Make(node.type, [self.value(part) for part in node.parts])
            case ir.Local() if node in self.locals:
                return self.locals[node]
            case ir.Field() if isinstance(owner := self.value(node.owner), ir.Make):
                return owner.parts[node.index]
            case ir.Convert() | ir.Prim():
                if result := fold_operation(node, map(self.live, ir.children(node))):
                    return result
            case ir.Choose():
                return self.value(node.chosen if self.live(node.condition) else node.other)
            case ir.Then():
                self.run(node.steps)
                return self.value(node.value)
            case ir.Call(callee=ir.Function(decl=decl)) if decl and decl.traits.live:
                if decl.traits.constant or not self.only_maths:
                    return self.call(decl.traits.live, node)
        raise _Unknown

    def element(self, elements: Any, index: ir.Expr) -> ir.Expr:
        return self.value(elements[self.live(index)])

    def run(self, steps: Any) -> bool:
        """Run statements, and say whether they ran to their end."""
        for step in steps:
            match step:
                case ir.Assign(place=ir.Local(name=name)) if not (name and self.only_maths):
                    self.locals[step.place] = self.value(step.value)
                case ir.If():
                    if not self.run(step.body if self.live(step.condition) else step.otherwise):
                        return False
                case ir.Block():
                    self.run(step.body)
                case ir.Leave():
                    return False
                case _:
                    raise _Unknown
        return True

    def live(self, node: Any) -> Any:
        value = self.value(node)
        if isinstance(value, ir.Const) and value.value is not None:
            return value.value
        if isinstance(value, ir.Make) and isinstance(value.type, types.Class):
            if kinds.is_vector(value.type):
                return value.type.decl.traits.live(*map(self.live, value.parts))
        raise _Unknown

    def call(self, function: Any, node: ir.Call) -> ir.Expr:
        """Run an engine function in CPython, where its mathematics gives the same 32-bit floats."""
        if any(types.FLOAT in (each.type, *each.type.parts) for each in node.arguments):
            raise _Unknown
        arguments = [self.live(each) for each in node.arguments]
        try:
            return self.value(
                constants.exactly(self.body, function(*arguments), node.type, self.body.span)
            )
        except (ArithmeticError, ValueError, TypeError, RuntimeError, AttributeError, Refusal):
            raise _Unknown from None
