"""A NumPy array from a game's top level, which compiled code can index and loop over."""

from typing import Any

from tidemill.engine.core.containers import arrays
from tidemill.engine.core.containers.arrays import untyped
from tidemill.engine.core.containers.indexing import checked_index
from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.containers.sequences import T
from tidemill.engine.core.containers.slices import Slice
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.reflect import Container, Kind, kind_of, refuse, same_type


@mark(name="ndarray", container=Container.LIST, lazy_subclass=True)
class NumberTable(List[T]):
    """Rows are tables too. What NumPy would do item by item, and a list otherwise, is refused."""

    @inline
    def __getitem__(self, index: Any) -> Any:
        if same_type(index, Slice):
            return self._around(arrays.sliced(untyped(self.items), index))
        if kind_of(index) != Kind.TUPLE:
            return self.items[checked_index(index, len(self), "array")]
        if len(index) == 1:
            return self[index[0]]
        if same_type(index[0], Slice):
            refuse("only the last index of an array can be a slice\n", "use a comprehension")
        row: Any = self[index[0]]
        return row[index[1:]]

    def __contains__(self, item: Any) -> bool:
        rows: Any = self
        if kind_of(rows[0]) == Kind.CELL:
            return any(item in row for row in rows)
        return super().__contains__(item)

    def _computed(self, other: Any) -> Any:
        refuse("an array has no arithmetic\nwork it out at the top level, or loop over its items")

    def _tested(self, other: Any = None) -> bool:
        refuse(
            "compiled code cannot compare or test a whole NumPy array\n",
            "work it out at the top level, or loop over the items",
        )

    __add__ = __iadd__ = __mul__ = __rmul__ = __imul__ = _computed
    __bool__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _tested
