"""Matches as a learner sees them: numbers read from their columns, and many stepped at once."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import export, inline, native, record
from tidemill.engine.core.primitives.numbers import (
    double,
    float32,
    int8,
    int16,
    int32,
    uint8,
    uint16,
    uint32,
)
from tidemill.engine.core.primitives.raw import Bytes, Ptr, free, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.math.hashing import mix
from tidemill.engine.world.host.lifecycle import free_world, new_match
from tidemill.engine.world.host.stepping import run_ticks
from tidemill.engine.world.schedule.tick import start_match
from tidemill.engine.world.storage.game_info import INPUT, OWNER
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import FIRST_ENTITY_TABLE, SINGLETONS, WorldState

# What each output row starts with. The observation follows.
REWARD, END, FIRST_OBSERVED = range(3)
ONGOING, TERMINATED, TRUNCATED = range(3)


@record
class Probe:
    """One scalar column, read from the first `rows` entities or, with 0, summed over them all."""

    component: int32
    offset: int32
    hops: Ptr[int32]  # For a number inside objects, its offset in each. The column holds the first.
    hop_count: int32
    kind: Kind
    size: int32
    rows: int32
    mine: int32  # Skip entities that another player owns.
    first: int32  # Where its first row goes in the output, and how far apart the rows are.
    spacing: int32


@inline
def _number(probe: Probe, at: Bytes) -> float32:
    if probe.kind == Kind.FLOAT:
        return at.cast(float32)[0] if probe.size == 4 else float32(at.cast(double)[0])
    is_signed = probe.kind == Kind.INT or (probe.kind == Kind.ENUM and probe.size >= 4)
    if probe.size == 1:
        return float32(at.cast(int8)[0] if is_signed else at.cast(uint8)[0])
    if probe.size == 2:
        return float32(at.cast(int16)[0] if is_signed else at.cast(uint16)[0])
    if probe.size == 4:
        return float32(at.cast(int32)[0] if is_signed else at.cast(uint32)[0])
    return float32(at.cast(int)[0])


@inline
def _place(probe: Probe, column: Bytes, row: int) -> Bytes:
    """Return where a row's number is, or null if an object on the way has not been set."""
    at = column + row * (size_of(Bytes) if probe.hop_count else probe.size)
    for hop in range(probe.hop_count):
        cell = at.cast(Bytes)[0]
        if not cell:
            return cell
        at = cell + probe.hops[hop]
    return at


@inline
def _is_anothers(table: Table, row: int, player: int) -> bool:
    """A `PlayerID` holds its number plus one."""
    return table.has(OWNER) and table.blocks[OWNER].data.cast(int32)[row] != player + 1


def _read(world: WorldState, probe: Probe, player: int, output: Ptr[float32]) -> None:
    singleton = world.game.components[probe.component].singleton
    taken = 0
    for index in range(
        SINGLETONS if singleton else FIRST_ENTITY_TABLE,
        SINGLETONS + 1 if singleton else world.tables.count,
    ):
        table = world.tables[index]
        if not table.has(probe.component):
            continue
        column = table.blocks[probe.component].data + probe.offset * table.capacity
        for row in range(table.count):
            if not (probe.mine and _is_anothers(table, row, player)):
                if at := _place(probe, column, row):
                    output[probe.first + taken * probe.spacing] += _number(probe, at)
                taken += 1
                if taken == probe.rows:
                    return


@export
def sense(
    world: WorldState, probes: Ptr[Probe], count: int, player: int, output: Ptr[float32]
) -> None:
    """Add what some probes read to an output of zeros."""
    for index in range(count):
        _read(world, probes[index], player, output)


@record
class Episode:
    world: "WorldState | None"
    seed: int  # Of the next match.
    steps: int


@native
class Episodes:
    """Single-player matches side by side. The host fills in all but `episodes` and `turn`."""

    episodes: Buffer[Episode]
    turn: Turn
    probes: Ptr[Probe]
    probe_count: int
    width: int  # Of a row of `outputs`.
    ticks: int  # To a step.
    most_steps: int
    outputs: Ptr[float32]
    states: Bytes  # ONGOING, TERMINATED or TRUNCATED for each.


@export
def open_episodes(count: int) -> Episodes:
    batch = Episodes()
    batch.episodes.resize(count)
    batch.turn = Turn()
    return batch


@export
def seed_episode(batch: Episodes, index: int, seed: int) -> None:
    batch.episodes[index].seed = seed


def _restart(batch: Episodes, episode: Episode) -> WorldState:
    old, episode.world = episode.world, None
    if old is not None:
        free_world(old)
    world = new_match(episode.seed)
    episode.world, episode.seed, episode.steps = world, mix(episode.seed) & 0x7FFFFFFF, 0
    runner().match = world
    start_match(world)
    batch.turn.add_presence(0, True)
    run_ticks(world, batch.turn, 1)
    return world


@export
def step_episodes(batch: Episodes, inputs: Bytes) -> None:
    """Give each match its input and step it. One that had ended starts again instead."""
    game = runner().game
    for index in range(batch.episodes.count):
        episode, output = batch.episodes[index], batch.outputs + index * batch.width
        world, is_new = episode.world, batch.states[index] != ONGOING
        if world is None or is_new:
            world = _restart(batch, episode)
        else:
            runner().match = world
            batch.turn.add_input(game, 0, inputs + index * game.components[INPUT].size, False)
            run_ticks(world, batch.turn, batch.ticks)
            episode.steps += 1
        for column in range(batch.width):
            output[column] = 0.0
        sense(world, batch.probes, batch.probe_count, 0, output)
        if is_new:
            output[REWARD], batch.states[index] = 0.0, ONGOING
        elif output[END] != 0.0:
            batch.states[index] = TERMINATED
        elif episode.steps == batch.most_steps:
            batch.states[index] = TRUNCATED


@export
def close_episodes(batch: Episodes) -> None:
    for episode in batch.episodes:
        if (world := episode.world) is not None:
            free_world(world)
    batch.episodes.release()
    batch.turn.release()
    free(batch)
