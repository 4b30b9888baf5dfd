"""Hiding the jumps that rollbacks make in positions and rotations, from views alone.

When a replay reaches the tick that was on show, each marked value's jump is added to its entity's
error. Views see the value plus the error, which halves every 75 ms.
"""

import math

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest, magnitude, round_even
from tidemill.engine.core.primitives.marks import inline, native, record
from tidemill.engine.core.primitives.numbers import double, float32, int32, uint8
from tidemill.engine.core.primitives.raw import Bytes, Ptr, fill_bytes, free, move_bytes, size_of
from tidemill.engine.math.quaternions import compose, conjugate, normalized, quaternion, slerp
from tidemill.engine.serialisation.wire import put_bytes
from tidemill.engine.world.storage.game_info import Blend, GameInfo
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import (
    INDEX_MASK,
    SINGLETONS,
    Discontinuity,
    WorldState,
)

HALF_LIFE = 0.075
NEGLIGIBLE = 1e-5
TURN = 2 * math.pi


@record
class Track:
    """A marked scalar, or the four of a quaternion. A rotation's error is kept less identity."""

    component: int
    offset: int
    size: int
    lanes: int
    is_angle: bool
    lane: int  # Where it starts in an entity's errors.

    @inline
    def slot(self, block: Bytes, table: Table, row: int, lane: int) -> Bytes:
        return block + ((self.offset + lane * self.size) * table.capacity + row * self.size)

    @inline
    def read(self, slot: Bytes) -> double:
        return double(slot.cast(float32)[0]) if self.size == 4 else slot.cast(double)[0]


@native
class Corrections:
    tracks: Buffer[Track]
    width: int
    handles: Buffer[int]  # Of the entities that have errors. 0 stands for the singletons.
    errors: Buffer[float32]  # `width` for each.
    rows: Buffer[int32]  # By slot, plus one: the entity's index in `handles`, plus one.
    before: Buffer[uint8]  # For each table and track: a count, the handles, and the columns.
    snapped: Buffer[Discontinuity]

    def __init__(self, game: GameInfo) -> None:
        for component in game.components:
            for leaf in component.leaves:
                blends = Blend.LINEAR <= leaf.blend <= Blend.QUATERNION
                if leaf.corrected and blends and not component.interpolate:
                    track = self.tracks.extend(1)[0]
                    track.component, track.offset, track.size = (
                        component.number,
                        leaf.offset,
                        leaf.size,
                    )
                    track.lanes = 4 if leaf.blend == Blend.QUATERNION else 1
                    track.is_angle, track.lane = leaf.blend == Blend.ANGLE, self.width
                    self.width += track.lanes

    def note_before(self, world: WorldState) -> None:
        """Keep the values that were on show, before a rollback."""
        self.before.clear()
        for index in range(len(self.tracks)):
            track = self.tracks[index]
            for table in world.tables:
                block = table.blocks[track.component].data
                if block and table.count > 0:
                    head = self.before.extend(2 * size_of(int)).cast(int)
                    head[0], head[1] = index, table.count
                    put_bytes(self.before, table.handles.cast(uint8), table.count * size_of(int))
                    for lane in range(track.lanes):
                        put_bytes(
                            self.before,
                            track.slot(block, table, 0, lane),
                            table.count * track.size,
                        )

    def note_after(self, world: WorldState) -> None:
        """Add up the jumps, once the replay is back at that tick."""
        at = 0
        while at < len(self.before):
            head = (self.before.items + at).cast(int)
            track, count, handles = self.tracks[head[0]], head[1], head + 2
            old = (handles + count).cast(uint8)
            singleton = world.game.components[track.component].singleton
            for row in range(count):
                handle = 0 if singleton else handles[row]
                self._compare(world, track, handle, old + row * track.size, count * track.size)
            at += (2 + count) * size_of(int) + track.lanes * count * track.size

    @inline
    def _compare(
        self, world: WorldState, track: Track, handle: int, old: Bytes, stride: int
    ) -> None:
        slot = world.find(handle)
        table, row = world.tables[slot[0].table if slot else SINGLETONS], slot[0].row if slot else 0
        block = table.blocks[track.component].data
        if not block:
            return
        if track.lanes == 4:
            new = _load(track.slot(block, table, row, 0).cast(float32), table.capacity)
            was = _load(old.cast(float32), stride // size_of(float32))
            if was != new:
                _add_turn(self._errors_of(handle) + track.lane, compose(was, conjugate(new)))
            return
        jump = float32(track.read(old) - track.read(track.slot(block, table, row, 0)))
        if jump != 0 and jump - jump == 0:
            error = self._errors_of(handle) + track.lane
            error[0] += jump
            error[0] -= round_even(error[0] / TURN) * TURN if track.is_angle else 0.0

    def _errors_of(self, handle: int) -> Ptr[float32]:
        key = _key_of(handle)
        self.rows.resize(greatest(len(self.rows), key + 1))
        if self.rows[key] == 0:
            self.handles.append(handle)
            self.errors.resize(len(self.errors) + self.width)
            self.rows[key] = len(self.handles)
        errors = self.errors.items + (self.rows[key] - 1) * self.width
        if self.handles[self.rows[key] - 1] != handle:
            self.handles[self.rows[key] - 1] = handle
            fill_bytes(errors, 0, self.width * size_of(float32))
        return errors

    def note_snaps(self, world: WorldState) -> None:
        """Note what jumped on purpose in the tick that has just run."""
        for entry in world.discontinuities:
            if entry.jumped and self.width > 0:
                self.snapped.append(entry)

    def clear_snapped(self) -> None:
        for entry in self.snapped:
            key = _key_of(entry.handle)
            if key >= len(self.rows) or self.rows[key] == 0:
                continue
            errors = self._errors_of(entry.handle)
            for track in self.tracks:
                is_named = entry.component == -1 or entry.component == track.component
                if is_named and entry.covers(track.offset):
                    fill_bytes(errors + track.lane, 0, track.lanes * size_of(float32))
        self.snapped.clear()

    def decay(self, seconds: float32) -> None:
        """Shrink every error, and forget those that can no longer be seen."""
        if len(self.handles) == 0:
            return
        factor, kept = math.pow(0.5, seconds / HALF_LIFE), 0
        for index in range(len(self.handles)):
            handle, errors, largest = (
                self.handles[index],
                self.errors.items + index * self.width,
                0.0,
            )
            for track in self.tracks:
                _shrink(errors + track.lane, track.lanes, factor)
            for lane in range(self.width):
                largest = greatest(magnitude(errors[lane]), largest)
            self.rows[_key_of(handle)] = kept + 1 if largest > NEGLIGIBLE else 0
            if largest > NEGLIGIBLE:
                self.handles[kept] = handle
                move_bytes(
                    self.errors.items + kept * self.width, errors, self.width * size_of(float32)
                )
                kept += 1
        self.handles.count, self.errors.count = kept, kept * self.width

    def show(self, world: WorldState) -> None:
        """Add the errors to the blended values that views are about to read."""
        for index in range(len(self.handles)):
            slot = world.find(self.handles[index])
            if not slot and self.handles[index] != 0:
                continue
            table, row = (
                world.tables[slot[0].table if slot else SINGLETONS],
                slot[0].row if slot else 0,
            )
            for track in self.tracks:
                block = table.blocks[track.component]
                if block.seen.address != block.data.address:
                    error = self.errors.items + (index * self.width + track.lane)
                    _show(track, track.slot(block.seen, table, row, 0), table.capacity, error)

    def release(self) -> None:
        self.tracks.release()
        self.handles.release()
        self.errors.release()
        self.rows.release()
        self.before.release()
        self.snapped.release()
        free(self)


@inline
def _key_of(handle: int) -> int:
    return (handle & INDEX_MASK) + 1 if handle != 0 else 0


def _show(track: Track, slot: Bytes, stride: int, error: Ptr[float32]) -> None:
    if track.lanes == 4:
        _store(
            slot.cast(float32), stride, compose(_turn_of(error), _load(slot.cast(float32), stride))
        )
    elif track.size == 4:
        slot.cast(float32)[0] += error[0]
    else:
        slot.cast(double)[0] += double(error[0])


def _shrink(error: Ptr[float32], lanes: int, factor: float32) -> None:
    if lanes == 1:
        error[0] *= factor
    else:
        _keep_turn(error, slerp(quaternion.identity, _turn_of(error), factor))


def _load(slot: Ptr[float32], stride: int) -> quaternion:
    return quaternion(slot[0], slot[stride], slot[2 * stride], slot[3 * stride])


def _store(slot: Ptr[float32], stride: int, turn: quaternion) -> None:
    slot[0], slot[stride], slot[2 * stride], slot[3 * stride] = turn.value


def _turn_of(error: Ptr[float32]) -> quaternion:
    return quaternion(error[0], error[1], error[2], error[3] + 1)


def _keep_turn(error: Ptr[float32], turn: quaternion) -> None:
    _store(error, 1, turn if turn.value.w >= 0 else quaternion(-turn.value))
    error[3] -= 1


def _add_turn(error: Ptr[float32], jump: quaternion) -> None:
    _keep_turn(error, normalized(compose(_turn_of(error), jump)))
