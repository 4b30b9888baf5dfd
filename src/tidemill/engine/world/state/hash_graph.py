"""A counted copy of the graph of a match's cells, and a running sum over its nodes.

A node has a `content`, which is a digest of its own values, and a list of edges. Each edge has a
weight, which says where it is: it comes from its index and from the `base` of the node that has it.
A node's `key` is the sum of the weights that lead to it, and the total is the sum, over all nodes,
of a mix of key and content. Changing a value thus changes one term, and no address enters any.

The base of a node with one referrer is its key, so along a path from the top of such nodes, which
is called rooted, each has a key of its own. A shared node may be on a cycle, so its base cannot
depend on all its referrers. It is its `name`, the sum of its rooted edges, or its content if it has
none. With many it is a constant, so that gaining one more does not change all that it owns.

The total is a function of the graph that the top reaches, whatever edits led there. That needs
garbage to leave at once: nodes are counted, and cycles are found by trial deletion.

Nodes are named by their offsets in paged memory, which moves when it grows. So a `Node` may not be
held across the making of a node or an edge.
"""

from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer, too_large
from tidemill.engine.core.primitives.instructions import leading_zeros
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import int32, uint8, uint32, uint64
from tidemill.engine.core.primitives.raw import Bytes, Fixed, Ptr, copy_bytes, size_of, zeroed
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.digest import combine
from tidemill.engine.world.state.paged_memory import PagedMemory

UNIT = 8  # The bytes that a block's number counts in. No block has the number 0.
NODE_CLASS = 3  # A block of class N has 2 ** N units.
TOP = 8
MOST_NAMES = 8
LARGEST = 1 << 34


@record
class Node:
    content: uint64
    key: uint64
    name: uint64
    base: uint64  # What its edges are now weighted by.
    referrers: int32  # 0 once it is freed.
    rooted_referrers: int32
    edges: uint32  # A block of node numbers, or of 0 where a place holds none.
    edge_count: int32
    length: int32  # An array's, when it was last read.
    edge_class: uint8
    is_rooted: bool  # Its edges now count as rooted.
    is_queued: bool
    cell: Bytes  # Null for the top, a column or a part of an array.


@record
class Edge:
    """One that has been removed, but is still counted."""

    target: int
    weight: uint64
    is_rooted: bool


@record
class GraphState:
    """All that a graph remembers between updates, besides its memory."""

    total: uint64
    node_count: int  # 0 while there is no graph.
    end: int  # The first unit that no block has had.
    free_blocks: Fixed[uint32, Literal[32]]  # A list for each class.


@record
class HashGraph:
    """Edit it with `set_content` and the edge methods, and then call `finish`."""

    memory: PagedMemory
    state: GraphState
    queue: Buffer[int]  # Nodes whose base may be out of date.
    removed: Buffer[Edge]
    suspects: Buffer[int]  # Nodes that lost a referrer, and may now be held only by a cycle.
    freed: Buffer[int]  # Since the caller last emptied it. Their `cell` can still be read.
    inner: AddressMap

    def open(self) -> None:
        """Make the top node of an empty graph."""
        self.state.end = TOP
        self._add_referrer(self.new_node(Bytes()), uint64(1), True, 1)

    @inline
    def node(self, number: int) -> Node:
        return (self.memory.start + number * UNIT).cast(Node)[0]

    @inline
    def changed(self, number: int) -> Node:
        """Return a node for writing."""
        self.memory.stamp(number * UNIT, size_of(Node))
        return self.node(number)

    @inline
    def edge(self, number: int, index: int) -> int:
        """Return where one of a node's edges leads, or 0."""
        node = self.node(number)
        return self._words(node.edges)[index] if index < node.edge_count else 0

    def new_node(self, cell: Bytes) -> int:
        """Return a node with no content and no edges, which must at once be given a referrer."""
        number = self._take_block(NODE_CLASS)
        self.changed(number)
        (self.memory.start + number * UNIT).cast(Node)[0] = zeroed(Node)
        self.node(number).cell = cell
        self.state.node_count += 1
        return number

    def set_content(self, number: int, content: uint64) -> None:
        if self.node(number).content != content:
            node = self.changed(number)
            self.state.total += combine(node.key, content) - combine(node.key, node.content)
            node.content = content
            self._review(number)

    def set_edge(self, number: int, index: int, target: int) -> None:
        """Replace an edge, or add one just after the last."""
        before = self.edge(number, index)
        if index == self.node(number).edge_count:
            self._add_edge(number)
        elif before == target:
            return
        node = self.node(number)
        self._words(node.edges)[index] = target
        self.memory.stamp(node.edges * UNIT + index * size_of(uint32), size_of(uint32))
        self._remove(node, index, before)
        if target:
            self._add_referrer(target, combine(node.base, uint64(index)), node.is_rooted, 1)

    def cut_edges(self, number: int, count: int) -> None:
        """Remove all but the first `count` edges."""
        if count < self.node(number).edge_count:
            node = self.changed(number)
            for index in range(count, node.edge_count):
                self._remove(node, index, self.edge(number, index))
            node.edge_count = count

    def finish(self, work: int) -> bool:
        """Make the total right. If that takes over `work` steps, say no: it must then be released.

        Bases are settled before anything is removed too, as every node is then still reached. So
        no rooted edge is on a cycle, and one that outlasts the removals shows its target is alive.
        """
        if not self._settle(work):
            return False
        self._apply_removals()
        if len(self.suspects) > 0:
            self._cut_cycles()
            self._apply_removals()
            self.suspects.clear()
        return self._settle(work)

    def release(self) -> None:
        """Leave no graph."""
        self.memory.release()
        self.state = zeroed(GraphState)
        self.queue.release()
        self.removed.release()
        self.suspects.release()
        self.freed.release()
        self.inner.release()

    @inline
    def _words(self, block: int) -> Ptr[uint32]:
        return (self.memory.start + block * UNIT).cast(uint32)

    def _take_block(self, size_class: int) -> int:
        state = self.state
        if block := state.free_blocks[size_class]:
            state.free_blocks[size_class] = self._words(block)[0]
            return block
        end = state.end + (1 << (size_class & 63))
        if end * UNIT > self.memory.size:
            if end * UNIT > LARGEST:
                too_large()
            self.memory.grow(2 * end * UNIT)
        block, state.end = state.end, end
        return block

    def _give_block(self, block: int, size_class: int) -> None:
        self._words(block)[0] = self.state.free_blocks[size_class]
        self.memory.stamp(block * UNIT, size_of(uint32))
        self.state.free_blocks[size_class] = block

    def _add_edge(self, number: int) -> None:
        count, old = self.node(number).edge_count, self.node(number).edges
        size = count * size_of(uint32)
        if not old or size == UNIT << (self.node(number).edge_class & 63):
            size_class = 64 - leading_zeros(size // UNIT)
            block = self._take_block(size_class)
            copy_bytes(self._words(block), self._words(old), size)
            self.memory.stamp(block * UNIT, size)
            if old:
                self._give_block(old, self.node(number).edge_class)
            self.node(number).edges, self.node(number).edge_class = block, size_class
        self.changed(number).edge_count = count + 1

    @inline
    def _remove(self, node: Node, index: int, target: int) -> None:
        if target:
            edge = self.removed.extend(1)[0]
            edge.target, edge.is_rooted = target, node.is_rooted
            edge.weight = combine(node.base, uint64(index))

    def _add_referrer(self, number: int, weight: uint64, is_rooted: bool, count: int) -> None:
        """Count an edge to a node, or with a `count` of -1 stop counting it."""
        self._count(number, weight, is_rooted, count)
        self._review(number)

    @inline
    def _count(self, number: int, weight: uint64, is_rooted: bool, count: int) -> None:
        node, amount = self.changed(number), weight * uint64(count)
        if node.referrers > 0:
            self.state.total -= combine(node.key, node.content)
        node.key += amount
        node.referrers += count
        if is_rooted:
            node.name += amount
            node.rooted_referrers += count
        if node.referrers > 0:
            self.state.total += combine(node.key, node.content)

    @inline
    def _review(self, number: int) -> None:
        node = self.node(number)
        if node.edge_count == 0:
            node.base, node.is_rooted = _base_of(node), _is_rooted(node)
        elif not node.is_queued and not _is_settled(node):
            self.queue.append(number)
            node.is_queued = True

    def _settle(self, work: int) -> bool:
        """Weigh again the edges of each node whose base has changed."""
        position = 0
        while position < len(self.queue):
            number, position = self.queue[position], position + 1
            if self.node(number).referrers == 0:
                continue
            node = self.changed(number)
            node.is_queued = False
            if _is_settled(node):
                continue
            old, was_rooted = node.base, node.is_rooted
            node.base, node.is_rooted = _base_of(node), _is_rooted(node)
            for index in range(node.edge_count):
                if target := self.edge(number, index):
                    self._count(target, combine(old, uint64(index)), was_rooted, -1)
                    weight = combine(node.base, uint64(index))
                    self._add_referrer(target, weight, node.is_rooted, 1)
            work -= 1 + node.edge_count
            if work < 0:
                return False
        self.queue.clear()
        return True

    def _apply_removals(self) -> None:
        while len(self.removed) > 0:
            edge = self.removed.pop()
            number = edge.target
            self._add_referrer(number, edge.weight, edge.is_rooted, -1)
            node = self.node(number)
            if node.referrers == 0:
                self.cut_edges(number, 0)
                self.freed.append(number)
                if node.edges:
                    self._give_block(node.edges, node.edge_class)
                self._give_block(number, NODE_CLASS)
                self.state.node_count -= 1
            elif node.rooted_referrers == 0 and node.edge_count > 0:
                self.suspects.append(number)

    def _cut_cycles(self) -> None:
        """Remove the edges of what only cycles hold, among all that the suspects lead to.

        `inner` has one more than how many edges from within that region lead to each node of it,
        and then -1 for one that is held from outside.
        """
        region, inner, count = self.suspects, self.inner, 0
        for number in region:
            node = self.node(number)
            if node.referrers > 0 and node.rooted_referrers == 0 and inner.entry(number)[0] == 0:
                inner.entry(number)[0], region[count] = 1, number
                count += 1
        region.count = count
        for number in region:
            for index in range(self.node(number).edge_count):
                target = self.edge(number, index)
                if target and self.node(target).rooted_referrers == 0:
                    if inner.entry(target)[0] == 0:
                        inner.entry(target)[0] = 1
                        region.append(target)
                    inner.entry(target)[0] += 1
        count = len(region)
        for position in range(count):
            if self.node(region[position]).referrers >= inner.entry(region[position])[0]:
                self._spare(region[position])
        position = count
        while position < len(region):
            for index in range(self.node(region[position]).edge_count):
                self._spare(self.edge(region[position], index))
            position += 1
        for position in range(count):
            if inner.entry(region[position])[0] > 0:
                self.cut_edges(region[position], 0)
        inner.clear()

    @inline
    def _spare(self, number: int) -> None:
        if number and self.inner.entry(number)[0] > 0:
            self.inner.entry(number)[0] = -1
            self.suspects.append(number)


@inline
def _base_of(node: Node) -> uint64:
    if node.referrers == 1:
        return node.key
    if node.rooted_referrers == 0:
        return combine(node.content, uint64(0))
    return combine(node.name if node.rooted_referrers <= MOST_NAMES else uint64(0), uint64(1))


@inline
def _is_rooted(node: Node) -> bool:
    return node.referrers == 1 and node.rooted_referrers == 1


@inline
def _is_settled(node: Node) -> bool:
    return node.base == _base_of(node) and node.is_rooted == _is_rooted(node)
