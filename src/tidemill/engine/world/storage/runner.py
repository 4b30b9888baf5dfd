"""What the running code works on. Each thread has a `Runner` in its context."""

from collections.abc import Iterator
from contextlib import contextmanager

from tidemill.engine.core.memory.buffer import Buffer, allocate_native
from tidemill.engine.core.primitives.context import Slot, context, current
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import inline, native
from tidemill.engine.core.primitives.numbers import float32, uint8, uint16
from tidemill.engine.core.primitives.raw import Bytes, Code, Ptr, free, host_free, size_of
from tidemill.engine.world.storage.command_queue import CommandQueue
from tidemill.engine.world.storage.game_info import GameInfo, Routine
from tidemill.engine.world.storage.observers import TickObserver
from tidemill.engine.world.storage.queue import Queue
from tidemill.engine.world.storage.referee import Referee
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState

LONGEST_RANGE = 1 << 13  # Of the rows that a routine is given at once.
FLAGS_IN_A_WORD = 64  # As bits.
FLAGS_SIZE = LONGEST_RANGE + FLAGS_IN_A_WORD
STRIP = 16  # Rows: one cache line of a 32-bit column, and one vector of flags.


@native
class FlaggedRows:
    """Those of the running range that set their flags, counted from its start."""

    scanned: int  # How many flags have been looked at.
    count: int
    rows: Ptr[uint16]  # A scan also writes to the one after the last.


@native
class Runner:
    """One machine's view of a game, or one worker's share of a system."""

    game: GameInfo
    match: WorldState | None  # The match that is ticking, or that local code sees.
    verified: WorldState | None  # The match as the server has confirmed it, if that differs.
    verified_alpha: float32
    correct: Code[[WorldState], None]  # Adds the errors of predictions to what was just blended.
    local: WorldState
    player: int  # This machine's, or -1.
    in_match: bool  # Match code is running.
    in_editor: bool
    frame_dt: float32

    queue: Queue  # Where changes to the match are recorded.
    defers_handles: bool  # On a worker, spawns get their handles when queues are merged.
    singletons: Table  # The match's, or a local handler's copies of them.
    routine: Routine | None
    handled: int  # How many handlers have run in this tick.
    entity: int  # The running entity. Only code that needs it sets it.
    entity_is_local: bool
    failed_entity: int
    failed_tick: int  # Of the match code that last began, or -1 if local code has run since.
    event: Bytes
    input: Bytes  # Of the running entity's owner.
    last_input: Bytes
    verified_table: Table  # Where the running entity is in the verified world.
    verified_row: int
    sender: int  # The player whose command is running, or -1.
    flags: Ptr[bool]  # A flag for each row of the running range.
    flagged: FlaggedRows
    flagged_items: Buffer[uint8]  # Their items, as columns whose stride is `FLAGS_SIZE`.
    copies: Ptr[Bytes]  # By component: the running entity's working copy, where `set` can reach it.

    pending: CommandQueue  # The commands that local code has sent, and no tick has run.
    referee: Referee | None
    sent_in_frame: int  # How many it has sent since a session last settled.
    announced: Queue  # The engine's own local events, which go first in the frame's drain.
    local_fields: Queue  # Kept while a match goes back.
    listening: Bytes  # The `LocalHandlers` of `local_handlers.py`.
    job: Bytes  # The `ParallelJob` of `parallel_systems.py`.
    observers: Buffer[TickObserver]
    profiler: Code[[int], None]


@inline
def runner() -> Runner:
    """Return this thread's runner."""
    return current(Runner, Slot.WORLD)


@inline
def has_runner() -> bool:
    """Say whether this thread has a game. One that only draws or reads files need not."""
    return bool(context().slots[Slot.WORLD])


@inline
def end_zone(me: Runner, part: int) -> None:
    """Tell the profiler, if it is on, which `ProfileZone` has just ended."""
    if unlikely(bool(me.profiler)):
        me.profiler(part)


def add_observer(state: Bytes) -> TickObserver:
    """Return a new observer, to be given its functions at once."""
    observers = runner().observers
    observers.resize(len(observers) + 1)
    observers[len(observers) - 1].state = state
    return observers[len(observers) - 1]


def remove_observer(state: Bytes) -> None:
    observers, kept = runner().observers, 0
    for index in range(len(observers)):
        if observers[index].state != state:
            observers[kept] = observers[index]
            kept += 1
    observers.count = kept


@inline
def notify_observers(world: WorldState, turn: Turn) -> None:
    """Show a turn that is about to run, and will not be taken back."""
    for observer in runner().observers:
        if observer.before_tick:
            observer.before_tick(observer.state, world, turn)


@contextmanager
def before_referee() -> Iterator[None]:
    """Let any referee hear the events of a block, whose match code will not be run again."""
    referee = runner().referee
    if referee is not None:
        referee.is_listening = True
    try:
        yield
    finally:
        if referee is not None:
            referee.is_listening = False


def schedule_commands(tick: int) -> None:
    """Let the commands that local code has sent run from a tick on."""
    me = runner()
    if (referee := me.referee) is not None and len(me.pending) > me.pending.scheduled():
        referee.sort_commands()
    me.pending.schedule(tick)


def new_runner(game: GameInfo) -> Runner:
    """Make a runner with the parts that every thread has."""
    me = Runner()
    me.game = game
    me.player = me.sender = -1
    me.flags = allocate_native(FLAGS_SIZE).cast(bool)
    me.flagged = FlaggedRows()
    me.flagged.rows = allocate_native((LONGEST_RANGE + 1) * size_of(uint16)).cast(uint16)
    me.copies = allocate_native(game.components.count * size_of(Bytes)).cast(Bytes)
    return me


def free_runner(me: Runner) -> None:
    host_free(me.flags.cast(uint8))
    host_free(me.flagged.rows.cast(uint8))
    free(me.flagged)
    host_free(me.copies.cast(uint8))
    me.flagged_items.release()
    me.observers.release()
    free(me)
