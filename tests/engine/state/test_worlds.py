"""A match of shared objects keeps its meaning through collections, snapshots and saves."""

import random

import pytest

import tidemill
from tests.engine.state.worlds import heap_of, load, save
from tests.games import game_fixture, write_game
from tests.support import compiled
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.serialisation.digest import digest_of
from tidemill.engine.serialisation.type_queries import Packing
from tidemill.engine.world.state import world_hash
from tidemill.engine.world.storage.world_state import WorldState
from tidemill.runtime.native.library import Failure
from tidemill.runtime.native.mirror import mirror

ZOO = """

@dataclass(eq=False)
class Species:
    name: str

WOLF, TWIN = Species("wolf"), Species("wolf")
PATH = [1, 2, 3]

@dataclass(eq=False)
class Link:
    weight: int
    next: "Link | None" = None

@player_input
class Hand:
    stir: int = 0

@component
class Beast:
    species: Species
    diary: list[str]
    name: str = ""
    speed: float = 1.0
    prey: Entity | None = None

@component
class Tame: ...

@singleton
class Zoo:
    dice: Random = field(default_factory=Random)
    shared: list[str] = field(default_factory=list)
    ring: Link | None = None
    census: dict[Species, int] = field(default_factory=dict)
    loads: dict[Link, int] = field(default_factory=dict)
    ground: list[int] = field(default_factory=list)
    path: list[int] = field(default_factory=list)
    wolves: int = 0

@start
def begin(zoo: Zoo) -> None:
    zoo.ring = ring = Link(0)
    ring.next = Link(1, ring)
    zoo.ground, zoo.path = [0] * 5000, PATH

@system
def breed(zoo: Zoo, hand: Hand, time: Time) -> None:
    roll = zoo.dice.next_int(0, 1000) + hand.stir
    species = WOLF if roll % 3 else TWIN
    zoo.census[species] = zoo.census.get(species, 0) + 1
    spawn(Beast(species, [], f"beast {roll}"))
    zoo.shared.append("x" * (roll % 900))
    del zoo.shared[:-20]
    if roll % 5 == 0:
        zoo.ground[roll % 5000] += 1
    if (ring := zoo.ring) is not None:
        zoo.loads[ring] = zoo.loads.get(ring, 0) + roll
        zoo.ring = ring.next
    zoo.wolves = zoo.census.get(WOLF, 0)

@system
def live(entity: Entity, beast: Beast, zoo: Zoo) -> None:
    roll = zoo.dice.next_int(0, 40)
    beast.speed *= 1.01
    if roll == 0:
        entity.destroy()
    elif roll == 1:
        entity.add(Tame())
    elif roll == 2:
        beast.diary, beast.prey = zoo.shared, entity
    elif roll == 3:
        beast.name += "!"
        beast.diary.append(beast.name)
"""

game = game_fixture(ZOO)


def test_memory_stays_flat_while_lists_and_text_come_and_go(game):
    match, sizes = game.match(threads=1), []
    for _ in range(40):
        match.step(500)
        sizes.append(heap_of(match).state.used)
    assert max(sizes) < 1 << 20


def test_hashing_and_snapshots_change_nothing(game):
    quiet, watched = game.match(seed=1, threads=1), game.match(seed=1, threads=2)
    quiet.step(1500)
    for tick in range(1500):
        watched.step()
        watched.hash() if tick % 2 else watched.snapshot()
    assert watched.hash() == quiet.hash()


def test_any_snapshot_can_be_restored_in_any_match_at_any_time(game):
    """Pitfall N2, while a heap is being marked and swept too."""
    chance = random.Random(5)
    matches = [game.match(seed=2, threads=1) for _ in range(2)]
    stirs, kept = [(), ()], []
    for _ in range(400):
        index = chance.randrange(2)
        if kept and chance.random() < 0.4:
            snapshot, stirs[index], expected = chance.choice(kept[-8:])
            matches[index].restore(snapshot)
            assert matches[index].hash() == expected
        step = chance.choice([1, 1, 2, 60]), chance.randrange(3)
        matches[index].step(step[0], [{"stir": step[1]}])
        stirs[index] += (step,)
        kept.append((matches[index].snapshot(), stirs[index], matches[index].hash()))
    for _, steps, expected in kept[-30::6]:
        straight = game.match(seed=2, threads=1)
        for ticks, stir in steps:
            straight.step(ticks, [{"stir": stir}])
        assert straight.hash() == expected


def test_a_loaded_world_has_the_same_hash_and_the_same_future(game):
    match = game.match(seed=3, threads=1)
    match.step(300)
    twin = load(game, save(match))
    assert (twin.tick, twin.hash()) == (300, match.hash())
    assert save(twin) == save(match)
    match.leave(0)
    twin.leave(0)
    match.step(300)
    twin.step(300)
    assert twin.singleton("Zoo").wolves == match.singleton("Zoo").wolves
    assert twin.hash() == match.hash()


def test_the_hash_tells_a_shared_list_from_an_equal_one(tmp_path):
    source = """
        @singleton
        class Pair:
            first: list[int] = field(default_factory=list)
            second: list[int] = field(default_factory=list)
            ratio: float = 0.0

        @event
        class Set:
            shared: bool
            ratio: float

        @on(Set)
        def set_pair(asked: Set, pair: Pair) -> None:
            pair.first = [1]
            pair.second = pair.first if asked.shared else [1]
            pair.ratio = asked.ratio
    """
    pairs = tidemill.load(write_game(tmp_path, source))
    match, hashes = pairs.match(threads=1), []
    for values in ((True, 1.0), (False, 1.0), (True, 1.0), (True, 1e999 * 0), (True, -(1e999 * 0))):
        match.send(pairs.classes["Set"](*values))
        hashes.append(match.hash())
    assert hashes[0] == hashes[2] != hashes[1]
    assert hashes[3] == hashes[4] != hashes[0]


def test_another_build_reads_a_world_by_name(game, tmp_path):
    source = """
        @dataclass(eq=False)
        class Species:
            name: str
            legs: int = 4

        @component
        class Beast:
            age: int = 5
            species: Species | None = None
            speed: str = "retyped"
            name: str = ""

        @singleton
        class Zoo:
            wolves: float = 0.0

        @system
        def live(beast: Beast, zoo: Zoo) -> None:
            if beast.species is not None:
                beast.age += beast.species.legs
    """
    match = game.match(seed=4, threads=1)
    match.step(100)
    later = load(tidemill.load(write_game(tmp_path, source)), save(match))
    later.step()
    assert later.singleton("Zoo").wolves == match.singleton("Zoo").wolves > 0
    assert later.count("Beast") == match.count("Beast") > 10
    for entity in match.entities("Beast"):
        beast = later.get(entity, "Beast")
        assert (beast.age, beast.speed) == (9, "retyped")
        assert beast.name == match.get(entity, "Beast").name


def digest_bytes(data: Bytes, size: int) -> uint64:
    return digest_of(data, size, Packing.EXACT)


def test_a_forged_world_is_refused_or_runs_safely(game):
    match, digest = game.match(seed=6, threads=1), compiled(digest_bytes)
    match.step(12)
    honest, chance, refused = save(match), random.Random(6), 0
    ground = honest.index(bytes(400))
    places = [*range(9, ground), *range(len(honest) - 400, len(honest) - 8)]
    for _ in range(1000):
        data = bytearray(honest[:-8])
        for at in chance.sample(places, chance.randint(1, 2)):
            data[at] = chance.choice([0, 1, 2, 3, 5, 0x7F, 0xFF])
        data += digest(bytes(data), len(data)).to_bytes(8, "little")
        try:
            forged = load(game, bytes(data))
            forged.step(5)
            forged.thread.call(world_hash.hash_world, forged.world)
        except Failure as failure:
            assert failure.kind != "AssertionError", failure
            refused += failure.kind == "Malformed"
    assert 100 < refused < 950


@pytest.mark.parametrize("name", ["tick", "seed", "ended", "first_free"])
def test_the_hash_covers_the_worlds_own_numbers(game, name):
    match = game.match(seed=1, threads=1)
    world, before = mirror(WorldState).from_address(match.world), match.hash()
    value = getattr(world, name)
    setattr(world, name, value + 1)
    assert match.hash() != before
    setattr(world, name, value)
    assert match.hash() == before


def test_the_hash_covers_the_handle_that_the_next_entity_gets(tmp_path):
    source = """
        @component
        class Spark: ...

        @event
        class Flash: ...

        @on(Flash)
        def flash(asked: Flash) -> None:
            spawn(Spark()).destroy()
    """
    sparks = tidemill.load(write_game(tmp_path, source))
    match, hashes = sparks.match(threads=1), set()
    for _ in range(3):
        match.send(sparks.classes["Flash"]())
        hashes.add(match.hash())
    assert len(hashes) == 3
