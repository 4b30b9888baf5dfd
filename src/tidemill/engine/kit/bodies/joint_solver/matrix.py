"""A sparse, symmetric, positive definite matrix of 3 x 3 blocks, which is factored as L D Lᵀ.

It has 64 bits, as a joint's stiffness is added to the mass of a body that may be far lighter.
"""

from dataclasses import dataclass

from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import inline, mark, record, struct
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Ptr, zeroed
from tidemill.engine.kit.bodies.scratch_lists import ScratchList


@struct
@dataclass
class Triple:
    """A number for each way in which a body can move."""

    x: float
    y: float
    turn: float

    @inline
    def __add__(self, other: "Triple") -> "Triple":
        return Triple(self.x + other.x, self.y + other.y, self.turn + other.turn)

    @inline
    def __sub__(self, other: "Triple") -> "Triple":
        return Triple(self.x - other.x, self.y - other.y, self.turn - other.turn)

    @inline
    def __mul__(self, factor: float) -> "Triple":
        return Triple(self.x * factor, self.y * factor, self.turn * factor)

    @inline
    def scaled(self, other: "Triple") -> "Triple":
        """Multiply lane by lane."""
        return Triple(self.x * other.x, self.y * other.y, self.turn * other.turn)

    @inline
    def dot(self, other: "Triple") -> float:
        """Return the dot product."""
        return self.x * other.x + self.y * other.y + self.turn * other.turn


@mark(contiguous=True)
@record
class Block:
    """Three rows."""

    x: Triple
    y: Triple
    turn: Triple

    @inline
    def times(self, v: Triple) -> Triple:
        """Multiply a vector by it."""
        return Triple(self.x.dot(v), self.y.dot(v), self.turn.dot(v))

    @inline
    def transposed_times(self, v: Triple) -> Triple:
        """Multiply a vector by its transpose."""
        return self.x * v.x + self.y * v.y + self.turn * v.turn

    @inline
    def add_outer(self, left: Triple, right: Triple) -> None:
        """Add the outer product of two vectors."""
        self.x += right * left.x
        self.y += right * left.y
        self.turn += right * left.turn

    @inline
    def subtract_product(self, left: "Block", scale: Triple, right: "Block") -> None:
        """Subtract `left`, times a diagonal matrix, times the transpose of `right`."""
        x, y = right.times(left.x.scaled(scale)), right.times(left.y.scaled(scale))
        turn = right.times(left.turn.scaled(scale))
        self.x, self.y, self.turn = self.x - x, self.y - y, self.turn - turn


@mark(contiguous=True)
@record
class Diagonal:
    """The lower half of a block on the diagonal. Factored, it is L and the inverse of D."""

    main: Triple
    yx: float
    turn_x: float
    turn_y: float

    @inline
    def add_outer(self, left: Triple, right: Triple) -> None:
        """Add the outer product of two parallel vectors."""
        self.main += left.scaled(right)
        self.yx += left.y * right.x
        self.turn_x += left.turn * right.x
        self.turn_y += left.turn * right.y

    @inline
    def subtract_square(self, block: Block, scale: Triple) -> None:
        """Subtract a block, times a diagonal matrix, times the block's transpose."""
        x, y, turn = block.x.scaled(scale), block.y.scaled(scale), block.turn.scaled(scale)
        self.main -= Triple(x.dot(block.x), y.dot(block.y), turn.dot(block.turn))
        self.yx -= y.dot(block.x)
        self.turn_x -= turn.dot(block.x)
        self.turn_y -= turn.dot(block.y)

    @inline
    def factor(self, floor: Triple) -> None:
        """Factor it in place. Only rounding could bring a pivot below `floor`."""
        x = 1.0 / greatest(self.main.x, floor.x)
        yx, turn_x = self.yx * x, self.turn_x * x
        y = 1.0 / greatest(self.main.y - yx * self.yx, floor.y)
        rest = self.turn_y - turn_x * self.yx
        turn = 1.0 / greatest(self.main.turn - turn_x * self.turn_x - rest * rest * y, floor.turn)
        self.main, self.yx, self.turn_x, self.turn_y = Triple(x, y, turn), yx, turn_x, rest * y

    @inline
    def forward(self, v: Triple) -> Triple:
        """Multiply by the inverse of L."""
        y = v.y - self.yx * v.x
        return Triple(v.x, y, v.turn - self.turn_x * v.x - self.turn_y * y)

    @inline
    def backward(self, v: Triple) -> Triple:
        """Multiply by the inverse of Lᵀ."""
        y = v.y - self.turn_y * v.turn
        return Triple(v.x - self.turn_x * v.turn - self.yx * y, y, v.turn)


@mark(contiguous=True)
@record
class Column:
    """A body's part of the matrix, and of the vector that is solved for."""

    diagonal: Diagonal
    mass: Triple  # What the diagonal starts from. An infinite lane has a solution of 0.
    vector: Triple
    first: int32  # Its blocks below the diagonal, with those that factoring fills in.
    end: int32


@mark(contiguous=True)
@record
class Matrix:
    """Independent systems, each a run of columns.

    Column 0 and block 0 are in none. They take what is added for a body that cannot move.
    """

    columns: ScratchList[Column]
    rows: ScratchList[int32]  # Of each block. They rise within a column.
    blocks: Ptr[Block]

    @inline
    def block_between(self, first: int, second: int) -> int:
        """Return the index of the block that couples two columns."""
        if first == 0 or second == 0:
            return 0
        index = int(self.columns[min(first, second)].first)
        while self.rows[index] != max(first, second):
            index += 1
        return index

    @inline
    def reset(self, first: int, end: int) -> None:
        """Leave only the masses in a system."""
        for index in range(first, end):
            column = self.columns[index]
            column.diagonal = zeroed(Diagonal)
            column.diagonal.main = column.mass
            for block in range(column.first, column.end):
                self.blocks[block] = zeroed(Block)

    def factor(self, first: int, end: int) -> None:
        """Factor a system in place. Each block becomes that of L D."""
        columns, rows, blocks = self.columns.items, self.rows.items, self.blocks
        for index in range(first, end):
            column = columns[index]
            pivot = column.diagonal
            pivot.factor(column.mass)
            for entry in range(column.first, column.end):
                block = blocks[entry]
                block.x, block.y = pivot.forward(block.x), pivot.forward(block.y)
                block.turn = pivot.forward(block.turn)
            for entry in range(column.first, column.end):
                later = columns[rows[entry]]
                later.diagonal.subtract_square(blocks[entry], pivot.main)
                target = int(later.first)
                for below in range(entry + 1, column.end):
                    while rows[target] != rows[below]:
                        target += 1
                    blocks[target].subtract_product(blocks[below], pivot.main, blocks[entry])

    def solve(self, first: int, end: int) -> None:
        """Multiply a factored system's vector by the inverse of its matrix."""
        columns, rows, blocks = self.columns.items, self.rows.items, self.blocks
        for index in range(first, end):
            column = columns[index]
            column.vector = column.diagonal.forward(column.vector)
            share = column.vector.scaled(column.diagonal.main)
            for entry in range(column.first, column.end):
                columns[rows[entry]].vector -= blocks[entry].times(share)
        for index in range(end - 1, first - 1, -1):
            column = columns[index]
            rest = column.vector
            for entry in range(column.first, column.end):
                rest -= blocks[entry].transposed_times(columns[rows[entry]].vector)
            column.vector = column.diagonal.backward(rest.scaled(column.diagonal.main))
