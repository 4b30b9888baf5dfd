"""Code that makes a player's values fit: finite numbers, real enum members, and bounds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.operations import construction
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.generated.defaults import field_constant
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import INT, Class, Type
from tidemill.compiler.syntax.source import Span


class Bound(NamedTuple):
    beyond: Op  # How a value that is out of bounds compares with the limit.
    limit: ir.Expr
    span: Span

    def part(self, index: int) -> "Bound":
        """A number bounds every lane, and a vector bounds lane by lane."""
        has_lanes = index < len(self.limit.type.parts)
        return self._replace(limit=ir.field_of(self.limit, index)) if has_lanes else self


def repair(body: Builder, place: ir.Expr) -> None:
    """Emit the repair of a whole input or command."""
    _Repair(body, _assign).fresh(place, [])


def is_games_own(kind: Type) -> bool:
    """Say whether a type is a class that the game declares, and extends none of the engine's."""
    return isinstance(kind, Class) and not any(each.decl.home.trusted for each in kind.lineage())


def is_sequence(kind: Type) -> bool:
    """Say whether a type is a list, a `tuple[T, ...]` or one of their kin."""
    return isinstance(kind, Class) and kind.lineage()[-1].hook == "Items"


def is_table(kind: Type) -> bool:
    """Say whether a type is a dict, a set or one of their kin."""
    return isinstance(kind, Class) and kind.lineage()[-1].hook == "hash_table"


def each_item(body: Builder, count: ir.Expr, visit: Callable[[ir.Expr], None]) -> None:
    index = ir.Local(INT, "index")
    build.count_up(body, index, ir.integer(0), count, lambda: visit(index))


def _assign(body: Builder, place: ir.Expr, value: ir.Expr) -> ir.Stmt:
    return ir.Assign(place, value)


def _refuse(body: Builder, place: ir.Expr, value: ir.Expr) -> ir.Stmt:
    return ir.Do(build.call(body, "refuse_key"))


class _Repair(NamedTuple):
    """Walks a value. Its cells were just unpacked, so writing to them needs no guard."""

    body: Builder
    mend: Callable[
        [Builder, ir.Expr, ir.Expr], ir.Stmt
    ]  # Given a bad place and what should be there.

    def fresh(self, place: ir.Expr, bounds: Sequence[Bound]) -> None:
        """Repair a value that no field gives a default."""
        self.value(place, self.body.let(_fallback(self.body, place.type)), bounds)

    def value(self, place: ir.Expr, default: ir.Expr, bounds: Sequence[Bound]) -> None:
        body, kind = self.body, place.type
        if isinstance(kind, types.Float | types.Int):
            self._number(place, default, bounds)
        elif isinstance(kind, types.Enum) and not kind.decl.traits.flag:
            steps = [self.mend(body, place, default)]
            for number in set(kind.decl.numbers.values()):
                steps = [ir.If(build.compare(Op.NE, place, ir.Const(kind, number)), steps)]
            body.emit(*steps)
        elif isinstance(kind, types.Fixed):
            item = kind.item
            each_item(
                body,
                ir.integer(kind.count),
                lambda at: self.value(
                    ir.Element(item, place, at), ir.Element(item, default, at), bounds
                ),
            )
        elif isinstance(kind, types.Union):
            for member in kind.members:
                with _only_if(body, ops.has_member(place, member)):
                    self.fresh(ops.as_member(place, member), bounds)
            if types.NONE in kind.members and self.mend is _assign:  # Unused slots must be zero.
                with _only_if(body, ops.has_member(place, types.NONE)):
                    body.emit(ir.Assign(place, ops.wrap(ir.NOTHING, kind)))
        elif isinstance(kind, Class) and (types.is_cell(kind) or is_sequence(kind)):
            is_set = ops.negate(ops.is_null(place)) if kind.by_address else ir.TRUE
            with _only_if(body, is_set):
                self._contents(body.let(place), kind, bounds)
        elif not types.is_address(kind) and not kind.hook == "str":
            for index in range(len(kind.parts)):
                inner = [bound.part(index) for bound in bounds]
                if isinstance(kind, Class):
                    inner += _bounds_of(body, kind.fields[index])
                self.value(ir.field_of(place, index), ir.field_of(default, index), inner)

    def _contents(self, cell: ir.Expr, kind: Class, bounds: Sequence[Bound]) -> None:
        body = self.body
        if is_sequence(kind):
            self._each(build.member(cell, "items"), lambda item: self.fresh(item, bounds))
        elif is_table(kind):
            self._each(build.member(cell, "entries"), lambda entry: self._entry(entry, bounds))
        elif is_games_own(kind):
            for variant in (kind, *classes.subclasses(body.program, kind)):
                with _only_if(body, ops.is_exactly(cell, variant)):
                    for index, field in enumerate(variant.fields):
                        place = ir.field_of(ops.retype(cell, variant), index)
                        inner = [bound.part(index) for bound in bounds] + _bounds_of(body, field)
                        self.value(place, body.let(_field_fallback(body, field)), inner)

    def _each(self, array: ir.Expr, visit: Callable[[ir.Expr], None]) -> None:
        assert isinstance(array.type, Class)
        item, items = array.type.arguments[0], self.body.let(array)
        count = ir.Convert(INT, build.member(items, "used"))
        each_item(self.body, count, lambda at: visit(ir.Element(item, items, at)))

    def _entry(self, entry: ir.Expr, bounds: Sequence[Bound]) -> None:
        """A key has been hashed and cannot change, so a bad one refuses the whole command."""
        with _only_if(self.body, build.member(entry, "live")):
            value = build.member(entry, "value")
            is_set = value.type is types.NONE
            _Repair(self.body, _refuse).fresh(build.member(entry, "key"), bounds if is_set else [])
            self.fresh(value, bounds)

    def _number(self, place: ir.Expr, default: ir.Expr, bounds: Sequence[Bound]) -> None:
        body = self.body
        if isinstance(place.type, types.Float):
            difference = build.arithmetic(Op.SUB, place, place)
            is_finite = build.compare(Op.EQ, difference, ir.Const(place.type))
            body.emit(ir.If(is_finite, [], [self.mend(body, place, default)]))
        for beyond, limit, span in bounds:
            held = body.let(coercion.coerce(body, limit, place.type, span, "the bound"))
            body.emit(ir.If(build.compare(beyond, place, held), [self.mend(body, place, held)]))


@contextmanager
def _only_if(body: Builder, condition: ir.Expr) -> Iterator[None]:
    with body.collect() as steps:
        yield
    body.emit(ir.If(condition, steps))


def _fallback(body: Builder, kind: Type) -> ir.Expr:
    """Build the value whose numbers replace bad ones. Its cells are null, and are never read."""
    if isinstance(kind, types.Tuple):
        return ir.Make(kind, [_fallback(body, item) for item in kind.items])
    if isinstance(kind, types.Enum) and not kind.traits.zeroed:
        return ir.Const(kind, next(iter(kind.decl.numbers.values()), 0))
    if isinstance(kind, Class) and not kind.by_address and is_games_own(kind):
        return ir.Make(kind, [_field_fallback(body, field) for field in kind.fields])
    return ir.Const(kind)


def _field_fallback(body: Builder, field: types.Field) -> ir.Expr:
    if field.decl and field.decl.default and not types.is_address(field.type):
        return construction.default_value(body, field, field.decl.span)
    return _fallback(body, field.type)


def _bounds_of(body: Builder, field: types.Field) -> list[Bound]:
    return [
        Bound(beyond, body.let(field_constant(body, field, field.options[name])), field.decl.span)
        for name, beyond in (("minimum", Op.LT), ("maximum", Op.GT))
        if field.decl and field.options.get(name) is not None
    ]
