"""Running a system's rows on several threads.

Each piece records on a queue and a log of its own. They are merged in row order, and only then
do spawns get their handles, so the outcome is that of one thread.
"""

from tidemill.engine.core.log import Log, host_log
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.context import Slot, context, current, install
from tidemill.engine.core.primitives.instructions import greatest, least, quotient
from tidemill.engine.core.primitives.marks import native
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, code_of, copy_bytes, free
from tidemill.engine.core.workers import run_chunks, thread_count
from tidemill.engine.world.schedule.dispatch import (
    begin_routine,
    run_everywhere,
    run_rows,
    stamp_writes,
)
from tidemill.engine.world.storage.entity_slots import reserve_handle
from tidemill.engine.world.storage.game_info import Routine
from tidemill.engine.world.storage.queue import Operation, Queue
from tidemill.engine.world.storage.runner import Runner, free_runner, new_runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState

LEAST_SHARE = 1 << 16  # Of the work in a piece. Less is done sooner than it is handed over.
# A thread with much to do gets spare pieces, which an idle one can take over.
SHARES_IN_A_SPARE = 32
PIECES_FOR_A_THREAD = 8


@native
class RowShare:
    """A share of the selected rows, which are counted through the tables in order."""

    begin: int
    end: int
    runner: Runner
    log: Log
    finished: bool


@native
class ParallelJob:
    """The system in hand, and its pieces."""

    world: WorldState
    routine: Routine
    tables: Buffer[Table]  # Borrowed from the world.
    pieces: Buffer[RowShare]


def run_system(me: Runner, world: WorldState, routine: Routine) -> None:
    """Run a system, on several threads if it allows that and has enough to do."""
    selection = routine.selection
    if routine.splits and thread_count() > 1 and selection is not None:
        tables, rows = world.selected[selection.number], 0
        for table in tables:
            rows += table.count
        shares = least(quotient(rows * routine.cost, LEAST_SHARE), rows)
        if shares > 1:
            threads = least(shares, thread_count())
            each = least(1 + quotient(shares, threads * SHARES_IN_A_SPARE), PIECES_FOR_A_THREAD)
            _run_split(me, world, routine, tables, rows, threads * each)
            return
    run_everywhere(me, world, routine)


def _run_split(
    me: Runner, world: WorldState, routine: Routine, tables: Buffer[Table], rows: int, count: int
) -> None:
    if not me.crew:
        me.crew = bit_cast(Bytes, ParallelJob())
    crew = bit_cast(ParallelJob, me.crew)
    crew.world, crew.routine, crew.tables = world, routine, tables
    begin_routine(me, world, routine)
    for table in tables:
        stamp_writes(world, routine, table)
    size = quotient(rows + count - 1, count)
    if size > 64:
        size = (size + 15) & ~15  # So that two threads seldom write one cache line.
    for index in range(count):
        if index == crew.pieces.count:
            crew.pieces.append(_new_piece(me))
        _deal(me, crew.pieces[index], index * size, least((index + 1) * size, rows))
    log = context().slots[Slot.LOG]
    try:
        run_chunks(code_of(_run_piece), me.crew, count)
    finally:
        install(Slot.WORLD, me)
        install(Slot.LOG, log)
        _merge(me, crew, count)


def _new_piece(me: Runner) -> RowShare:
    piece = RowShare()
    piece.log = Log()
    piece.runner = new_runner(me.game)
    piece.runner.queue = Queue()
    piece.runner.in_match = piece.runner.defers_handles = True
    return piece


def _deal(me: Runner, piece: RowShare, begin: int, end: int) -> None:
    piece.begin, piece.end, piece.finished = begin, end, False
    helper = piece.runner
    helper.match, helper.local, helper.singletons = me.match, me.local, me.singletons
    helper.routine, helper.handled = me.routine, me.handled
    helper.entity = helper.failed_entity = 0


def _run_piece(data: Bytes, index: int) -> None:
    crew = bit_cast(ParallelJob, data)
    piece = crew.pieces[index]
    install(Slot.WORLD, piece.runner)
    install(Slot.LOG, piece.log)
    first = 0
    for table in crew.tables:
        begin, end = greatest(piece.begin - first, 0), least(piece.end - first, table.count)
        if begin < end:
            run_rows(piece.runner, crew.world, crew.routine, table, begin, end)
        first += table.count
    piece.finished = True


def _merge(me: Runner, crew: ParallelJob, count: int) -> None:
    """Take each piece's entries and output, up to and including the first that failed."""
    wanted = True
    for index in range(count):
        piece = crew.pieces[index]
        if wanted:
            _hand_out_handles(crew.world, piece.runner.queue)
            me.queue.take(piece.runner.queue)
            _pass_on(piece.log)
            me.failed_entity = piece.runner.failed_entity
        wanted = wanted and piece.finished
        piece.runner.queue.clear()
        piece.log.data.clear()


def _hand_out_handles(world: WorldState, queue: Queue) -> None:
    item = queue.items.items
    for run in queue.runs:
        if run.operation == Operation.SPAWN:
            for index in range(run.count):
                (item + index * run.size).cast(int)[0] = reserve_handle(world)
        item += run.count * run.size


def _pass_on(log: Log) -> None:
    size = log.data.count
    if size > 0 and context().slots[Slot.LOG]:
        copy_bytes(current(Log, Slot.LOG).data.extend(size), log.data.items, size)
    elif size > 0:
        host_log(log.data.items, size)


def free_crew(me: Runner) -> None:
    if me.crew:
        crew = bit_cast(ParallelJob, me.crew)
        for piece in crew.pieces:
            piece.runner.queue.release()
            free_runner(piece.runner)
            piece.log.data.release()
            free(piece.log)
            free(piece)
        crew.pieces.release()
        free(crew)
