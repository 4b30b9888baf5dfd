"""Running the defaults that use module variables, once the world that has those is loaded."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.migration.converting import Converter
from tidemill.engine.world.storage.allocation import read_row, write_row
from tidemill.engine.world.storage.game_info import ComponentInfo
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState


@record
class LateRow:
    component: ComponentInfo
    table: Table
    row: int


@record
class LateDefaults:
    """Every row is read before any cell is filled, so `Converter.late` starts with the rows'."""

    rows: Buffer[LateRow]  # One for each of those.

    def note_row(
        self, converter: Converter, component: ComponentInfo, table: Table, row: int
    ) -> None:
        """Note that the defaults postponed since the last call are of this row."""
        while len(self.rows) < len(converter.late):
            late = self.rows.extend(1)[0]
            late.component, late.table, late.row = component, table, row

    def write(self, converter: Converter, world: WorldState, value: Bytes) -> None:
        """Run them all. `value` is where each row was converted."""
        if len(converter.late) == 0:
            return
        me = runner()
        running = me.match
        me.match = running if world.local else world
        try:
            # Objects come first, since a component's default may read them through a variable.
            for index in range(len(self.rows), len(converter.late)):
                converter.write_late(index)
            for index in range(len(self.rows)):
                late = self.rows[index]
                block = late.table.blocks[late.component.number].data
                read_row(late.component, late.table, block, late.row, value)
                converter.write_late(index)
                write_row(late.component, late.table, late.row, value, False)
        finally:
            me.match = running

    def release(self) -> None:
        self.rows.release()
