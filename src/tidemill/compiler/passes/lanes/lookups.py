"""`world.get`, `has` and `exists` in lanes, as columns that are gathered before the rows run.

That needs each row's handle in advance. So it is taken to be the one that a column held when the
row began, and a row whose handle turns out to be another gives up.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Leaf
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, Type
from tidemill.compiler.passes.lanes import trees
from tidemill.compiler.passes.lanes.flat import column_of


@dataclass
class Lookup:
    """What is gathered of one component, by one column of handles. Each variable points."""

    presence: ir.Local = field(default_factory=lambda: ir.Local(types.pointer_to(BOOL)))
    leaves: dict[Leaf, ir.Local] = field(default_factory=dict)

    @property
    def columns(self) -> list[ir.Local]:
        return [self.presence, *self.leaves.values()]


class Lookups:
    """`leaves_read` lists what the system may read of a class on other entities."""

    def __init__(self, row: ir.Local, leaves_read: Callable[[Type], Sequence[Leaf]]) -> None:
        self._row = row
        self._leaves_read = leaves_read
        # By the column of handles and the class, which is `None` for `exists`. A column that is
        # itself gathered comes after its own lookup.
        self.found: dict[tuple[ir.Expr, Type | None], Lookup] = {}
        self.is_gathered = ir.Local(BOOL, "is_gathered")  # If not, a row that looks up gives up.
        self.is_certain = False  # Every row that has a handle looks it up.

    @property
    def columns(self) -> list[ir.Local]:
        return [column for each in self.found.values() for column in each.columns]

    @property
    def always_read(self) -> dict[Type, list[Leaf]]:
        """Give the leaves that are gathered of each class, if that is done for every row."""
        found = self.found.items() if self.is_certain else ()
        return {kind: list(each.leaves) for (_, kind), each in found if kind and each.leaves}

    def note_conditions(self, handles: ir.Deref, sources: set[ir.Expr]) -> None:
        """Take the columns that decide whether a row reaches a lookup."""
        harmless = {column_of(handles), *(each.presence for each in self.found.values())}
        self.is_certain |= sources <= harmless

    def presence(self, handles: ir.Deref, kind: Type | None) -> ir.Expr:
        """Return the place that says whether a row's entity has a component."""
        return self._at_row(self._lookup(handles, kind).presence, BOOL)

    def component(self, handles: ir.Deref, kind: Type) -> trees.Tree:
        """Return the places of a component's leaves. Rows give up if they use any other leaf."""
        columns = self._lookup(handles, kind).leaves
        holder = [trees.mapped(trees.split(ir.Const(kind)), lambda _: trees.SHARED)]
        for leaf in self._leaves_read(kind):
            if trees.is_number(leaf.type):
                column = columns.setdefault(leaf, ir.Local(types.pointer_to(leaf.type)))
                trees.put(holder, leaf.path, self._at_row(column, leaf.type))
        return holder[0]

    def _lookup(self, handles: ir.Deref, kind: Type | None) -> Lookup:
        return self.found.setdefault((column_of(handles), kind), Lookup())

    def _at_row(self, column: ir.Local, kind: Type) -> ir.Expr:
        return ir.Deref(kind, ir.Prim(column.type, Op.OFFSET, [column, self._row]))
