"""Showing a match between its last two ticks.

Before the views run, each column that they read is blended into a block of its own, and
parameters and queries are pointed there. The match itself is never touched.
"""

import math
from typing import TypeVar

from tidemill.engine.core.primitives.instructions import round_even, square_root
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.core.primitives.raw import Ptr, copy_bytes
from tidemill.engine.world.storage.allocation import column
from tidemill.engine.world.storage.game_info import Blend, ComponentInfo
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState

T = TypeVar("T", float32, double)

TURN = 2 * math.pi


def show_blended(world: WorldState, alpha: float32) -> None:
    """Blend a match for the views. With no earlier tick, they see it as it is."""
    if not world.has_history:
        return
    for table in world.tables:
        for number in table.components:
            block = table.blocks[number]
            if block.blended and table.count > 0:
                component = world.game.components[number]
                _blend(component, table, alpha)
                block.seen = block.blended
                if component.interpolate:
                    component.interpolate(table, alpha)


def show_stored(world: WorldState) -> None:
    """Undo `show_blended`, keeping what the views wrote to local fields."""
    if not world.has_history:
        return
    for table in world.tables:
        for number in table.components:
            block = table.blocks[number]
            if block.seen.address != block.data.address:
                for leaf in world.game.components[number].leaves:
                    if leaf.local and leaf.changes:
                        written, size = column(block.seen, table, leaf), table.count * leaf.size
                        copy_bytes(column(block.data, table, leaf), written, size)
                block.seen = block.data


def _blend(component: ComponentInfo, table: Table, alpha: float32) -> None:
    block, count = table.blocks[component.number], table.count
    for leaf in component.leaves:
        out = column(block.blended, table, leaf)
        old, new = column(block.previous, table, leaf), column(block.data, table, leaf)
        if leaf.blend == Blend.NEWEST:
            copy_bytes(out, new, count * leaf.size)
        elif leaf.blend == Blend.QUATERNION:
            _turn(out.cast(float32), old.cast(float32), new.cast(float32), table, alpha)
        elif leaf.blend == Blend.LINEAR or leaf.blend == Blend.ANGLE:
            angle = leaf.blend == Blend.ANGLE
            if leaf.size == 4:
                _mix(out.cast(float32), old.cast(float32), new.cast(float32), count, alpha, angle)
            else:
                wide = double(alpha)
                _mix(out.cast(double), old.cast(double), new.cast(double), count, wide, angle)


@inline
def _mix(out: Ptr[T], old: Ptr[T], new: Ptr[T], count: int, alpha: T, angle: bool) -> None:
    """A value that did not change is kept, since an infinity would blend to NaN."""
    if angle:
        for row in range(count):
            change = new[row] - old[row]
            out[row] = old[row] + (change - round_even(change / TURN) * TURN) * alpha
    else:
        for row in range(count):
            start, end = old[row], new[row]
            out[row] = end if start == end else start + (end - start) * alpha


def _turn(
    out: Ptr[float32], old: Ptr[float32], new: Ptr[float32], table: Table, alpha: float32
) -> None:
    """Blend four columns as a quaternion, the shortest way round, and normalise it."""
    stride = table.capacity
    for row in range(table.count):
        dot = square = float32(0)
        for at in range(row, 4 * stride, stride):
            dot += old[at] * new[at]
        for at in range(row, 4 * stride, stride):
            out[at] = old[at] + ((new[at] if dot >= 0 else -new[at]) - old[at]) * alpha
            square += out[at] * out[at]
        if square > 0:
            for at in range(row, 4 * stride, stride):
                out[at] /= square_root(square)
