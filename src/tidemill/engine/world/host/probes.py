"""Numbers read from a match for a learner, by a plan that the host has made from the types."""

from enum import IntEnum

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.memory.cells import Array
from tidemill.engine.core.primitives.marks import cold, export, inline, record
from tidemill.engine.core.primitives.numbers import (
    float32,
    int8,
    int16,
    int32,
    uint8,
    uint16,
    uint32,
    uint64,
)
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    address_of,
    bit_cast,
    fill_bytes,
    size_of,
)
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.world.host.stepping import apply_now
from tidemill.engine.world.storage.game_info import OWNER
from tidemill.engine.world.storage.queue import Operation
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import FIRST_ENTITY_TABLE, SINGLETONS, WorldState


class Form(IntEnum):
    """What a probe finds at its place, and so what its parts' offsets count from."""

    NUMBER = 0
    INLINE = 1  # A fixed array.
    OBJECT = 2  # The address of a cell, or null.
    LIST = 3  # The address of an array. The parts are read for each item.
    GRID = 4  # The same, but it is empty or exactly full.


@record
class Probe:
    """One part of a value, and where its numbers go."""

    form: Form
    kind: Kind
    offset: int32
    size: int32
    first: int32  # In the output of the value that holds it.
    parts: "Ptr[Probe]"
    part_count: int32
    item_size: int32
    room: int32  # For so many items.
    spacing: int32  # Of the items, in the output.
    name: Bytes  # UTF-8, ending in a zero byte.


@record
class Source:
    """A field of a singleton, of the first `rows` entities or, with 0, of them all."""

    component: int32
    event: int32  # Its handler first fills the field in for a player. It is 0 for none.
    rows: int32
    mine: int32  # Skip entities that another player owns.
    first: int32  # Where its first row goes in the output, and how far apart the rows are.
    spacing: int32
    probes: Ptr[Probe]  # One for each column.
    probe_count: int32


@record
class Sensor:
    """Fills a row of an array for each player of each match."""

    sources: Ptr[Source]
    source_count: int
    width: int
    output: Ptr[float]


@record
class Asked:
    """The event of a `Source`."""

    player: int32  # A `PlayerID` holds its number plus one.


@inline
def _number(kind: Kind, size: int, at: Bytes) -> float:
    if kind == Kind.FLOAT:
        return at.cast(float)[0] if size == 8 else float(at.cast(float32)[0])
    is_signed = kind == Kind.INT or (kind == Kind.ENUM and size >= 4)
    if size == 1:
        return float(at.cast(int8)[0] if is_signed else at.cast(uint8)[0])
    if size == 2:
        return float(at.cast(int16)[0] if is_signed else at.cast(uint16)[0])
    if size == 4:
        return float(at.cast(int32)[0] if is_signed else at.cast(uint32)[0])
    return float(at.cast(int)[0]) if is_signed else float(at.cast(uint64)[0])


@inline
def _add(probe: Probe, at: Bytes, output: Ptr[float]) -> None:
    if probe.form == Form.NUMBER:
        output[probe.first] += _number(probe.kind, probe.size, at)
    else:
        _add_parts(probe, at, output + probe.first)


def _add_parts(probe: Probe, at: Bytes, output: Ptr[float]) -> None:
    start, count = at if probe.form == Form.INLINE else at.cast(Bytes)[0], 1
    if not start:
        return
    if probe.form == Form.LIST or probe.form == Form.GRID:
        array = bit_cast(Array[uint8], start)
        start, count = array.items(), array.used
        if count > probe.room or (probe.form == Form.GRID and 0 < count < probe.room):
            _refuse_length(probe, count)
    for item in range(count):
        for index in range(probe.part_count):
            part = probe.parts[index]
            _add(part, start + item * probe.item_size + part.offset, output + item * probe.spacing)


@cold
def _refuse_length(probe: Probe, count: int) -> None:
    raise ValueError(
        f"`{from_terminated(probe.name)}` has {count} items, but is observed as {probe.room}; "
        "give its `Column` a `shape` that fits"
    )


@inline
def _add_row(source: Source, table: Table, row: int, output: Ptr[float]) -> None:
    block = table.blocks[source.component].data
    for index in range(source.probe_count):
        probe = source.probes[index]
        _add(probe, block + probe.offset * table.capacity + row * probe.size, output)


@inline
def _is_anothers(table: Table, row: int, player: int) -> bool:
    return table.has(OWNER) and table.blocks[OWNER].data.cast(int32)[row] != player + 1


def _add_entities(world: WorldState, source: Source, player: int, output: Ptr[float]) -> None:
    taken = 0
    for index in range(FIRST_ENTITY_TABLE, world.tables.count):
        table = world.tables[index]
        for row in range(table.count if table.has(source.component) else 0):
            if not (source.mine and _is_anothers(table, row, player)):
                _add_row(source, table, row, output + taken * source.spacing)
                taken += 1
                if taken == source.rows:
                    return


@export
def ask(world: WorldState, event: int, player: int) -> None:
    """Run the handler that fills in a source for a player."""
    asked = Asked()
    asked.player = player + 1
    apply_now(world, Operation.BROADCAST, event, 0, address_of(asked).cast(uint8), 4)


def take_reading(world: WorldState, sensor: Sensor, player: int, row: int) -> None:
    """Replace a row of a sensor's output."""
    singletons, output = world.tables[SINGLETONS], sensor.output + row * sensor.width
    for index in range(sensor.width):
        output[index] = 0.0
    for index in range(sensor.source_count):
        source = sensor.sources[index]
        if source.event:
            ask(world, source.event, player)
        if singletons.has(source.component):
            _add_row(source, singletons, 0, output + source.first)
        else:
            _add_entities(world, source, player, output + source.first)


def take_readings(
    world: WorldState, sensor: Sensor, row: int, count: int, stride: int, players: int
) -> None:
    """Replace the rows of some packed matches, `stride` bytes apart. `world` is the first."""
    singletons, output = world.tables[SINGLETONS], sensor.output + row * sensor.width
    spacing = players * sensor.width
    fill_bytes(output.cast(uint8), 0, count * spacing * size_of(float))
    for index in range(sensor.source_count):
        source = sensor.sources[index]
        for number in range(source.probe_count if singletons.has(source.component) else 0):
            probe = source.probes[number]
            at = singletons.blocks[source.component].data + probe.offset
            for player in range(players):
                first = output + (player * sensor.width + source.first)
                _add_across(probe, at, stride, count, first, spacing)


@inline
def _add_across(
    probe: Probe, at: Bytes, stride: int, count: int, output: Ptr[float], spacing: int
) -> None:
    kind, size, first = probe.kind, probe.size, output + probe.first
    if probe.form != Form.NUMBER:
        for index in range(count):
            _add_parts(probe, at + index * stride, first + index * spacing)
    elif kind == Kind.FLOAT and size == 8:
        for index in range(count):
            first[index * spacing] += (at + index * stride).cast(float)[0]
    else:
        for index in range(count):
            first[index * spacing] += _number(kind, size, at + index * stride)


@export
def sense(world: WorldState, sensor: Ptr[Sensor], player: int, row: int) -> None:
    take_reading(world, sensor[0], player, row)
