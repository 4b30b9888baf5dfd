"""The hash of a world: 64 bits by which two machines check that their worlds are equal.

Equal worlds may differ in addresses, capacities and padding, so none of those is hashed. A field's
`Role` says how that is avoided. Plain columns are digested as they lie, each only when it has
changed. Fields with text or padding are digested in their canonical encoding, and each such
digest is remembered under the serial numbers of the blobs that it came from. Fields that reach
cells are left to `cell_hash`, since which of them share a cell is part of the state.

The work is in two halves so that a predicted tick, which may be rolled back, pays only for
`begin_hash`. `finish_hash` needs only a snapshot, and waits until the tick is confirmed.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import address_of, size_of
from tidemill.engine.serialisation.digest import combine, digest_of
from tidemill.engine.serialisation.type_queries import Packing
from tidemill.engine.world.state.blobs import Blob
from tidemill.engine.world.state.cell_hash import hash_cells
from tidemill.engine.world.state.change_tracking import ChangeTracker, review, tracker_of
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.state.field_plans import Field, Role
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState


@export
def hash_world(world: WorldState) -> uint64:
    """Hash all of a match's state, and nothing else."""
    collect(world)
    tracker = review(world)
    return finish_hash(begin_hash(world, tracker), tracker.columns.blobs, tracker.slots.blobs)


def finish_hash(begun: uint64, columns: Buffer[Blob], slots: Buffer[Blob]) -> uint64:
    """Add the part of a hash that a snapshot's blobs can give at any later time."""
    for blob in columns:
        if blob.packing != Packing.MIXED:
            begun = combine(begun, blob.digested())
    pages = uint64(0)  # A sum does not wait for each step, and there may be many.
    for index in range(len(slots)):
        pages += slots[index].digested() * uint64(2 * index + 1)
    return combine(begun, pages)


def begin_hash(world: WorldState, tracker: ChangeTracker) -> uint64:
    """Hash what needs the living world, which has just been reviewed."""
    scenes = world.scenes
    digest = digest_of(scenes.items.cast(uint8), len(scenes) * size_of(int), Packing.EXACT)
    for number in (world.tick, world.seed, int(world.ended), world.first_free):
        digest = combine(digest, uint64(number))
    tracker.encoder.constants = address_of(tracker.cells.constants)
    has_cells, blob, memo = False, 0, 0
    for table in world.tables:
        blob += 1
        for number in table.components:
            digest = combine(digest, uint64(number))
            for field in tracker.plans.fields_of(number):
                end = blob + field.end_leaf - field.first_leaf
                if field.role == Role.SHARED:
                    has_cells = True
                elif field.role == Role.ALONE:
                    key = _key_of(tracker.columns.blobs, blob, end)
                    alone = _digest_alone(world, table, number, field, memo, key)
                    digest, memo = combine(digest, alone), memo + 1
                blob = end
    return combine(digest, hash_cells(world)) if has_cells else digest


def _key_of(blobs: Buffer[Blob], start: int, end: int) -> uint64:
    key = uint64(0)
    for index in range(start, end):
        key = combine(key, uint64(blobs[index].serial))
    return key


def _digest_alone(
    world: WorldState, table: Table, number: int, field: Field, at: int, key: uint64
) -> uint64:
    tracker = tracker_of(world)
    if at == len(tracker.alone):
        tracker.alone.resize(at + 1)
    memo = tracker.alone[at]
    if memo.key != key:
        tracker.put_rows(tracker.encoder, world.game.components[number], table, field)
        memo.key, memo.digest = key, tracker.encoder.take_digest(0)
    return memo.digest
