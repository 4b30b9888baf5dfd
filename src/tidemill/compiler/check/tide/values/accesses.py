"""Each kind of step from one place to another: a field, an element, an entry or an accessor."""

from collections.abc import Sequence

from tidemill.compiler.check.core.values import coercion, vectors
from tidemill.compiler.check.tide.model import scope, sorts
from tidemill.compiler.check.tide.model.places import Change, Place, Use
from tidemill.compiler.check.tide.values import tables, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, INT, UINT64, Type
from tidemill.compiler.syntax.source import Span

COPY_OUT = "copy the element to a `mut var`, change that and store it back"


class Step(Place):
    """A place inside another."""

    def __init__(self, owner: Place, kind: Type, span: Span) -> None:
        super().__init__(owner.body, owner.value, span, owner.slot)
        self.owner = owner
        self.type = kind
        self.steps = owner.steps
        self.read_only, self.is_direct, self.in_cell = owner.read_only, False, owner.in_cell
        self.is_inline = False

    def require_assigned(self) -> None:
        self.owner.require_assigned()

    def change(self, change: Change) -> list[ir.Stmt]:
        """Change a place that can only be read and stored whole, by way of a copy."""
        held = ir.Local(self.type)
        return [ir.Assign(held, self.load()), *change(held), *self.store(held)]


class Field(Step):
    def __init__(self, owner: Place, index: int, span: Span) -> None:
        assert isinstance(owner.type, types.Class)
        super().__init__(owner, owner.type.fields[index].type, span)
        self.index, self.field = index, owner.type.fields[index]
        self.is_direct = owner.is_direct
        self.is_inline = owner.is_inline and not owner.type.by_address
        if isinstance(owner, Cell):
            self.read_only = self.read_only or ("a grid's cell is stored whole", COPY_OUT)
        elif self.in_cell and (sorts.is_text(self.type) or sorts.is_collection(self.type)):
            self.read_only = self.read_only or ("it is inside a collection's element", COPY_OUT)

    def _of(self, value: ir.Expr) -> ir.Expr:
        is_known = isinstance(value, ir.Make) and not value.type.parts[self.index].parts
        if isinstance(value, ir.Make) and is_known:
            return value.parts[self.index]
        return ir.field_of(value, self.index)

    def peek(self, use: Use, kind: Type) -> ir.Expr:
        return self.owner.peek(lambda value: use(self._of(value)), kind)

    def change(self, change: Change) -> list[ir.Stmt]:
        return self.owner.change(lambda value: change(ir.field_of(value, self.index)))

    def require_assigned(self) -> None:
        if self.slot and not isinstance(self.owner, Step):
            scope.require_assigned(self.body, self.slot, self.span, self.index)
        else:
            self.owner.require_assigned()


class Guarded(Step):
    """An element that may not be there."""

    def locate(self, owner: ir.Expr, steps: list[ir.Stmt], adding: bool) -> tuple[ir.Expr, ir.Expr]:
        """Return whether the element is there, and its place if so."""
        raise NotImplementedError

    def peek(self, use: Use, kind: Type) -> ir.Expr:
        def guarded(owner: ir.Expr) -> ir.Expr:
            steps: list[ir.Stmt] = []
            present, place = self.locate(owner, steps, adding=False)
            found = ops.choose(present, use(place), values.zero(self.body, kind, self.span))
            return ir.then(steps, found)

        return self.owner.peek(guarded, kind)

    def change(self, change: Change) -> list[ir.Stmt]:
        def guarded(owner: ir.Expr) -> list[ir.Stmt]:
            steps: list[ir.Stmt] = []
            present, place = self.locate(owner, steps, adding=True)
            return [*steps, ir.If(present, change(place))]

        return self.owner.change(guarded)


def named_field(owner: ir.Expr, name: str) -> ir.Expr:
    """Select one of the engine's own fields."""
    assert isinstance(owner.type, types.Class)
    index = owner.type.field_index(name)
    assert index is not None
    return ir.field_of(owner, index)


def is_below(index: ir.Expr, count: ir.Expr) -> ir.Expr:
    """Test `0 <= index < count` with one comparison."""
    if isinstance(index, ir.Const) and isinstance(count, ir.Const):
        return ir.Const(BOOL, 0 <= (index.value or 0) < count.value)
    return ir.Prim(BOOL, Op.LT, [ops.convert(side, UINT64) for side in (index, count)])


class Item(Guarded):
    """An element of a list or an array."""

    def __init__(self, owner: Place, index: ir.Expr, span: Span) -> None:
        super().__init__(owner, sorts.inner_types(owner.type)[0], span)
        self.index = owner.body.let(ops.convert(index, INT), self.steps)
        self.in_cell |= not isinstance(owner.type, types.Fixed)

    def locate(self, owner: ir.Expr, steps: list[ir.Stmt], adding: bool) -> tuple[ir.Expr, ir.Expr]:
        if isinstance(owner.type, types.Fixed):
            count: ir.Expr = ir.integer(owner.type.count)
            owner = tables.indexable(self.body, owner)
        else:
            owner = self.body.let(named_field(owner, "items"), steps)
            count = named_field(owner, "used")
        return is_below(self.index, count), ir.Element(self.type, owner, self.index)


class Entry(Guarded):
    """A map's value. Changing it adds its key."""

    def __init__(self, owner: Place, key: ir.Expr, span: Span) -> None:
        super().__init__(owner, sorts.inner_types(owner.type)[1], span)
        self.key = owner.body.let(key, self.steps)
        self.in_cell = True

    def locate(self, owner: ir.Expr, steps: list[ir.Stmt], adding: bool) -> tuple[ir.Expr, ir.Expr]:
        body = self.body
        table = body.let(owner, steps)
        finder = "claim_entry" if adding else "find_entry"
        position = body.let(body.hook(finder, [table, self.key], self.span), steps)
        entries = named_field(table, "entries")
        entry = ir.Element(sorts.inner_types(entries.type)[0], entries, position)
        present = ir.TRUE if adding else ir.Prim(BOOL, Op.GE, [position, ir.integer(0)])
        return present, named_field(entry, "value")


class Accessed(Step):
    """A place that is read by a getter and written by a setter."""

    def __init__(self, owner: Place, kind: Type, span: Span, get: Use, put: Change | None) -> None:
        super().__init__(owner, kind, span)
        self._get, self._put = get, put
        if put is None:
            self.read_only = "it can only be read", "change what it is worked out from"

    def peek(self, use: Use, kind: Type) -> ir.Expr:
        steps: list[ir.Stmt] = []
        return ir.then(steps, use(self.body.let(self._get(self.owner.load()), steps)))

    def store(self, value: ir.Expr) -> list[ir.Stmt]:
        assert self._put
        return self._put(value)


class Cell(Accessed):
    """A grid's cell."""

    def __init__(self, owner: Place, at: ir.Expr, span: Span) -> None:
        body, kind = owner.body, sorts.inner_types(owner.type)[0]
        self.at = body.let(at, owner.steps)

        def get(grid: ir.Expr) -> ir.Expr:
            return body.coerce(body.method(grid, "__getitem__", [self.at], span), kind)

        def put(value: ir.Expr) -> list[ir.Stmt]:
            arguments = [self.at, value]
            return self.owner.change(
                lambda grid: [ir.Do(body.method(grid, "__setitem__", arguments, span))]
            )

        super().__init__(owner, kind, span, get, put)

    def read_by(self, value: ir.Expr) -> None:
        """Read the cell in a faster way than through its grid."""
        self._get = lambda _: self.body.coerce(value, self.type)


def swizzle(owner: Place, name: str, indexes: Sequence[int], span: Span) -> Place:
    body = owner.body

    def get(vector: ir.Expr) -> ir.Expr:
        found = vectors.swizzle(body, vector, name)
        assert found
        return found

    def put(value: ir.Expr) -> list[ir.Stmt]:
        steps: list[ir.Stmt] = []
        for index, lane in zip(indexes, coercion.items_of(body, value, steps)):
            steps += Field(owner, index, span).store(lane)
        return steps

    kind = vectors.vector_of(body, owner.type.parts[0], len(indexes))
    place = Accessed(owner, kind, span, get, put)
    place.read_only = Field(owner, 0, span).read_only
    if len(set(indexes)) < len(indexes):
        place.read_only = "it names a component twice", "name each once"
    return place
