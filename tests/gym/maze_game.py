"""Players walk along a corridor, leaving a trail."""

from tidemill import (
    Color,
    Draw,
    Grid2,
    Grid3,
    Owner,
    PlayerID,
    PlayerJoined,
    Query,
    Random,
    component,
    field,
    float2,
    on,
    player_input,
    settings,
    singleton,
    spawn,
    system,
    view,
)

settings(max_players=2)
GOAL = 5


@player_input
class Controls:
    move: int = 0


@component
class Walker:
    place: int = 0
    to_goal: int = 0
    reward: float = 0.0
    done: bool = False
    allowed: list[bool] = field(default_factory=lambda: [True, True, True])


@singleton
class Maze:
    visits: Grid2[int] = field(default_factory=lambda: Grid2(GOAL + 1, 2))
    blocks: Grid3[int] = field(default_factory=lambda: Grid3(2, 3, 4))
    board: list[list[int]] = field(default_factory=lambda: [[1, 2, 3], [4, 5]])
    trail: list[float2] = field(default_factory=list)
    names: dict[int, int] = field(default_factory=dict)
    luck: float = 0.0


@singleton(local=True)
class Shown:
    frames: int = 0


@on(PlayerJoined)
def join(joined: PlayerJoined) -> None:
    spawn(Walker(), Owner(joined.player))


@system
def walk(walker: Walker, controls: Controls, maze: Maze) -> None:
    if controls.move == 99:
        raise ValueError("off the map")
    walker.place = min(max(walker.place + controls.move, 0), GOAL)
    walker.to_goal = GOAL - walker.place
    walker.reward, walker.done = controls.move, walker.place == GOAL
    walker.allowed = [walker.place > 0, True, True]
    maze.luck = Random.next_float(0, 1)
    if controls.move:
        maze.visits[walker.place, 1] += 1
        maze.blocks[1, 2, 3] = walker.place
        maze.trail.append(float2(walker.place, 9))


def distances(player: PlayerID, walkers: Query[Walker, Owner], maze: Maze) -> list[float]:
    mine = [float(walker.to_goal) for _, walker, owner in walkers if owner.player == player]
    return [*mine, len(maze.trail)]


@view
def show(shown: Shown, maze: Maze) -> None:
    shown.frames += 1
    Draw.clear(Color(shown.frames / 50, len(maze.trail) / 20, maze.luck))
