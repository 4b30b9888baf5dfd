"""Finding the pairs of parts whose bounds overlap.

The parts of ordinary size are sorted into a grid by their least corner. None is larger than a cell,
so its neighbours are in two runs of the sorted order, which are tested four at a time. Larger parts
search that grid, and then make a coarser one among themselves.
"""

from math import inf

from tidemill.engine.core.primitives.instructions import least, unlikely
from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import f32x4, lane_bits
from tidemill.engine.kit.bodies.scratch_lists import room_for, zeros_of
from tidemill.engine.kit.bodies.step_data import MARGIN, Pair, Step
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import cmax, maximum, minimum, sqrt
from tidemill.engine.math.vectors import double2, float2, int2

CELLS_FOR_A_PART = 8


@mark(contiguous=True)
@record
class _Grid:
    origin: float2
    scale: float2  # Cells for each unit.
    last: float2  # The last column and row. What lies beyond the grid counts as at its edge.
    stride: int  # Each row has an empty cell at either end, and an empty row follows the last.
    starts: Ptr[int32]
    parts: Ptr[int32]
    low_x: Ptr[float32]
    low_y: Ptr[float32]
    high_x: Ptr[float32]
    high_y: Ptr[float32]

    @inline
    def cell_at(self, point: float2) -> int2:
        return int2(minimum(maximum((point - self.origin) * self.scale, ZERO), self.last))

    @inline
    def index_at(self, point: float2) -> int:
        cell = self.cell_at(point)
        return cell.y * self.stride + cell.x + 1


@inline
def _four(column: Ptr[float32], index: int) -> f32x4:
    return (column + index).cast(f32x4)[0]


@inline
def _scan(step: Step, grid: _Grid, part: int, start: int, end: int) -> None:
    """Pair a part with those that it overlaps in a run of the grid."""
    box = step.bounds[part]
    while start < end:
        across = (_four(grid.low_x, start) <= box.z) & (_four(grid.high_x, start) >= box.x)
        up = (_four(grid.low_y, start) <= box.w) & (_four(grid.high_y, start) >= box.y)
        found = lane_bits(across & up) & ((1 << (least(end - start, 4) & 7)) - 1)
        if unlikely(step.pairs.count + 4 > step.pairs.capacity):
            step.pairs.reserve(step.pairs.count * 2 + 16)
        pairs, count = step.pairs.items, step.pairs.count
        for lane in range(4):  # Each is written and only some are kept, which needs no branch.
            pairs[count] = Pair(part, grid.parts[start + lane])
            count += found >> lane & 1
        step.pairs.count = count
        start += 4


def _lay_out(step: Step, grid: _Grid, parts: Ptr[int32], count: int) -> int:
    """Size a grid for some parts, and return how many cells it has."""
    low, high, total, cell = float2(inf), float2(-inf), double2(0.0), float2(MARGIN)
    for index in range(count):
        box = step.bounds[parts[index]]
        low, high, total = minimum(low, box.xy), maximum(high, box.xy), total + double2(box.xy)
        cell = maximum(cell, box.zw - box.xy)
    cell *= 1.01  # So that rounding cannot put neighbours two cells apart.
    wanted, most = (high - low) / cell + 1.0, float32(count * CELLS_FOR_A_PART)
    columns = minimum(wanted.x, most / minimum(wanted.y, sqrt(most)))
    shape = float2(columns, minimum(wanted.y, most / columns))
    centered = float2(total / count) - shape * cell * 0.5
    grid.origin = maximum(low, minimum(centered, high - (shape - 1.0) * cell))
    grid.scale, grid.last = 1.0 / cell, float2(int(shape.x), int(shape.y))
    grid.stride = int(shape.x) + 3
    return grid.stride * (int(shape.y) + 2)


def _fill(step: Step, grid: _Grid, parts: Ptr[int32], count: int) -> Ptr[int32]:
    """Sort parts into a grid, and return the cell of each in the sorted order."""
    cells = _lay_out(step, grid, parts, count)
    starts, cell_of, sorted_cells = (
        zeros_of(int32, cells + 1),
        room_for(int32, count),
        room_for(int32, count),
    )
    for index in range(count):
        cell_of[index] = grid.index_at(step.bounds[parts[index]].xy)
        starts[cell_of[index]] += 1
    for cell in range(cells):
        starts[cell + 1] += starts[cell]
    grid.starts, grid.parts = starts, room_for(int32, count)
    grid.low_x, grid.low_y = room_for(float32, count), room_for(float32, count)
    grid.high_x, grid.high_y = room_for(float32, count), room_for(float32, count)
    for index in range(count):
        starts[cell_of[index]] -= 1
        place, box = starts[cell_of[index]], step.bounds[parts[index]]
        grid.parts[place], sorted_cells[place] = parts[index], cell_of[index]
        grid.low_x[place], grid.low_y[place] = box.x, box.y
        grid.high_x[place], grid.high_y[place] = box.z, box.w
    return sorted_cells


def _split(step: Step, parts: Ptr[int32], count: int, small: Ptr[int32]) -> int:
    """Move the parts of ordinary size to `small`, and return how many are left in `parts`."""
    total = 0.0
    for index in range(count):
        box = step.bounds[parts[index]]
        total += cmax(box.zw - box.xy)
    limit, left = total * 2.0 / count, 0
    for index in range(count):
        box = step.bounds[parts[index]]
        if cmax(box.zw - box.xy) > limit:
            parts[left] = parts[index]
            left += 1
        else:
            small[index - left] = parts[index]
    return left


def find_pairs(step: Step) -> None:
    """Fill in `step.pairs`."""
    count = step.parts.count
    large, small, grid = room_for(int32, count), room_for(int32, count), _Grid()
    for index in range(count):
        large[index] = index
    step.pairs.reserve(count * 5)
    while count > 1:
        left = _split(step, large, count, small)
        cells, starts = _fill(step, grid, small, count - left), grid.starts
        for place in range(count - left):
            part, above = grid.parts[place], cells[place] + grid.stride
            _scan(step, grid, part, place + 1, starts[cells[place] + 2])
            _scan(step, grid, part, starts[above - 1], starts[above + 2])
        for index in range(left):
            box = step.bounds[large[index]]
            low, high = grid.cell_at(box.xy - 1.0 / grid.scale), grid.cell_at(box.zw)
            for row in range(low.y, high.y + 1):
                first = row * grid.stride + 1
                _scan(step, grid, large[index], starts[first + low.x], starts[first + high.x + 1])
        count = left
