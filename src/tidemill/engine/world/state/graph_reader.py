"""Reading a match's cells into a `HashGraph`.

An object is one node, however many places hold it. An array has one owner or never changes, and a
save does not keep which ones are shared, so it is a node for each place. A long one has an edge to
a node for each run of its items, so that a write is read again only with its neighbours. Text and
constants are part of the content of what holds them.

Invariant: each node's cell was alive at the last collection, and so has not been freed.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.scratch import WHOLE
from tidemill.engine.core.primitives.instructions import greatest, least, quotient
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import uint32, uint64
from tidemill.engine.core.primitives.raw import Bytes, Ptr, address_of, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.encoding import Encoder
from tidemill.engine.serialisation.type_queries import Info, Packing, as_array, info_of, packing_of
from tidemill.engine.world.state.hash_graph import GraphState, HashGraph
from tidemill.engine.world.state.heap import Heap
from tidemill.engine.world.state.paged_memory import PagedMemory, SavedMemory

SMALLEST_CELL = 16
# How long a run is. Only plain items have the same size on every machine.
PLAIN_RUN_SIZE = 1 << 10
ITEMS_IN_A_RUN = 64


@record
class SavedGraph:
    """A snapshot's part of a `GraphReader`. All zeros is no graph."""

    state: GraphState
    nodes: SavedMemory
    numbers: SavedMemory

    def release(self) -> None:
        self.state.node_count = 0
        self.nodes.release()
        self.numbers.release()


@record
class GraphReader:
    """A graph, and the way from a heap's cells to its nodes. Its owner calls `release`."""

    heap: Heap
    graph: HashGraph
    numbers: PagedMemory  # For each place in the heap where a cell could start, its node or 0.
    unread: Buffer[int]  # New nodes.
    encoder: Encoder
    constants: AddressMap  # The digests of those in object files.
    work: int  # How many nodes and edges have been read since the total was last asked for.

    def begin(self, heap: Heap) -> None:
        """Get ready to read. `finish` follows."""
        self.heap = heap
        self.encoder.constants, self.encoder.is_shallow = address_of(self.constants), True
        self.encoder.named.clear()
        size = heap.extent() // SMALLEST_CELL * size_of(uint32)
        if size > self.numbers.size:
            self.numbers.grow(size)

    def read_written(self, cell: Bytes, item: int) -> None:
        """Read a cell of the heap again, or one item of an array, if it has a node."""
        if number := self._number_at(self.heap.offset_of(cell))[0]:
            self._read(number, item)

    def part_of(self, number: int, index: int) -> int:
        """Return the node for a part that has no cell, which is made if it comes next."""
        if index == self.graph.node(number).edge_count:
            self.graph.set_edge(number, index, self.graph.new_node(Bytes()))
        return self.graph.edge(number, index)

    def take_encoded(self, number: int) -> None:
        """Give a node the content and the edges of what has been put in the encoder."""
        graph, found = self.graph, self.encoder.waiting
        graph.set_content(number, self.encoder.take_digest(0))
        graph.cut_edges(number, len(found))
        for index in range(len(found)):
            cell, target = found[index].cell, graph.edge(number, index)
            if not cell:
                target = 0
            elif not target or graph.node(target).cell != cell:
                target = self._node_for(cell)
            graph.set_edge(number, index, target)
        self.work += 1 + len(found)
        found.clear()

    def finish(self, work: int) -> bool:
        """Read all that is new, and do as `HashGraph.finish` does."""
        for number in self.unread:
            self._read(number, WHOLE)
        self.unread.clear()
        if not self.graph.finish(work):
            return False
        for number in self.graph.freed:
            offset = self.heap.offset_of(self.graph.node(number).cell)
            if offset >= 0 and self._number_at(offset)[0] == number:
                self._set_number(offset, 0)
        self.graph.freed.clear()
        return True

    def save(self, saved: SavedGraph) -> None:
        """Fill in an empty copy."""
        if self.graph.state.node_count > 0:
            self.graph.memory.save(saved.nodes)
            self.numbers.save(saved.numbers)
            saved.state = self.graph.state

    def restore(self, saved: SavedGraph) -> None:
        """Go back to a copy of this graph, as its heap goes back with no cell moved."""
        if saved.state.node_count == 0:
            self.forget()
            return
        self.graph.state.node_count = 0  # In case there is no memory to finish.
        self.graph.memory.restore(saved.nodes, True)
        self.numbers.restore(saved.numbers, True)
        self.graph.state = saved.state

    def forget(self) -> None:
        """Leave no graph. It may be halfway through an update."""
        self.graph.release()
        self.numbers.release()
        self.unread.release()
        self.encoder.release()
        self.work = 0

    def release(self) -> None:
        self.forget()
        self.constants.release()

    @inline
    def _number_at(self, offset: int) -> Ptr[uint32]:
        return self.numbers.start.cast(uint32) + offset // SMALLEST_CELL

    @inline
    def _set_number(self, offset: int, number: int) -> None:
        self._number_at(offset)[0] = number
        self.numbers.stamp(offset // SMALLEST_CELL * size_of(uint32), size_of(uint32))

    def _node_for(self, cell: Bytes) -> int:
        offset = self.heap.offset_of(cell)  # Only a constant array is outside the heap.
        if info_of(cell)[0].kind != Kind.ARRAY and self._number_at(offset)[0]:
            return self._number_at(offset)[0]
        number = self.graph.new_node(cell)
        self.unread.append(number)
        if offset >= 0:
            self._set_number(offset, number)
        return number

    def _read(self, number: int, item: int) -> None:
        cell = self.graph.node(number).cell
        if info_of(cell)[0].kind == Kind.ARRAY:
            self._read_array(number, cell, item)
        else:
            self.encoder.put_parts(info_of(cell), cell)
            self.take_encoded(number)

    def _read_array(self, number: int, array: Bytes, item: int) -> None:
        graph, length = self.graph, as_array(array).used
        before, each = graph.node(number).length, _run_length(info_of(array)[0].item)
        if length != before:
            graph.changed(number).length = length
        if length <= each:
            self._read_run(number, array, 0, length)
            return
        runs = quotient(length + each - 1, each)
        graph.set_content(number, uint64(length))
        graph.cut_edges(number, runs if before > each else 0)
        first_stale = runs if length == before else quotient(least(length, before), each)
        if item == WHOLE or before <= each:
            first_stale = 0
        if 0 <= item < least(first_stale * each, length):
            self._read_part(number, array, quotient(item, each), each)
        for run in range(first_stale, runs):
            self._read_part(number, array, run, each)

    @inline
    def _read_part(self, number: int, array: Bytes, run: int, each: int) -> None:
        count = least(as_array(array).used - run * each, each)
        self._read_run(self.part_of(number, run), array, run * each, count)

    def _read_run(self, number: int, array: Bytes, first: int, count: int) -> None:
        item = info_of(array)[0].item
        self.encoder.out.extend(size_of(uint32)).cast(uint32)[0] = count
        self.encoder.put_items(item, as_array(array).items() + first * item[0].size, count)
        self.take_encoded(number)


def _run_length(item: Info) -> int:
    if packing_of(item) == Packing.MIXED:
        return ITEMS_IN_A_RUN
    return greatest(quotient(PLAIN_RUN_SIZE, greatest(item[0].size, 1)), 1)
