"""Waiting tasks, and resuming them.

A task is a cell of its live variables and the number of its wait, in a list in a singleton. So
tasks are hashed, saved and rolled back with the rest of their world.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import float32, int32, uint8
from tidemill.engine.core.primitives.raw import address_of, bit_cast
from tidemill.engine.world.api.waits import Delay
from tidemill.engine.world.schedule.dispatch import run_handler
from tidemill.engine.world.schedule.tick import time_of
from tidemill.engine.world.storage.allocation import selects
from tidemill.engine.world.storage.game_info import Routine
from tidemill.engine.world.storage.runner import Runner, runner
from tidemill.engine.world.storage.world_state import SINGLETONS, WorldState

T = TypeVar("T")

ENDED = -1
LONGEST_WAIT = 1 << 60
CLOSE_ENOUGH = 1e-4  # Seconds.


class Task:
    """Each async function has a subclass, whose fields are its variables."""

    routine: int32  # Its index among the game's tasks of this world.
    state: int32  # Which wait it is at.
    entity: int  # What it belongs to, or 0 for the world.
    entity_is_local: bool
    due: int  # The tick or frame that it waits for, or ENDED.
    seconds: float32  # The frame time that it then still waits.


@record
@mark(role="singleton", read_only=True)
@dataclass
class Tasks(Generic[T]):
    """The match's tasks, in the order they started."""

    waiting: list[T]


@record
@mark(role="singleton", local=True, read_only=True)
@dataclass
class LocalTasks(Generic[T]):
    """This machine's tasks, in the order they started."""

    waiting: list[T]


@inline
def _world(me: Runner) -> WorldState:
    return bit_cast(WorldState, me.match) if me.in_match else me.local


@inline
def _now(me: Runner) -> int:
    return time_of(_world(me)).tick if me.in_match else me.local.tick


def _waiting(me: Runner, singleton: int) -> list[Task]:
    return _world(me).tables[SINGLETONS].blocks[singleton].data.cast(Tasks[Task])[0].waiting


@mark(starts_task=True, needs_entity=True)
def begin_task(task: Task, of_match: tuple[int, int], of_machine: tuple[int, int]) -> None:
    """List a new task. Each pair is a world's singleton, and the task's routine in that world."""
    me = runner()
    singleton, task.routine = of_match if me.in_match else of_machine
    task.entity, task.entity_is_local, task.due = me.entity, me.entity_is_local, ENDED
    _waiting(me, singleton).append(task)


def suspend(task: Task, delay: Delay) -> bool:
    """Start a wait, or say that it is too short to be one."""
    if delay._steps <= 0:
        return False
    task.due = _now(runner()) + least(delay._steps, LONGEST_WAIT)
    task.seconds = delay._seconds
    return True


@mark(starts_task=True)
def running_task() -> Task:
    """Return the task that is being resumed, and run for its entity."""
    me = runner()
    task = me.event.cast(Task)[0]
    me.entity, me.entity_is_local = task.entity, task.entity_is_local
    return task


def resume_tasks(singleton: int) -> None:
    """Run the running world's tasks that are due, and forget those that have ended."""
    me = runner()
    routines = me.game.tasks if me.in_match else me.game.local_tasks
    waiting, now, index = _waiting(me, singleton), _now(me), 0
    me.sender = -1
    while index < len(waiting):
        _visit(me, waiting[index], routines, now)
        index += 1
    kept = 0
    for index in range(len(waiting)):
        if waiting[index].due != ENDED:
            if kept < index:
                waiting[kept] = waiting[index]
            kept += 1
    if kept < len(waiting):
        del waiting[kept:]


@inline
def _visit(me: Runner, task: Task, routines: Buffer[Routine], now: int) -> None:
    if task.due == ENDED:
        return
    world = me.match if task.entity != 0 and not task.entity_is_local else _world(me)
    if world is None or not 0 <= task.routine < len(routines):
        task.due = ENDED
    elif task.entity != 0 and not _still_has(world, task.entity, routines[task.routine]):
        task.due = ENDED
    elif task.due <= now:
        task.seconds -= 0.0 if me.in_match else me.frame_dt
        if task.seconds <= CLOSE_ENOUGH:
            task.due, task.seconds = ENDED, 0.0
            held = task
            me.event = address_of(held).cast(uint8)
            run_handler(me, _world(me), routines[task.routine], task.entity)


def _still_has(world: WorldState, entity: int, routine: Routine) -> bool:
    slot, selection = world.find(entity), routine.selection
    return bool(slot) and (selection is None or selects(selection, world.tables[slot[0].table]))
