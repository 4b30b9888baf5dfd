"""The hash of a world: 64 bits that two machines agree on exactly when their worlds are equal.

Plain columns are digested as they lie, each only when it has changed. Fields that hold text or
cells are digested in their canonical encoding.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import address_of, size_of
from tidemill.engine.serialisation.digest import combine, digest_of
from tidemill.engine.serialisation.type_queries import Packing
from tidemill.engine.world.state.blobs import Blob
from tidemill.engine.world.state.change_tracking import ChangeTracker, review
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.state.field_plans import Field, Role
from tidemill.engine.world.state.heap import heap_of
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState


@export
def hash_world(world: WorldState) -> uint64:
    """Hash all of a match's state, and nothing else."""
    collect(world)
    ledger = review(world)
    return finish_hash(begin_hash(world, ledger), ledger.columns.blobs, ledger.slots.blobs)


def finish_hash(begun: uint64, columns: Buffer[Blob], slots: Buffer[Blob]) -> uint64:
    """Add the part of a hash that a snapshot's blobs can give at any later time."""
    for blob in columns:
        if blob.packing != Packing.MIXED:
            begun = combine(begun, blob.digested())
    pages = uint64(0)  # A sum does not wait for each step, and there may be many.
    for index in range(len(slots)):
        pages += slots[index].digested() * uint64(2 * index + 1)
    return combine(begun, pages)


def begin_hash(world: WorldState, ledger: ChangeTracker) -> uint64:
    """Hash what needs the living world, which has just been reviewed."""
    scenes = world.scenes
    digest = digest_of(scenes.items.cast(uint8), len(scenes) * size_of(int), Packing.EXACT)
    for number in (world.tick, world.seed, int(world.ended), world.first_free):
        digest = combine(digest, uint64(number))
    _prepare(world, ledger)
    shared_key, blob, memo = uint64(0), 0, 0
    for table in world.tables:
        blob += 1
        for number in table.components:
            digest = combine(digest, uint64(number))
            for field in ledger.plans.fields_of(number):
                end = blob + field.end_leaf - field.first_leaf
                if field.role == Role.SHARED:
                    shared_key = _key_of(shared_key, ledger.columns.blobs, blob, end)
                elif field.role == Role.ALONE:
                    key = _key_of(uint64(0), ledger.columns.blobs, blob, end)
                    alone = _digest_alone(world, ledger, table, number, field, memo, key)
                    digest, memo = combine(digest, alone), memo + 1
                blob = end
    return combine(digest, _digest_shared(world, ledger, shared_key)) if shared_key else digest


def _prepare(world: WorldState, ledger: ChangeTracker) -> None:
    ledger.row.reserve(ledger.plans.largest)
    ledger.encoder.constants = address_of(ledger.constants)
    if ledger.constants_moved != heap_of(world).moved:  # Copies of constants are in the heap.
        ledger.constants_moved = heap_of(world).moved
        ledger.constants.clear()


def _key_of(key: uint64, blobs: Buffer[Blob], start: int, end: int) -> uint64:
    for index in range(start, end):
        key = combine(key, uint64(blobs[index].serial))
    return key


def _put_rows(
    world: WorldState, ledger: ChangeTracker, table: Table, number: int, field: Field
) -> None:
    component = world.game.components[number]
    for row in range(table.count):
        ledger.encoder.put(field.info, field.gather(component, table, row, ledger.row.items))


def _digest_alone(
    world: WorldState,
    ledger: ChangeTracker,
    table: Table,
    number: int,
    field: Field,
    at: int,
    key: uint64,
) -> uint64:
    if at == len(ledger.alone):
        ledger.alone.resize(at + 1)
    memo = ledger.alone[at]
    if memo.key != key:
        _put_rows(world, ledger, table, number, field)
        memo.key, memo.digest = key, ledger.encoder.take_digest(0)
    return memo.digest


def _digest_shared(world: WorldState, ledger: ChangeTracker, key: uint64) -> uint64:
    key = _key_of(key, ledger.pages.blobs, 0, len(ledger.pages.blobs))
    if ledger.shared.key != key:
        for table in world.tables:
            for number in table.components:
                for field in ledger.plans.fields_of(number):
                    if field.role == Role.SHARED:
                        _put_rows(world, ledger, table, number, field)
        ledger.encoder.finish()
        ledger.shared.key, ledger.shared.digest = key, ledger.encoder.take_digest(0)
    return ledger.shared.digest
