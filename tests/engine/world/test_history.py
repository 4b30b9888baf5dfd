"""Previous values follow their entities through every change of table, growth and rollback."""

import pytest

import tidemill
from tests.games import game_fixture, write_game
from tidemill.engine.world.schedule import views

game = game_fixture("""
    @component
    class Age:
        ticks: float
        born: int

    @component
    class Red:
        shade: float = 0.0

    @component
    class Blue:
        pass

    @system
    def live(entity: Entity, age: Age, was: Previous[Age]) -> None:
        assert age.ticks == was.ticks
        age.ticks += 1
        roll = Random.next_int(12)
        if roll == 0:
            entity.destroy()
        elif roll < 3:
            entity.add(Red(), Blue())
        elif roll < 5:
            entity.remove(Red)
        elif roll < 6:
            entity.remove(Blue)

    @system
    def breed(time: Time) -> None:
        for _ in range(Random.next_int(400)):
            spawn(Age(Random.next_int(1000), time.tick))

    @view
    def check(entity: Entity, age: Age, time: Time, world: World) -> None:
        stored = world.get(entity, Age)
        assert stored is not None
        assert age.ticks == stored.ticks - (0 if age.born == time.tick - 1 else 0.5)
""")


@pytest.mark.parametrize("seed", range(3))
def test_every_entity_blends_from_its_own_last_value(game, seed):
    match = game.match(seed=seed)
    saved = match.snapshot()
    for step in range(60):
        if step % 17 == 0:
            saved = match.snapshot()
        elif step % 17 == 9:
            match.restore(saved)
        match.state.watched = step % 5 != 0
        match.step()
        if match.state.watched:
            match.thread.call(views.run_views, 0.5)
    assert match.count("Age") > 1000 and 0 < match.count("Red") < match.count("Blue")


def test_handlers_see_previous_values_through_any_number_of_changes(tmp_path):
    source = """
        @component
        class Coin:
            worth: int

        @event
        class Audit:
            entity: Entity
            worth: int  # As the tick began, or -1 if it had no coin.

        @start
        def mint() -> None:
            for worth in range(30_000):
                spawn(Coin(worth))

        @system
        def churn(entity: Entity, coin: Coin) -> None:
            if coin.worth % 3 == 0:
                entity.destroy()
            elif coin.worth % 3 == 1:
                entity.remove(Coin)
                entity.add(Coin(coin.worth + 1))
            send(Audit(entity, coin.worth))

        @on(Audit)
        def audit(audit: Audit, world: World) -> None:
            was = world.get_previous(audit.entity, Coin)
            assert (-1 if was is None else was.worth) == audit.worth
            if audit.worth >= 0:
                fresh = spawn(Coin(audit.worth))  # Perhaps in the slot of the one that went.
                send(Audit(fresh, -1))
                send(Recheck(audit.entity, audit.worth))

        @event
        class Recheck:
            entity: Entity
            worth: int

        @on(Recheck)
        def recheck(again: Recheck, world: World) -> None:
            was = world.get_previous(again.entity, Coin)
            assert was is not None and was.worth == again.worth
    """
    match = tidemill.load(write_game(tmp_path, source)).match(threads=1)
    match.step()
    assert match.count("Coin") == 50_000
    match.step(2)


def test_containers_and_objects_are_as_the_tick_began_at_any_depth(tmp_path):
    source = """
        @dataclass
        class Purse:
            coins: int = 0
            notes: dict[str, list[int]] = field(default_factory=lambda: {"a": []})

        @component
        class Bag:
            items: list[int] = field(default_factory=list)
            purse: Purse = field(default_factory=Purse)
            held: Purse | None = None
            pair: tuple[str, set[int]] = field(default_factory=lambda: ("", set[int]()))
            tiles: Grid2[int] = field(default_factory=lambda: Grid2[int](4, 4))

        @singleton
        class Log:
            ticks: list[int] = field(default_factory=list)
            checks: int = 0

        @event
        class Audit:
            entity: Entity

        def sizes(bag: Bag) -> list[int]:
            inner = len(bag.purse.notes["a"])
            return [len(bag.items), bag.purse.coins, inner, len(bag.pair[1]), bag.tiles[1, 1]]

        @start
        def begin() -> None:
            for _ in range(3):
                purse = Purse()
                spawn(Bag(purse=purse, held=purse))

        @system
        def fill(entity: Entity, bag: Bag, time: Time) -> None:
            bag.items.append(time.tick)
            bag.purse.coins += 1
            bag.purse.notes["a"].append(time.tick)
            bag.pair[1].add(time.tick)
            bag.tiles[1, 1] += 1
            if time.tick == 199:
                entity.remove(Bag)
            send(Audit(entity))

        @system(after=fill)
        def compare(bag: Bag, was: Previous[Bag], time: Time) -> None:
            assert (sizes(was), sizes(bag)) == ([time.tick] * 5, [time.tick + 1] * 5)
            assert was.held is was.purse

        @system(after=fill)
        def survey(bags: Query[Previous[Bag]], log: Log, was: Previous[Log], time: Time) -> None:
            log.ticks.append(time.tick)
            assert len(was.ticks) == time.tick
            assert [len(bag.items) for _, bag in bags] == [time.tick] * 3

        @on(Audit)
        def audit(audit: Audit, world: World, log: Log, time: Time) -> None:
            was = world.get_previous(audit.entity, Bag)
            assert was is not None and sizes(was) == [time.tick] * 5
            log.checks += 1
    """
    match = tidemill.load(write_game(tmp_path, source)).match()
    match.step(200)
    assert match.singleton("Log").checks == 600


def test_a_new_entity_keeps_the_list_that_it_arrived_with(tmp_path):
    source = """
        @component
        class Bag:
            items: list[int]

        @singleton
        class Seen:
            sizes: list[int] = field(default_factory=list)

        @system
        def make() -> None:
            spawn(Bag([1]))

        @on(Spawned)
        def add(bag: Bag, was: Previous[Bag], seen: Seen) -> None:
            bag.items.append(2)
            seen.sizes.append(len(was.items))
    """
    match = tidemill.load(write_game(tmp_path, source)).match()
    match.step(3)
    assert match.singleton("Seen").sizes == [1, 1, 1]
