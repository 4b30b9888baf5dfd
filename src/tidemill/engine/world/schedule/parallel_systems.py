"""Running a system's rows on several threads.

Each share records on a queue and a log of its own. They are merged in row order, and only then
do spawns get their handles, so the outcome is that of one thread.
"""

from tidemill.engine.core.log import Log, host_log
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.sweeping import sweep_after_shares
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
from tidemill.engine.world.schedule.sweep_roots import freeing_garbage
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
    shares: Buffer[RowShare]


def run_system(me: Runner, world: WorldState, routine: Routine) -> None:
    """Run a system, on several threads if it allows that and has enough to do."""
    selection = routine.selection
    threads = thread_count() if routine.splits else 1
    world.packings.clear()
    world.packed.clear()
    if selection is not None and (threads > 1 or routine.pack):
        tables, rows = world.selected[selection.number], 0
        for table in tables:
            rows += table.count
        if routine.pack:
            routine.pack(quotient(rows, threads))
        shares = least(quotient(rows * routine.cost, LEAST_SHARE), rows)
        if threads > 1 and shares > 1:
            threads = least(shares, threads)
            each = least(1 + quotient(shares, threads * SHARES_IN_A_SPARE), PIECES_FOR_A_THREAD)
            _run_split(me, world, routine, tables, rows, threads * each)
            return
    run_everywhere(me, world, routine)


def _run_split(
    me: Runner, world: WorldState, routine: Routine, tables: Buffer[Table], rows: int, count: int
) -> None:
    if not me.job:
        me.job = bit_cast(Bytes, ParallelJob())
    job = bit_cast(ParallelJob, me.job)
    job.world, job.routine, job.tables = world, routine, tables
    begin_routine(me, world, routine)
    for table in tables:
        stamp_writes(world, routine, table)
    size = quotient(rows + count - 1, count)
    if size > 64:
        size = (size + 15) & ~15  # So that two threads seldom write one cache line.
    for index in range(count):
        if index == job.shares.count:
            job.shares.append(_new_piece(me))
        _assign_rows(me, job.shares[index], index * size, least((index + 1) * size, rows))
    log = context().slots[Slot.LOG]
    try:
        run_chunks(code_of(_run_piece), me.job, count)
    finally:
        install(Slot.WORLD, me)
        install(Slot.LOG, log)
        _merge(me, job, count)
    sweep_after_shares()


def _new_piece(me: Runner) -> RowShare:
    share = RowShare()
    share.log = Log()
    share.runner = new_runner(me.game)
    share.runner.queue = Queue()
    share.runner.in_match = share.runner.defers_handles = True
    return share


def _assign_rows(me: Runner, share: RowShare, begin: int, end: int) -> None:
    share.begin, share.end, share.finished = begin, end, False
    helper = share.runner
    helper.match, helper.local, helper.singletons = me.match, me.local, me.singletons
    helper.routine, helper.handled = me.routine, me.handled
    helper.entity = helper.failed_entity = 0


def _run_piece(data: Bytes, index: int) -> None:
    job = bit_cast(ParallelJob, data)
    share = job.shares[index]
    install(Slot.WORLD, share.runner)
    install(Slot.LOG, share.log)
    first = 0
    with freeing_garbage(is_share=True):
        for table in job.tables:
            begin, end = greatest(share.begin - first, 0), least(share.end - first, table.count)
            if begin < end:
                run_rows(share.runner, job.world, job.routine, table, begin, end)
            first += table.count
    share.finished = True


def _merge(me: Runner, job: ParallelJob, count: int) -> None:
    """Take each piece's entries and output, up to and including the first that failed."""
    wanted = True
    for index in range(count):
        share = job.shares[index]
        if wanted:
            _hand_out_handles(job.world, share.runner.queue)
            me.queue.take(share.runner.queue)
            _pass_on(share.log)
            me.failed_entity = share.runner.failed_entity
        wanted = wanted and share.finished
        share.runner.queue.clear()
        share.log.data.clear()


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


def free_job(me: Runner) -> None:
    if me.job:
        job = bit_cast(ParallelJob, me.job)
        for share in job.shares:
            share.runner.queue.release()
            free_runner(share.runner)
            share.log.data.release()
            free(share.log)
            free(share)
        job.shares.release()
        free(job)
