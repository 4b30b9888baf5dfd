"""Fitting a call's arguments to a function's parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from tidemill.compiler.check.core.model import containers, inference, kinds, open_types, row_uses
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.open_types import is_callable, is_open, mentions, passed
from tidemill.compiler.check.core.model.slots import Slot as Slot
from tidemill.compiler.check.core.operations import keywords
from tidemill.compiler.check.core.values import coercion, generics, optionals, references
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import TypeVariable

PRESUMING_COST = 100  # So that an overload that takes `None` is preferred.


@dataclass
class Bound:
    """The arguments in parameter order, with the steps that evaluate them in written order."""

    values: list[ir.Expr]
    bindings: dict[TypeVariable, Type]
    cost: int = 0  # Of the conversions, for choosing among overloads.
    steps: list[ir.Stmt] = field(default_factory=list)


def always(value: ir.Expr) -> Callable[[Type | None, Span], ir.Expr]:
    """Wrap a value that is already checked as a slot's default."""
    return lambda kind, span: value


def place(
    body: Checker, name: str, slots: Sequence[Slot], arguments: Sequence[tree.Argument], span: Span
) -> dict[int, tree.Expr]:
    """Give each argument its slot's index, in written order."""
    plain = [index for index, slot in enumerate(slots) if slot.kind == "plain"]
    positional = [argument.value for argument in arguments if argument.name is None]
    placed = dict(zip(plain, positional))
    if len(slots) == len(plain) == len(positional) == len(arguments):
        return placed
    rest = next((index for index, slot in enumerate(slots) if slot.kind == "rest"), None)
    if rest is not None:
        whole = (each.value for each in arguments if each.name == "*")
        placed[rest] = next(whole, tree.Tuple(span, positional[len(plain) :]))
        arguments = [each for each in arguments if each.name != "*"]
    elif len(positional) > len(plain):
        message = f"`{name}` takes {len(plain)} arguments by position, not {len(positional)}"
        fix = f"it takes {', '.join(f'`{slot.name}`' for slot in slots) or 'none'}"
        raise Refusal(positional[len(plain)].span, message, fix)
    names = {s.name: index for index, s in enumerate(slots) if s.kind in ("plain", "keyword")}
    if slots and slots[-1].kind == "keywords":
        extra = [each for each in arguments if each.name and each.name not in names]
        arguments = [each for each in arguments if each not in extra]
        placed[len(slots) - 1] = keywords.gathered(body, extra, slots[-1].type, span)
    for argument in arguments:
        if argument.name is None:
            continue
        spelt = (argument.name, *body.language.spellings(argument.name))
        index = next((names[each] for each in spelt if each in names), None)
        if index is None:
            fix = did_you_mean(argument.name, names, f"it takes {', '.join(names) or 'none'}")
            raise Refusal(argument.value.span, f"`{name}` has no parameter `{argument.name}`", fix)
        if index in placed:
            fix = "give it by position or by name, not both"
            raise Refusal(argument.value.span, f"`{name}` is given `{argument.name}` twice", fix)
        placed[index] = argument.value
    for index, slot in enumerate(slots):
        if index not in placed and slot.default is None:
            needed = [f"`{each}`" for each, at in names.items() if slots[at].default is None]
            fix = f"give it {', '.join(needed[:-1])} and {needed[-1]}" if needed[1:] else "pass one"
            raise Refusal(span, f"`{name}` needs an argument for `{slot.name}`", fix)
    return placed


def bind(
    body: Checker,
    name: str,
    slots: Sequence[Slot],
    arguments: Sequence[tree.Argument],
    span: Span,
    goal: tuple[Type, Type | None] | None = None,
) -> Bound:
    """Check the arguments. `goal` is the result's annotation and the type that is wanted of it."""
    if arguments and any(argument.name == "**" for argument in arguments):
        steps, arguments = keywords.looked_up(body, name, slots, [*arguments], span)
    else:
        steps = []
    placed = place(body, name, slots, arguments, span)
    if slots and slots[-1].kind == "keywords":
        slots = [*slots[:-1], replace(slots[-1], type=types.ANY)]
    solver = generics.Solver(body, span)
    values: dict[int, ir.Expr] = {}
    presumed: list[int] = []  # The arguments that fit only if they are not `None`.

    def check(index: int) -> None:
        wanted = passed(containers.exact_container(body.program, solver.apply(slots[index].type)))
        values[index] = body.expression(placed[index], wanted)

    def learn(index: int) -> None:
        if is_open(pattern := slots[index].type):
            if coercion.is_literal(values[index]):
                [values[index]] = coercion.adapted([values[index]], [solver.apply(pattern)])
            given = coercion.natural(body, values[index]).type
            if solver.match(pattern, given):
                return
            where, says = placed[index].span, f"'{slots[index].name}' of '{name}' cannot be None"
            values[index] = optionals.present(body, values[index], says, where)
            presumed.append(index)
            if not solver.match(pattern, coercion.natural(body, values[index]).type):
                what = f"`{slots[index].name}` of `{name}`"
                raise coercion.mismatch(body, given, pattern, where, what)

    postponed = []
    for index in placed:
        try:
            check(index)
        except (inference.Undetermined, inference.Waiting):
            postponed.append(index)
    # A function's result depends on the other arguments, and a literal's precision does too.
    for index in sorted(
        [index for index in values if is_open(slots[index].type)],
        key=lambda i: (slots[i].type.fact(_has_callable), coercion.is_literal(values[i])),
    ):
        learn(index)
    if goal:
        _aim(solver, *goal)
    for index in postponed:
        check(index)
        learn(index)
    for index, slot in enumerate(slots):
        if index not in placed and slot.default:
            values[index] = slot.default(solver.apply(slot.type), span)
            if isinstance(solver.apply(slot.type), types.Variable):
                solver.match(slot.type, values[index].type)
    bound = Bound([], solver.bindings, PRESUMING_COST * len(presumed), steps)
    order = [*placed, *(index for index in values if index not in placed)]
    is_in_order = list(placed) == sorted(placed)
    for index in order:
        where = placed[index].span if index in placed else span
        what = f"`{slots[index].name}` of `{name}`"
        value = _fit(
            body, values[index], slots[index], solver.apply(slots[index].type), where, what
        )
        bound.cost += _cost(values[index], slots[index].type, value.type) if index in placed else 1
        is_early = not is_in_order and index in placed
        values[index] = body.let(value, bound.steps) if is_early else value
    bound.values = [values[index] for index in range(len(slots))]
    return bound


def _has_callable(kind: Type) -> bool:
    return mentions(kind, is_callable)


def _aim(solver: generics.Solver, result: Type, want: Type | None) -> None:
    """Bind what the arguments left open from the type that is wanted of the result."""
    if want is None or is_open(want) or not is_open(result):
        return
    aimed = generics.Solver(solver.body, solver.span)
    if aimed.match(result, open_types.fitting(result, want) or want):
        solver.bindings.update({**aimed.bindings, **solver.bindings})
    is_optional = types.NONE in types.members_of(want)
    if isinstance(result, types.Variable) and is_optional and solver.apply(result) is types.NONE:
        solver.bindings[result.decl] = want  # `None` alone does not say what it stands in for.


def _fit(body: Checker, value: ir.Expr, slot: Slot, kind: Type, span: Span, what: str) -> ir.Expr:
    if isinstance(value.type, types.Generator) and getattr(kind, "form", "") == "Iterator":
        kind = kind if body.trusted else containers.concrete(body.program, kind)
    if is_open(kind):
        return coercion.natural(
            body, body.unnarrowed.get(value, value) if kind is types.ANY else value
        )
    if kind.hook == "dict" and not slot.stores and row_uses.is_row(value.type):
        return value  # The function is compiled for the row, whose keys keep their own types.
    if slot.stores:
        return body.stored(value, kind, span, what, slot.field)
    if isinstance(kind, types.Reference) and not types.is_record(kind.target):
        is_place = value.type is kind.target and not references.is_fresh(value)
        if value.type is not kind and not (is_place and body.lends_variables()):
            fix = "put the value in a variable of that type, and pass that"
            raise Refusal(span, f"{what} needs a variable of type `{kind}` that it can change", fix)
    return body.coerce(value, passed(kind), span, what)


def _cost(value: ir.Expr, pattern: Type, kind: Type) -> int:
    """Rank how well a value suits a parameter. A left-out argument costs 1."""
    given = value.type
    if isinstance(kind, types.Reference) and not types.is_record(kind.target):
        return -4
    if pattern is types.ANY or isinstance(pattern, types.Variable):
        return 20 if given is kind else 60
    if types.unreferenced(given) is types.unreferenced(kind):
        return 10 if isinstance(pattern, types.Open) else 0
    if given in types.members_of(kind) or kinds.is_integer(given) == kinds.is_integer(kind) == 1:
        return 15
    return 30 if ops.is_constant(value) and isinstance(given, types.Float) else 40
