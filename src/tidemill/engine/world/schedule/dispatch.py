"""Running one routine: for an entity, for a range of rows, or for all that it selects."""

from tidemill.engine.core.failure import poll
from tidemill.engine.core.memory.scratch import mark_scratch, rewind_scratch
from tidemill.engine.core.primitives.instructions import greatest, least, quotient, unlikely
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import bit_cast
from tidemill.engine.world.schedule.flags import begin_flagging, record_flagged
from tidemill.engine.world.storage.allocation import column, copy_leaf, selects
from tidemill.engine.world.storage.game_info import INPUT, LAST_INPUT, OWNER, Routine, Selection
from tidemill.engine.world.storage.runner import LONGEST_RANGE, Runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import (
    FIRST_PLAYER_ROW,
    INPUT_TABLE,
    NOBODY_ROW,
    SERVER_ROW,
    SINGLETONS,
    WorldState,
)

WORK_BETWEEN_POLLS = 1 << 20


@inline
def begin_routine(me: Runner, world: WorldState, routine: Routine) -> None:
    """Get ready to run a routine for entities of this world, or for none."""
    me.routine = routine
    me.entity = me.failed_entity = 0
    me.entity_is_local = world.local
    for number in routine.reaches:
        _stamp(me, number)


@inline
def _stamp(me: Runner, number: int) -> None:
    world = me.local if me.game.components[number].local else me.match
    if world is not None:
        world.stamps[number] = world.clock


@inline
def stamp_writes(world: WorldState, routine: Routine, table: Table) -> None:
    for number in routine.writes:
        table.blocks[number].stamp = world.clock


@inline
def owner_of(table: Table, row: int) -> int:
    """Return the index of the player who owns a row, or -1."""
    places = table.blocks[OWNER].data.cast(int32)
    return places[row] - 1 if places else -1


def select_input(me: Runner, world: WorldState, owner: int) -> None:
    """Point the runner at the input that an owner's entities read."""
    inputs, input_row = world.tables[INPUT_TABLE], SERVER_ROW
    if 0 <= owner < world.game.max_players:
        input_row = FIRST_PLAYER_ROW + owner
        input_row = input_row if input_row < inputs.count else NOBODY_ROW
    offset = input_row * world.game.components[INPUT].size
    me.input = inputs.blocks[INPUT].data + offset
    me.last_input = inputs.blocks[LAST_INPUT].data + offset


@inline
def _passes(routine: Routine, owner: int, player: int) -> bool:
    return routine.ownership == 0 or (owner == player and owner >= 0) == (routine.ownership > 0)


def run_once(me: Runner, world: WorldState, routine: Routine) -> None:
    """Run a routine that needs no entity."""
    poll()
    begin_routine(me, world, routine)
    if routine.takes_input:
        select_input(me, world, -1)
    routine.run(world.tables[SINGLETONS], 0, 1)


@inline
def run_handler(me: Runner, world: WorldState, routine: Routine, target: int) -> None:
    """Run a handler once, or for its target if that matches."""
    me.handled += 1
    selection = routine.selection
    if selection is None:
        run_once(me, world, routine)
    elif slot := world.find(target):
        run_for_row(me, world, routine, world.tables[slot[0].table], slot[0].row)


@inline
def run_for_row(me: Runner, world: WorldState, routine: Routine, table: Table, row: int) -> None:
    """Run a handler that needs an entity, if this one matches."""
    if selects(bit_cast(Selection, routine.selection), table):
        if me.sender < 0 or _passes(routine, owner_of(table, row), me.sender):
            begin_routine(me, world, routine)
            stamp_writes(world, routine, table)
            if unlikely(routine.takes_input):
                select_input(me, world, owner_of(table, row))
            routine.run(table, row, row + 1)


def run_everywhere(me: Runner, world: WorldState, routine: Routine) -> None:
    """Run a system or a view on this thread."""
    selection = routine.selection
    if selection is None:
        run_once(me, world, routine)
        return
    begin_routine(me, world, routine)
    for table in world.selected[selection.number]:
        if table.count > 0:
            stamp_writes(world, routine, table)
            run_rows(me, world, routine, table, 0, table.count)


def run_rows(
    me: Runner, world: WorldState, routine: Routine, table: Table, begin: int, end: int
) -> None:
    """Run a routine over some rows, a range at a time. A range has one owner, if that matters."""
    longest = LONGEST_RANGE
    if routine.cost * LONGEST_RANGE > WORK_BETWEEN_POLLS:
        longest = greatest(quotient(WORK_BETWEEN_POLLS, routine.cost) & ~15, 16)
    while begin < end:
        stop, wanted = least(begin + longest, end), True
        if unlikely(routine.takes_input or routine.ownership != 0):
            owner = owner_of(table, begin)
            stop = _end_of_owner(table, begin, stop, owner)
            wanted = _passes(routine, owner, me.player)
            if routine.takes_input:
                select_input(me, world, owner)
        if unlikely(routine.confirmed is not None):
            stop = begin + 1
            if wanted and _find_confirmed(me, world, routine, table.handles[begin]):
                _share_local_fields(me, routine, table.handles[begin], False)
                run_range(me, routine, table, begin, stop)
                _share_local_fields(me, routine, table.handles[begin], True)
        elif wanted:
            run_range(me, routine, table, begin, stop)
        begin = stop
        poll()


@inline
def run_range(me: Runner, routine: Routine, table: Table, begin: int, end: int) -> None:
    """Run up to `LONGEST_RANGE` rows, and record what they flagged."""
    mark = mark_scratch()
    if routine.flag_operation:
        begin_flagging(me, routine)
    routine.run(table, begin, end)
    if not routine.keeps_cells:
        rewind_scratch(mark)
    if routine.flag_operation:
        record_flagged(me, routine, table, begin, end)


def _end_of_owner(table: Table, begin: int, end: int, owner: int) -> int:
    if table.has(OWNER):
        for row in range(begin + 1, end):
            if owner_of(table, row) != owner:
                return row
    return end


def _find_confirmed(me: Runner, world: WorldState, routine: Routine, handle: int) -> bool:
    verified = world if me.verified is None else me.verified
    slot, selection = verified.find(handle), routine.confirmed
    if not slot or selection is None:
        return False
    me.verified_table = verified.tables[slot[0].table]
    me.verified_row = slot[0].row
    return selects(selection, me.verified_table)


def _share_local_fields(me: Runner, routine: Routine, handle: int, back: bool) -> None:
    """An entity has one set of local fields, so lend the match's to its verified components."""
    match, selection, other = me.match, routine.confirmed, me.verified_table
    if match is None or selection is None or not match.find(handle):
        return
    slot = match.find(handle)[0]
    table = match.tables[slot.table]
    for number in selection.having:
        if table is not other and table.has(number):
            for leaf in me.game.components[number].leaves:
                if leaf.local:
                    ours = column(table.blocks[number].seen, table, leaf) + slot.row * leaf.size
                    theirs = column(other.blocks[number].seen, other, leaf)
                    theirs += me.verified_row * leaf.size
                    copy_leaf(ours if back else theirs, theirs if back else ours, leaf.size)
