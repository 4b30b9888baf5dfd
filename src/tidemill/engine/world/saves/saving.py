"""A world as bytes that name their own types, for late joins, saves and hot reloads.

After the schema come the clock, the slots, the scenes, and each table's components and handles.
Then come the values, table by table and component by component, and last the cells. Local fields
are left out. `loading` reads it back.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Ptr
from tidemill.engine.serialisation.encoding import Encoder
from tidemill.engine.serialisation.schema import WORLD_MAGIC, TypeTable, put_name, seal
from tidemill.engine.serialisation.wire import Output, put_bytes, put_number, put_signed, put_word
from tidemill.engine.world.state.change_tracking import tracker_of
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.state.field_plans import Plans
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import FIRST_ENTITY_TABLE, INDEX_MASK, WorldState


@export
def save_for_host(out: Ptr[Output], world: WorldState) -> None:
    """Append a world to the host's buffer, whose items the host then frees."""
    save_world(out[0], world)


def save_world(out: Output, world: WorldState) -> None:
    """Append a match or a local world."""
    collect(world)
    start, plans = len(out), tracker_of(world).plans
    type_table, encoder, value = TypeTable(), Encoder(), Buffer[uint8]()
    value.reserve(plans.largest)
    try:
        _put_components(encoder.out, world, plans, type_table)
        type_table.put(out, WORLD_MAGIC)
        _put_entities(encoder.out, world)
        for table in world.tables:
            _put_values(encoder, world, plans, table, value.items)
        encoder.finish()
        put_bytes(out, encoder.out.items, len(encoder.out))
        seal(out, start)
    finally:
        type_table.types.release()
        encoder.release()
        value.release()


def _put_components(out: Output, world: WorldState, plans: Plans, type_table: TypeTable) -> None:
    put_number(out, len(world.game.components))
    for component in world.game.components:
        put_name(out, component.info[0].name)
        put_word(out, component.info[0].key)
        put_number(out, plans.starts[component.number + 1] - plans.starts[component.number])
        for field in plans.fields_of(component.number):
            put_name(out, field.name)
            put_number(out, type_table.number_of(field.info))


def _put_entities(out: Output, world: WorldState) -> None:
    for number in (world.tick, world.seed, int(world.ended), world.first_free + 1):
        put_number(out, number)
    put_number(out, len(world.slots))
    for slot in world.slots:
        put_number(out, slot.generation)
        put_signed(out, slot.row if slot.table == 0 else -1)
    put_number(out, len(world.scenes))
    for scene in world.scenes:
        put_number(out, scene)
    put_number(out, len(world.tables))
    for table in world.tables:
        put_number(out, len(table.components))
        for number in table.components:
            put_number(out, number)
        put_number(out, table.count)
        before = 0
        for row in range(table.count if table.number >= FIRST_ENTITY_TABLE else 0):
            index = table.handles[row] & INDEX_MASK
            put_signed(out, index - before)
            put_number(out, world.slots[index].scene)
            before = index


def _put_values(
    encoder: Encoder, world: WorldState, plans: Plans, table: Table, value: Bytes
) -> None:
    for number in table.components:
        component = world.game.components[number]
        for row in range(table.count):
            for field in plans.fields_of(number):
                encoder.put(field.info, field.gather(component, table, row, value))
