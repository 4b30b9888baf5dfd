"""Ordering a mechanism's bodies so that factoring its matrix fills in few blocks.

Those with the fewest neighbours are eliminated first. A tree fills in none.
"""

from collections.abc import Iterator

from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.kit.bodies.scratch_lists import ScratchList, zeros_of

CHEAP_DEGREE = 3  # To eliminate a body with no more neighbours adds no more edges than it removes.


@mark(contiguous=True)
@record
class Vertex:
    """A body, in the graph of joints."""

    edge: int32  # The first of its list, or 0.
    length: int32  # Of that list, which keeps the edges to eliminated vertices.
    degree: int32
    rank: int32  # Its place in `Graph.order`, or 0 until it is eliminated.


@mark(contiguous=True)
@record
class Edge:
    """One direction of a joint, or of a coupling that an elimination has left."""

    to: int32
    next: int32


@mark(contiguous=True)
@record
class Graph:
    """The bodies that joints connect, by their indices in the step."""

    vertices: Ptr[Vertex]
    edges: ScratchList[Edge]
    order: ScratchList[int32]  # The eliminated bodies, after body 0.
    left: ScratchList[int32]  # The bodies of one mechanism that wait to be.
    stack: ScratchList[int32]

    def begin(self, bodies: int, joints: int) -> None:
        """Start with no edges."""
        self.vertices = zeros_of(Vertex, bodies)
        self.edges.reserve(joints * 2 + 1)
        self.edges.add()
        self.order.add()[0] = 0

    def neighbours(self, body: int) -> Iterator[int]:
        """Give each body that was ever connected to one."""
        edge = self.vertices[body].edge
        while edge:
            yield self.edges[edge].to
            edge = self.edges[edge].next

    @inline
    def _add_edge(self, body: int, to: int) -> None:
        vertex, edge = self.vertices[body], self.edges.add()[0]
        edge.to, edge.next, vertex.edge = to, vertex.edge, self.edges.count - 1
        vertex.length += 1
        vertex.degree += 1

    def connect(self, a: int, b: int) -> None:
        """Make two bodies neighbours, unless they are."""
        if self.vertices[b].length < self.vertices[a].length:
            a, b = b, a
        for other in self.neighbours(a):
            if other == b:
                return
        self._add_edge(a, b)
        self._add_edge(b, a)

    def _eliminate(self, body: int) -> None:
        """Connect a body's neighbours to each other in its place, and push them on the stack."""
        self.vertices[body].rank, first = self.order.count, self.stack.count
        self.order.add()[0] = body
        for other in self.neighbours(body):
            if not self.vertices[other].rank:
                self.vertices[other].degree -= 1
                for index in range(first, self.stack.count):
                    self.connect(other, self.stack[index])
                self.stack.add()[0] = other

    def _eliminate_up_to(self, degree: int) -> None:
        for body in self.left:
            self.stack.add()[0] = body
            while self.stack.count:
                top = self.stack[self.stack.count - 1]
                self.stack.count -= 1
                if not self.vertices[top].rank and self.vertices[top].degree <= degree:
                    self._eliminate(top)
        kept = 0
        for body in self.left:
            self.left.items[kept] = body
            kept += not self.vertices[body].rank
        self.left.count = kept

    def eliminate_left(self, largest_mesh: int) -> bool:
        """Move the bodies in `left` to `order`, unless too many remain after the cheap ones."""
        degree = 1
        while self.left.count:
            if degree > CHEAP_DEGREE and self.left.count > largest_mesh:
                return False
            self._eliminate_up_to(degree)
            degree += 1
        return True
