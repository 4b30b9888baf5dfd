"""Closures, and calling them.

Each has a type of its own, so a function that takes one is compiled for it and can inline it.
"""

from dataclasses import dataclass, replace

from tidemill.compiler.check.core.model import checker, made_classes
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.core.operations import binding, calls, functions
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Span


@dataclass(frozen=True, eq=False)
class Nested:
    node: tree.Function
    setting: Setting
    carried: tuple[tuple[str, bool], ...]  # Each name, and whether it is an address or a box.
    label: str = ""  # What saves know it by.
    siblings: tuple[tree.Function, ...] = ()  # Functions that call one another share what it has.


@dataclass(frozen=True)
class BoundMethod:
    name: str


def bound_method(body: Checker, receiver: ir.Expr, name: str) -> ir.Expr:
    kind = body.program.memo(
        (BoundMethod(name), receiver.type),
        lambda: types.Closure(BoundMethod(name), f"method {name}", (receiver.type,)),
    )
    return ir.Make(kind, [receiver])


def carrying(body: Checker, meaning: Nested, values: list[ir.Expr], key: object = None) -> ir.Expr:
    """Make a closure from the values that it carries."""
    carried = tuple(value.type for value in values)
    symbol = f"{body.function.decl.symbol if body.function.decl else 'nested'}.{meaning.node.name}"
    kind = body.program.memo(
        (meaning.node, key or body.function, meaning.carried, carried),
        lambda: types.Closure(meaning, body.program.unique(symbol), carried),
    )
    return ir.Make(kind, values)


def label_of(function: ir.Function) -> str:
    """Name a function as saves know it."""
    if function.decl:
        return made_classes.label_of(function.decl)
    first = function.parameters[0].type if function.parameters else None
    nested = first.meaning if isinstance(first, types.Closure) else None
    return nested.label if isinstance(nested, Nested) else ""


def default_name(parameter: str) -> str:
    return f"<default of {parameter}>"


def call(
    body: Checker, closure: ir.Expr, arguments: checker.Arguments, span: Span, want: Type | None
) -> ir.Expr:
    kind = closure.type
    assert isinstance(kind, types.Closure)
    nested, program = kind.meaning, body.program
    assert isinstance(nested, Nested)
    slots = functions.slots_of(nested.setting, nested.node, 0)
    steps: list[ir.Stmt] = []
    for index, (name, _) in enumerate(nested.carried):
        if name.startswith("<default"):
            closure = body.let(closure, steps)
            default = binding.always(ir.field_of(closure, index))
            slots = [
                replace(s, default=default) if default_name(s.name) == name else s for s in slots
            ]
    bound = binding.bind(body, nested.node.name, slots, arguments, span)
    values = [closure, *bound.values]
    kinds = [value.type for value in values]
    setting = functions.aimed(nested.setting, nested.node, want).binding(bound.bindings)
    key = (setting.aim, *kinds)
    if key not in program.instances:
        symbol = f"{kind.symbol}({', '.join(each.symbol for each in kinds[1:])})"
        program.instances[key] = function = functions.declare(
            setting, nested.node, symbol, kinds, span
        )
        functions.defer(setting, function, nested.node, 1, lambda inner: unpack(inner, nested))
    function = functions.ready(program, program.instances[key], span)
    return ir.then(steps + bound.steps, calls.apply(body, function, nested.node, values, span))


def unpack(body: Checker, nested: Nested) -> None:
    """Name what a closure carries, and the closure itself, inside its own body."""
    closure = body.function.parameters[0]
    body.carry(nested.node.name, closure)
    parts: list[ir.Expr] = [ir.field_of(closure, index) for index in range(len(nested.carried))]
    for sibling in (each for each in nested.siblings if each is not nested.node):
        meaning = replace(nested, node=sibling, label=f"{nested.label}.{sibling.name}")
        body.carry(sibling.name, carrying(body, meaning, parts, id(nested.siblings)))
    for value, (name, shared) in zip(parts, nested.carried):
        if shared and isinstance(value.type, types.Pointer):
            value = ir.Deref(value.type.target, value)
        elif shared:
            box, value = value, ir.Local(ir.field_of(value, 0).type, name)
            body.boxes[value] = box
        body.carry(name, value).shared = shared
