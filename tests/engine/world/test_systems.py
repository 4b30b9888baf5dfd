"""Systems, queries, events and scenes, in Python."""

import pytest

import tidemill
from tests.games import game_fixture

game = game_fixture("""
    from copy import deepcopy

    settings(tick_rate=20)

    class Phase(Enum):
        EARLY = 9
        LATE = 1

    @singleton
    class Notes:
        lines: list[str] = []
        dice: Random = field(default_factory=Random)

    @component
    class Talker:
        pass

    @system(having=Talker, stage=Phase.LATE)
    def late(notes: Notes) -> None:
        notes.lines.append("late")

    @system(having=Talker, stage=Phase.EARLY, offset=1)
    def early_second(notes: Notes) -> None:
        notes.lines.append("early 1")

    @system(having=Talker, stage=Phase.EARLY)
    def early(notes: Notes, time: Time) -> None:
        notes.lines.append(f"early {time.tick} {time.t}")

    @system(having=Talker, before=early)
    def first(notes: Notes) -> None:
        notes.lines.append("first")

    @component
    class Purse:
        coins: int
        seen: int = 0

    @component
    class Thief:
        pass

    @system(having=Thief)
    def steal(entity: Entity, mine: Purse, purses: Query[Purse], world: World) -> None:
        mine.coins += 1
        for other, purse in purses:
            if other == entity:
                assert purse is mine
                purse.coins *= 10
            else:
                purse.coins -= 1
        stored = world.get(entity, Purse)
        assert stored is not None and world.get(entity, Talker) is None
        mine.seen = stored.coins

    @component
    class Cell:
        heat: float

    @system
    def spread(cell: Cell, before: Query[Previous[Cell]]) -> None:
        cell.heat = sum(other.heat for _, other in before)

    @component
    class Census:
        honest: int = 0
        richest: int = 0

    @system
    def count(census: Census, honest: Annotated[Query[Purse], Without(Thief)]) -> None:
        census.honest = len(honest)
        row = honest.first()
        census.richest = row[1].coins if row is not None else -1

    @event
    class Ring:
        depth: int
        text: str = ""

    @on(Ring)
    def ring(event: Ring, notes: Notes) -> None:
        notes.lines.append(f"{event.text}{event.depth}")
        if event.depth > 0:
            send(Ring(event.depth - 1, event.text + "a"))
            send(Ring(event.depth - 1, event.text + "b"))

    @event
    class Echo:
        pass

    @on(Echo)
    def echo() -> None:
        send(Echo())

    @scene
    class Cave:
        bats: int

    @component
    class Bat:
        rolls: Random = field(default_factory=Random)
        rolled: int = 0

    @on(Spawned)
    def fill(cave: Cave) -> None:
        for _ in range(cave.bats):
            spawn(Bat())

    @on(Destroyed, having=Bat)
    def flee(notes: Notes) -> None:
        notes.lines.append("bat")

    @on(Destroyed)
    def seal(cave: Cave, notes: Notes) -> None:
        notes.lines.append(f"cave {cave.bats}")

    @system
    def roll(bat: Bat) -> None:
        bat.rolled = Random.next_int()

    @component
    class Divider:
        by: int
        result: int = 0

    @system
    def divide(divider: Divider) -> None:
        divider.result = 12 // divider.by

    @component
    class Bag:
        items: list[int] = [7]

    @event
    class Audit:
        of: Entity

    @on(Audit)
    def audit(event: Audit, world: World, notes: Notes) -> None:
        before = world.get_previous(event.of, Level)
        notes.lines.append(f"{before} {world.get(event.of, Level)}")

    @component
    class Level:
        height: int

    @system
    def rise(entity: Entity, level: Level) -> None:
        level.height += 1
        send(Audit(entity))
        send(Audit(spawn(Level(0))))
        entity.destroy()
        send(Audit(entity))

    @event
    class Juggle:
        pass

    @on(Juggle)
    def juggle(notes: Notes) -> None:
        kept = last = Purse(0)
        listed = []
        for coins in range(1, 4):
            kept = last
            last = Purse(coins)
            listed.append(Purse(coins))
            alone = Purse(coins)
            alone.seen = kept.coins
            spawn(alone)
        notes.lines.append(f"{kept.coins} {last.coins} {[purse.coins for purse in listed]}")

    @event
    class Clone:
        pass

    @on(Clone)
    def clone(bag: Bag) -> None:
        spawn(bag)
        spawn(Bag())
        deepcopy(bag).items.append(2)
        bag.items.append(1)
""")


def lines(match):
    return match.singleton("Notes").lines


def test_constraints_and_stages_order_systems(game):
    match = game.match()
    match.step(2)
    match.spawn(game.classes["Talker"]())
    match.step()
    assert lines(match) == ["first", "early 2 0.1", "early 1", "late"]


def test_a_parameter_a_row_and_get_are_one_component(game):
    match, purse = game.match(), game.classes["Purse"]
    thief, victim = match.spawn(purse(1), game.classes["Thief"]()), match.spawn(purse(5))
    census = match.spawn(game.classes["Census"]())
    match.step()
    assert (match.get(thief, purse), match.get(victim, purse)) == (purse(20, 20), purse(4))
    assert vars(match.get(census, "Census")) == {"honest": 1, "richest": 4}


def test_previous_rows_hold_the_values_from_before_the_tick(game):
    match = game.match()
    for heat in (1, 2, 4):
        match.spawn(game.classes["Cell"](heat))
    match.step(2)
    assert match.column("Cell", "heat").tolist() == [21, 21, 21]


def test_events_are_handled_breadth_first(game):
    match = game.match()
    match.send(game.classes["Ring"](2))
    assert lines(match) == ["2", "a1", "b1", "aa0", "ab0", "ba0", "bb0"]


def test_an_endless_chain_of_events_stops_and_names_the_event(game):
    with pytest.raises(tidemill.Failure, match="`Echo`"):
        game.match().send(game.classes["Echo"]())


def test_a_scene_takes_its_members_along_and_goes_last(game):
    match = game.match()
    small, _ = (match.spawn(game.classes["Cave"](bats)) for bats in (2, 3))
    match.destroy(small)
    assert (lines(match), match.count("Bat")) == (["bat", "bat", "cave 2"], 3)


def test_generators_are_seeded_by_the_match_and_the_entity(game):
    def rolls(seed):
        match = game.match(seed=seed)
        match.spawn(game.classes["Cave"](2))
        match.step()
        bats = [match.get(entity, "Bat") for entity in match.entities("Bat")]
        states = [match.singleton("Notes").dice.state, *(bat.rolls.state for bat in bats)]
        return states + [bat.rolled for bat in bats]

    assert rolls(1) == rolls(1)
    assert len({*rolls(1), *rolls(2), 0}) == 11


def test_a_spawn_shares_what_a_component_refers_to(game):
    match = game.match()
    original = match.spawn(game.classes["Bag"]([5]))
    match.send(game.classes["Clone"](), to=original)
    assert [match.get(each, "Bag").items for each in match.entities("Bag")] == [[5, 1], [5, 1], [7]]


def test_a_failure_names_the_line_the_entity_and_the_tick(game):
    match, divider = game.match(), game.classes["Divider"]
    _, culprit, _ = (match.spawn(divider(by)) for by in (1, 2, 3))
    match.step(3)
    saved = match.snapshot()
    match.set(culprit, divider(0))
    with pytest.raises(tidemill.Failure) as caught:
        match.step()
    text = str(caught.value)
    assert "12 // divider.by" in text and "ZeroDivisionError" in text
    assert f"{culprit}" in text and "tick 3" in text
    with pytest.raises(tidemill.Failure):
        match.step()
    match.restore(saved)
    match.step()
    assert match.column("Divider", "result").tolist() == [12, 6, 4]


def test_get_previous_knows_what_has_gone_and_what_is_new(game):
    match = game.match()
    match.spawn(game.classes["Level"](4))
    match.step()
    old = "Level(height=4)"
    assert lines(match) == [f"{old} Level(height=5)", "None Level(height=0)", f"{old} None"]


def test_components_made_in_a_loop_are_separate_objects(game):
    match = game.match()
    match.send(game.classes["Juggle"]())
    assert lines(match) == ["2 3 [1, 2, 3]"]
    assert match.column("Purse", "seen").tolist() == [0, 1, 2]
