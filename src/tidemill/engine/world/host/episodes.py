"""Many matches stepped side by side for a learner, on every core.

Each player of each match has a row in the batch's arrays. A match is stepped by one thread, which
shares nothing with the others meanwhile, so the number of threads never changes a result.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.scratch import arena_of, reset_scratch
from tidemill.engine.core.primitives.context import Slot, context, install
from tidemill.engine.core.primitives.instructions import least, quotient
from tidemill.engine.core.primitives.marks import export, inline, native, record
from tidemill.engine.core.primitives.raw import Bytes, Ptr, bit_cast, code_of, free
from tidemill.engine.core.workers import run_chunks, thread_count, thread_index
from tidemill.engine.math.hashing import mix
from tidemill.engine.world.host.lifecycle import close_game, free_world, new_match, open_game
from tidemill.engine.world.host.probes import Sensor, add_reading, take_reading
from tidemill.engine.world.host.stepping import run_ticks
from tidemill.engine.world.schedule.tick import run_tick, start_match
from tidemill.engine.world.storage.game_info import INPUT, PLAYER_JOINED, GameInfo
from tidemill.engine.world.storage.runner import Runner, runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState

ONGOING, TERMINATED, TRUNCATED = range(3)
KEEP_MATCH, NEXT_SEED = -2, -1  # In place of a seed.
REWARD, END, FIRST_OBSERVED = range(3)  # The order of a batch's sensors.
CHUNKS_FOR_A_THREAD = 8


@record
class Episode:
    world: "WorldState | None"
    viewer: "Runner | None"  # In a batch that is drawn, the match's own local state.
    seed: int  # Of the next match.
    steps: int
    playing: int  # How many players have not ended.


@record
class Stepper:
    """What one thread steps its matches with."""

    me: Runner
    turn: Turn
    failed_chunk: int  # Or -1.
    failed_in: Runner


@native
class Episodes:
    """The host fills in the fields from `players` on."""

    game: GameInfo
    episodes: Buffer[Episode]
    steppers: Buffer[Stepper]
    chunk_size: int
    inputs: Bytes  # One for each row, while stepping.
    seeds: Ptr[int]  # One for each match, while restarting.

    players: int
    ticks: int  # To a step.
    most_steps: int
    is_drawn: bool
    idle: Bytes  # The input of a player who has ended.
    sensors: Ptr[Sensor]
    sensor_count: int
    states: Bytes  # ONGOING, TERMINATED or TRUNCATED for each row.


@export
def opening_ticks() -> int:
    """Count the ticks before a first observation.

    Handlers of a join run after the systems, which so need a second tick to see what they made.
    """
    return 2 if runner().game.events[PLAYER_JOINED].handlers.count > 0 else 1


@contextmanager
def _keeping_runner() -> Iterator[None]:
    me = runner()
    try:
        yield
    finally:
        install(Slot.WORLD, me)


@contextmanager
def _alone() -> Iterator[None]:
    """Make this thread forget the others, whose arenas a collection would otherwise reset."""
    arena, worker = arena_of(context()), context().slots[Slot.WORKERS]
    helper, arena.helper = arena.helper, None
    install(Slot.WORKERS, Bytes())
    try:
        yield
    finally:
        arena.helper = helper
        install(Slot.WORKERS, worker)


@export
def open_episodes(count: int) -> Episodes:
    batch = Episodes()
    batch.game = runner().game
    batch.episodes.resize(count)
    batch.steppers.resize(thread_count())
    batch.chunk_size = 1 + quotient(count - 1, thread_count() * CHUNKS_FOR_A_THREAD)
    with _keeping_runner():
        for stepper in batch.steppers:
            stepper.me, stepper.turn, stepper.failed_chunk = open_game(batch.game), Turn(), -1
    return batch


@export
def restart_episodes(batch: Episodes, seeds: Ptr[int]) -> None:
    """Start each match anew with its seed, or as `KEEP_MATCH` or `NEXT_SEED` says."""
    batch.seeds = seeds
    _run(batch)


@export
def step_episodes(batch: Episodes, inputs: Bytes) -> None:
    """Give each player an input and step each match. One that had ended starts again instead."""
    batch.seeds, batch.inputs = Ptr[int](), inputs
    _run(batch)


def _run(batch: Episodes) -> None:
    count = 1 + quotient(batch.episodes.count - 1, batch.chunk_size)
    try:
        run_chunks(code_of(_run_chunk), bit_cast(Bytes, batch), count)
    except BaseException:
        _blame(batch, count)
        raise


def _blame(batch: Episodes, lowest: int) -> None:
    """Tell the caller's runner which routine, tick and entity the failure is from."""
    me = runner()
    for stepper in batch.steppers:
        if 0 <= stepper.failed_chunk < lowest:
            lowest, failed = stepper.failed_chunk, stepper.failed_in
            me.routine, me.failed_tick = failed.routine, failed.failed_tick
            me.failed_entity, me.entity_is_local = failed.failed_entity, False


def _run_chunk(data: Bytes, chunk: int) -> None:
    batch = bit_cast(Episodes, data)
    stepper = batch.steppers[thread_index()]
    if stepper.failed_chunk >= 0:  # Its exception is in the arena, which a tick would reset.
        return
    first = chunk * batch.chunk_size
    with _keeping_runner(), _alone():
        install(Slot.WORLD, stepper.me)
        try:
            for index in range(first, least(first + batch.chunk_size, batch.episodes.count)):
                _advance(batch, stepper.turn, index)
        except BaseException:
            stepper.failed_chunk, stepper.failed_in = chunk, runner()
            raise


@inline
def _advance(batch: Episodes, turn: Turn, index: int) -> None:
    episode, first = batch.episodes[index], index * batch.players
    if batch.seeds:
        if batch.seeds[index] == KEEP_MATCH:
            return
        episode.seed = episode.seed if batch.seeds[index] == NEXT_SEED else batch.seeds[index]
        episode.playing = 0
    for row in range(first, first + batch.players):
        batch.sensors[REWARD].output[row] = 0.0
    world = episode.world
    if world is None or episode.playing == 0:
        world = _restart(batch, turn, episode, first)
    else:
        _step(batch, turn, episode, world, first)
    for number in range(FIRST_OBSERVED, batch.sensor_count):
        for player in range(batch.players):
            take_reading(world, batch.sensors[number], player, first + player)


def _restart(batch: Episodes, turn: Turn, episode: Episode, first: int) -> WorldState:
    _end(episode)
    if batch.is_drawn:
        episode.viewer = open_game(batch.game)
    world = new_match(episode.seed)
    episode.world, episode.seed = world, mix(episode.seed) & 0x7FFFFFFF
    episode.steps, episode.playing = 0, batch.players
    world.heard = batch.is_drawn
    if batch.is_drawn:
        runner().match, runner().player = world, 0
    start_match(world)
    for player in range(batch.players):
        turn.add_presence(player, True)
        batch.states[first + player] = ONGOING
    for _ in range(opening_ticks()):
        _tick(batch, turn, world)
    return world


@inline
def _step(batch: Episodes, turn: Turn, episode: Episode, world: WorldState, first: int) -> None:
    if (viewer := episode.viewer) is not None:
        install(Slot.WORLD, viewer)
    size, states = batch.game.components[INPUT].size, batch.states + first
    for _ in range(batch.ticks):
        for player in range(batch.players):
            given = batch.inputs + (first + player) * size
            turn.add_input(batch.game, player, batch.idle if states[player] else given, False)
        _tick(batch, turn, world)
        for player in range(batch.players):
            if states[player] == ONGOING and _score(batch, world, player, first + player):
                states[player], episode.playing = TERMINATED, episode.playing - 1
        if episode.playing == 0:
            break
    episode.steps += 1
    if episode.steps == batch.most_steps:
        episode.playing = 0
        for player in range(batch.players):
            states[player] = TRUNCATED if states[player] == ONGOING else TERMINATED


@inline
def _score(batch: Episodes, world: WorldState, player: int, row: int) -> bool:
    """Add a tick's reward to a player's, and say whether the player has ended."""
    add_reading(world, batch.sensors[REWARD], player, batch.sensors[REWARD].output + row)
    take_reading(world, batch.sensors[END], player, row)
    return batch.sensors[END].output[row] != 0.0


@inline
def _tick(batch: Episodes, turn: Turn, world: WorldState) -> None:
    if batch.is_drawn:  # Views may have sent commands.
        run_ticks(world, turn, 1)
    else:
        run_tick(world, turn)
        turn.clear()


def _end(episode: Episode) -> None:
    """Free a match and its viewer."""
    world, viewer = episode.world, episode.viewer
    episode.world, episode.viewer = None, None
    with _keeping_runner():
        if viewer is not None:
            install(Slot.WORLD, viewer)
        if world is not None:
            free_world(world)
        if viewer is not None:
            close_game()


@export
def abandon_episodes(batch: Episodes) -> None:
    """Drop every match, as the host must once it has read a failure."""
    reset_scratch()
    runner().routine = None
    for episode in batch.episodes:
        _end(episode)
    for stepper in batch.steppers:
        stepper.turn.clear()
        stepper.failed_chunk = -1


@export
def close_episodes(batch: Episodes) -> None:
    abandon_episodes(batch)
    with _keeping_runner():
        for stepper in batch.steppers:
            install(Slot.WORLD, stepper.me)
            close_game()
            stepper.turn.release()
    batch.episodes.release()
    batch.steppers.release()
    free(batch)
