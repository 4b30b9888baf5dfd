"""What a platformer must do at any tick rate. This file is compiled, and also runs in CPython."""

from tidemill import Grid2, Random, float2, int2
from tidemill.physics import (
    Box,
    Level,
    Platformer,
    PlatformerSettings,
    Solid,
    Tile,
    TileGrid,
    move_and_slide,
    overlap,
)


class Trial:
    """A body one unit wide and tall, in a level."""

    def __init__(self, rate: int, level: Level, x: float, y: float) -> None:
        self.rate: int = rate
        self.level: Level = level
        self.settings: PlatformerSettings = PlatformerSettings()
        self.body: Platformer = Platformer(float2(x, y), float2(1, 1))
        self.peak: float2 = float2(x, y)
        self.jumps: int = 0

    def tick(self, run: float = 0.0, jump: bool = False, drop: bool = False) -> None:
        self.level.advance(1 / self.rate)
        self.body.step(self.settings, run, jump, drop, self.level, 1 / self.rate)
        self.peak = float2(
            max(self.peak.x, self.body.position.x), max(self.peak.y, self.body.position.y)
        )
        self.jumps += int(self.body.jumped)

    def play(self, seconds: float, run: float = 0.0, jump: bool = False) -> None:
        for _ in range(round(seconds * self.rate)):
            self.tick(run, jump)


def floor() -> Solid:
    return Solid(Box(float2(0, -1), float2(200, 1)))


def standing_on(solid: Solid, rate: int) -> Trial:
    trial = Trial(rate, Level(solids=[solid]), 0, 0)
    trial.play(0.2)
    assert trial.body.grounded
    return trial


def near(found: float, wanted: float, share: float) -> bool:
    return abs(found - wanted) <= abs(wanted) * share


def a_held_jump_peaks_at_its_height(rate: int) -> None:
    trial = standing_on(floor(), rate)
    assert near(trial.settings.gravity, 37.5, 1e-5) and near(
        trial.settings.launch_speed(3), 15, 1e-5
    )
    trial.play(1, jump=True)
    assert near(trial.peak.y, 3, 0.005) and trial.jumps == 1 and trial.body.grounded


def letting_go_cuts_a_jump(rate: int) -> None:
    trial = standing_on(floor(), rate)
    trial.play(0.1, jump=True)
    trial.play(0.5)
    assert near(trial.peak.y, 1.7344, 0.01)


def each_kind_of_jump_has_its_own_height(rate: int) -> None:
    trial = standing_on(floor(), rate)
    trial.settings.air_jump_height = 2
    for _ in range(3):
        trial.play(0.4, jump=True)
        trial.tick()
    assert trial.jumps == 2 and near(trial.peak.y, 5, 0.01)
    trial = standing_on(floor(), rate)
    trial.settings.jump_height = 0
    trial.play(0.2, jump=True)
    assert trial.jumps == 0 and trial.body.grounded


def speed_follows_the_graph(rate: int) -> None:
    trial = standing_on(floor(), rate)
    trial.play(0.2, run=1)
    assert near(trial.body.velocity.x, 6.0175, 0.001)
    trial.play(0.3, run=1)
    assert near(trial.body.velocity.x, 8, 1e-5)
    trial.play(0.3, run=-1)
    assert near(trial.body.velocity.x, -6.0175, 0.001)


def wind_carries_and_falls_are_limited(rate: int) -> None:
    trial = Trial(rate, Level(), 0, 0)
    trial.settings.air_drag, trial.settings.wind, trial.settings.max_fall = 2, float2(5, 0), 9
    trial.play(1)
    assert near(trial.body.velocity.x, 4.3233, 1e-4) and trial.body.velocity.y == -9


def a_late_press_jumps_within_coyote_time(rate: int) -> None:
    for share in (15, 6):
        trial = standing_on(Solid(Box(float2(0, -1), float2(1, 1))), rate)
        while trial.body.grounded:
            trial.tick(run=1)
        trial.play(1 / share, run=1)
        trial.tick(jump=True)
        assert trial.body.jumped == (share == 15)


def an_early_press_is_buffered(rate: int) -> None:
    for share in (15, 6):
        trial = Trial(rate, Level(solids=[floor()]), 0, 2.98)  # It lands after 0.4 s.
        trial.play(0.4 - 1 / share)
        trial.play(0.3, jump=True)
        assert trial.jumps == int(share == 15)


def slopes_keep_a_runner_grounded(rate: int) -> None:
    rows = ["##\\        /##", "###\\      /###", "####\\    /####", "##############"]
    trial = Trial(rate, Level(TileGrid.from_text(rows)), 0.5, 4.5)
    trial.play(0.1)
    for _ in range(rate * 17 // 10):
        trial.tick(run=1)
        assert trial.body.grounded
    assert trial.body.position.x > 12.5 and near(trial.peak.y, 4.5, 0.001)
    trial = Trial(rate, trial.level, 3.8, 3.8)
    trial.play(0.5)
    assert trial.body.grounded and near(trial.body.position.x, 3.8, 1e-6)


def one_way_ledges_hold_only_from_above(rate: int) -> None:
    trial = Trial(rate, Level(TileGrid.from_text(["---", "   ", "###"])), 1.5, 1.5)
    trial.play(0.1)
    trial.play(1, jump=True)
    assert trial.body.grounded and near(trial.body.position.y, 3.5, 0.001)
    trial.tick(drop=True)
    trial.play(0.6)
    assert trial.body.grounded and near(trial.body.position.y, 1.5, 0.001)


def a_wall_jump_leaves_the_wall(rate: int) -> None:
    trial = Trial(rate, Level(solids=[Solid(Box(float2(1, 0), float2(1, 99)))]), 0, 0)
    trial.play(0.2, run=1)
    start = trial.body.position
    trial.play(0.3, run=1, jump=True)
    assert trial.jumps == 1 and trial.body.position.x < -1
    assert near(trial.body.position.y - start.y, 2.5, 0.05)


def a_jump_keeps_the_floors_momentum(rate: int) -> None:
    for solid in (Solid(floor().box, velocity=float2(2, 0)), Solid(floor().box, conveyor=2)):
        trial = standing_on(solid, rate)
        start = trial.body.position.x
        trial.tick(jump=True)
        while not trial.body.grounded:
            trial.tick(jump=True)
        assert near(trial.body.position.x - start, 1.6, 0.05)


def ice_neither_carries_nor_brakes(rate: int) -> None:
    trial = standing_on(Solid(floor().box, velocity=float2(2, 0), grip=0), rate)
    assert trial.body.position.x == 0
    trial.body.velocity = float2(-3, 0)
    trial.play(0.5)
    assert near(trial.body.position.x, -1.5, 0.001)


def a_lift_keeps_its_rider(rate: int) -> None:
    for shape in (Tile.SOLID, Tile.ONE_WAY):
        lift = Solid(floor().box, shape=shape)
        trial = standing_on(lift, rate)
        for rise in (6.0, -6.0, 0.0):
            lift.velocity = float2(0, rise)
            for _ in range(rate // 5):
                trial.tick()
                assert trial.body.grounded and near(
                    trial.body.position.y - lift.box.center.y, 1, 0.005
                )


def up_turns_the_controls(rate: int) -> None:
    trial = Trial(rate, Level(solids=[Solid(Box(float2(-1, 0), float2(1, 99)))]), 0, 0)
    trial.settings.up = float2(1, 0)
    trial.play(0.1)
    trial.play(0.6, run=1, jump=True)
    assert near(trial.peak.x, 3, 0.005) and trial.body.position.y < -2


def nothing_tunnels(seed: int, moves: int) -> None:
    """Throw a box about a closed room of random tiles, at every speed."""
    dice = Random(seed)
    cells: Grid2[Tile] = Grid2(14, 14)
    for at in cells:
        if min(at.x, at.y) == 0 or max(at.x, at.y) == 13:
            cells[at] = Tile.SOLID
        elif max(at.x, at.y) > 3 and dice.next_int(5) == 0:
            cells[at] = Tile(dice.next_int(1, 7))
    tiles = TileGrid(cells)
    level, box = Level(tiles), Box(float2(2, 2), dice.next_float2(float2(0.05), float2(1.5)))
    for _ in range(moves):
        velocity = dice.next_float2_direction() * 10.0 ** dice.next_float(-2, 5)
        contacts = move_and_slide(box, velocity, 1, level, snap=dice.next_float(-1, 1))
        box = Box(contacts.position, box.size)
        assert not contacts.stuck and 1 < box.center.x < 13 and 1 < box.center.y < 13
        for index in range(9):
            at = tiles.cell_at(box.center) + int2(index % 3, index // 3) - 1
            if cells[at] == Tile.SOLID:
                inside = overlap(box, tiles.box_of(at))
                assert inside is None or inside.depth < 1e-4


def wild_play_stays_in_bounds(seed: int, origin: float) -> None:
    """Mash the buttons among slopes and moving solids, which may squeeze but never bury."""
    dice = Random(seed)
    rows = ["#" * 12, *["#          #"] * 3, "#  --    # #", "#/\\   /#\\ /#", "#" * 12]
    level = Level(TileGrid.from_text(rows, float2(origin)))
    for shape in (Tile.SOLID, Tile.ONE_WAY, Tile.SLOPE_UP):
        level.solids.append(Solid(Box(float2(8, 4) + origin, float2(2, 0.7)), shape=shape))
    trial = Trial(dice.choice([30, 60, 120]), level, origin + 4, origin + 4.5)
    trial.body.size = dice.next_float2(float2(0.3), float2(0.95))
    for _ in range(200):
        for solid in level.solids:
            goal = origin + dice.next_float2(float2(12, 7))
            solid.velocity = (goal - solid.box.center) * dice.next_float(4)
        trial.play(0.2, dice.next_float(-1.5, 1.5), dice.next_bool())
        x, y = trial.body.position - origin
        assert 1 < x < 11 and 1 < y < 6
        assert level.tiles.cells[level.tiles.cell_at(trial.body.position)] != Tile.SOLID


CHECKS = [
    a_held_jump_peaks_at_its_height,
    letting_go_cuts_a_jump,
    each_kind_of_jump_has_its_own_height,
    speed_follows_the_graph,
    wind_carries_and_falls_are_limited,
    a_late_press_jumps_within_coyote_time,
    an_early_press_is_buffered,
    slopes_keep_a_runner_grounded,
    one_way_ledges_hold_only_from_above,
    a_wall_jump_leaves_the_wall,
    a_jump_keeps_the_floors_momentum,
    ice_neither_carries_nor_brakes,
    a_lift_keeps_its_rider,
    up_turns_the_controls,
]
