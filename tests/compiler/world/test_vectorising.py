"""Row loops become vector loops, and give what plain arithmetic gives."""

import numpy as np
import pytest

import tidemill
from tests.games import game_fixture, write_game

game = game_fixture("""
    SIDE = 100.0

    @component
    class Particle:
        position: float2
        velocity: float2

    @system
    def move(particle: Particle, time: Time) -> None:
        particle.velocity.y -= 9.81 * float32(time.dt)
        particle.position += particle.velocity * time.dt
        if particle.position.y < 0:
            particle.position.y = -particle.position.y
            particle.velocity.y *= -0.9
        if particle.position.x < 0:
            particle.position.x = -particle.position.x
            particle.velocity.x = -particle.velocity.x
        elif particle.position.x > SIDE:
            particle.position.x = 2 * SIDE - particle.position.x
            particle.velocity.x = -particle.velocity.x

    @component
    class Machine:
        state: int32
        timer: int32

    def enter(machine: Machine, state: int, timer: int) -> None:
        machine.state, machine.timer = state, timer

    @system
    def advance(machine: Machine) -> None:
        machine.timer -= 1
        if machine.timer <= 0:
            if machine.state == 0:
                enter(machine, 1, 3)
            elif machine.state == 1:
                enter(machine, 2, 1)
            else:
                enter(machine, 0, 2)

    @component
    class Resting:
        pass

    @system(without=Resting)
    def rest(entity: Entity, machine: Machine) -> None:
        if machine.state == 2:
            entity.add(Resting())

    @singleton
    class Total:
        timers: int = 0

    @system
    def count(machine: Machine, total: Total) -> None:
        total.timers += machine.timer

    @component
    class Ship:
        x: float
        speed: float
        fuel: int32 = 0

    @system
    def wrap(ship: Ship, time: Time) -> None:
        ship.fuel += 1
        ship.x = (ship.x + ship.speed) % SIDE
        assert ship.fuel < 1000

    @component
    class Puck:
        speed: float
        grip: float

    @system
    def slow(puck: Puck, time: Time) -> None:
        if puck.speed > 1:
            puck.speed *= puck.grip * 0.5**time.dt

    @component
    class Well:
        x: float

    @event
    class Fell:
        x: float

    @singleton
    class Falls:
        order: list[float] = field(default_factory=list)

    @system
    def pull(puck: Puck, wells: Query[Well]) -> None:
        for _, well in wells:
            if abs(well.x - puck.speed) < 0.5:
                send(Fell(puck.speed))
            puck.grip += well.x * 1e-12

    @on(Fell)
    def note(fell: Fell, falls: Falls) -> None:
        falls.order.append(fell.x)

    @start
    def scatter() -> None:
        for x in (900, 3, 64, 1002):
            spawn(Well(x))
        for index in range(1003):
            spawn(Particle(float2(index % 100, index % 7), float2(index % 50 - 25, 0)))
            spawn(Machine(0, index % 9))
            spawn(Ship(index, 3e12 if index % 250 == 5 else -index / 4), Puck(index, 1))
""")


@pytest.fixture(scope="module")
def schedule(game):
    return {part.split()[0]: part for part in game.schedule().split(". ")[1:]}


@pytest.mark.parametrize("system", ["move", "advance", "rest", "wrap", "slow", "pull"])
def test_the_optimised_loop_works_on_vectors(schedule, system):
    assert "  vectorised" in schedule[system] and "split over threads" in schedule[system]


def test_the_schedule_names_the_line_that_keeps_a_system_on_one_thread(game, schedule):
    with open(game.files[0]) as file:
        line = [text.strip() for text in file].index("total.timers += machine.timer") + 1
    assert "writes the singleton `Total.timers`" in schedule["count"]
    assert f"game.py:{line})" in schedule["count"]


def test_particles_end_with_the_bits_that_numpy_gives(game):
    match, single = game.match(), np.float32
    (x, y), (vx, vy) = (match.column("Particle", name).T for name in ("position", "velocity"))
    dt = single(1) / single(60)
    for _ in range(200):
        vy = vy - single(9.81) * dt
        x, y = x + vx * dt, y + vy * dt
        y, vy = np.abs(y), np.where(y < 0, vy * single(-0.9), vy)
        vx = np.where((x < 0) | (x > 100), -vx, vx)
        x = np.where(x > 100, single(200) - x, np.abs(x))
    match.step(200)
    assert np.array_equal(match.column("Particle", "position"), np.stack([x, y], axis=1))


def test_flags_tag_exactly_the_rows_that_asked(game):
    match = game.match()
    match.step(5)
    assert match.count("Resting") == sum(index % 9 <= 2 for index in range(1003))


def test_rows_that_take_a_rare_path_run_once_and_exactly(game):
    match = game.match()
    x, speed = (match.column("Ship", name) for name in ("x", "speed"))
    for _ in range(5):
        x = np.mod(x + speed, np.float32(100))
    match.step(5)
    assert np.array_equal(match.column("Ship", "x"), x)
    assert set(match.column("Ship", "fuel")) == {5}


def test_rows_that_record_something_keep_their_order(game):
    match = game.match()
    speeds = match.column("Puck", "speed") * np.float32(0.5 ** (1 / 60))
    match.step()
    near = [each for each in speeds if min(abs(each - x) for x in (900, 3, 64, 1002)) < 0.5]
    assert len(near) == 3 and match.singleton("Falls").order == pytest.approx(near)


def test_a_row_that_raises_in_a_vector_loop_is_the_one_blamed(game):
    match = game.match()
    ship = match.entities("Ship")[700]
    match.set(ship, game.classes["Ship"](0, 1, 999))
    with pytest.raises(tidemill.Failure, match="fuel < 1000") as caught:
        match.step()
    assert repr(ship) in str(caught.value)


def test_checks_leave_a_system_in_lanes_and_stop_it_at_the_row_that_fails(tmp_path):
    source = """
        @component
        class Account:
            gold: int
            rate: float
            position: float2

        @start
        def begin() -> None:
            for index in range(100):
                spawn(Account(2**61 if index == 37 else index, 2.0, float2(0)))

        @system
        def earn(account: Account) -> None:
            account.gold = account.gold * 2 + 1
            account.rate = 3 / account.rate

        @system
        def fall(account: Account, time: Time) -> None:
            account.position.y -= 9.81 * time.dt
    """
    game = tidemill.load(write_game(tmp_path, source))
    schedule = game.schedule()
    assert "not vectorised" not in schedule
    assert "float32 would be faster for: Account.rate" in schedule
    assert "a `float` makes this line 64-bit" in schedule
    match = game.match()
    match.step()
    assert list(match.column("Account", "gold")[36:39]) == [73, 2**62 + 1, 77]
    with pytest.raises(Exception, match="OverflowError"):
        match.step()
