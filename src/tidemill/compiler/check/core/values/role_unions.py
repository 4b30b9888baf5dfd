"""Components and events whose class is chosen at run time, as in `spawn(A() if c else B())`.

A world's actions are compiled for exact classes, so such a call becomes one call for each.
"""

from collections.abc import Callable, Iterator, Sequence
from math import prod

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.values import unions
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span

MOST_COMBINATIONS = 64
Call = Callable[[list[ir.Expr]], ir.Expr]


def distribute(body: Builder, values: list[ir.Expr], call: Call, span: Span) -> ir.Expr:
    """Evaluate some arguments once and in order, and make the call that suits their classes."""
    count = prod(len(each.members) for each in _choices([value.type for value in values]))
    if count == 1:
        return call(values)
    if count > MOST_COMBINATIONS:
        message = f"these may be {count} combinations of classes, and a call has up to "
        fix = "give the entity some of them, and `add` the others in calls of their own"
        raise Refusal(span, f"{message}{MOST_COMBINATIONS}", fix)
    steps: list[ir.Stmt] = []
    held = [body.let(value, steps) for value in values]
    return ir.then(steps, _with_exact(body, held, call))


def _with_exact(body: Builder, values: list[ir.Expr], call: Call) -> ir.Expr:
    index = next((at for at, each in enumerate(values) if any(_choices([each.type]))), None)
    if index is None:
        return call(values)
    before, value, after = values[:index], values[index], values[index + 1 :]

    def go_on(exact: ir.Expr) -> ir.Expr:
        return _with_exact(body, [*before, exact, *after], call)

    def rebuilt(items: list[ir.Expr]) -> ir.Expr:
        return go_on(ir.Make(types.tuple_of(item.type for item in items), items))

    if isinstance(value.type, types.Union):
        return unions.distribute(body, value, go_on)
    items = [ops.part_of(value, at) for at in range(len(value.type.parts))]
    return _with_exact(body, items, rebuilt)


def _choices(kinds: Sequence[Type]) -> Iterator[types.Union]:
    """Find the unions of classes that have roles, also within the tuple of a `*` parameter."""
    for kind in kinds:
        if isinstance(kind, types.Tuple):
            yield from _choices(kind.items)
        elif isinstance(kind, types.Union) and all(map(_has_role, kind.members)):
            yield kind


def _has_role(kind: Type) -> bool:
    if isinstance(kind, types.Static) and isinstance(kind.meaning, Type):
        kind = kind.meaning  # `remove` takes the classes themselves.
    return bool(types.unreferenced(kind).traits.role)
