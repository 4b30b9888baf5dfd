"""Values survive as bytes, across edits of their types, and no bytes can harm their reader."""

import ctypes
import random

import pytest

from tests.support import compile_functions, module_from, printed
from tidemill.engine.core.memory import scratch
from tidemill.runtime.native.library import Failure

IMPORTS = """
from collections import deque
from dataclasses import dataclass, field
from enum import Enum
from tidemill import double, int16
"""

TOOLS = """
from tidemill import uint8
from tidemill.engine.core.primitives.raw import Bytes, address_of, copy_bytes
from tidemill.engine.core.primitives.reflect import type_info
from tidemill.engine.serialisation.schema import seal
from tidemill.engine.migration.losses import Report
from tidemill.engine.migration.saved_values import load_value, save_value
from tidemill.engine.serialisation.wire import Output, put_bytes

def save(target: Bytes) -> int:
    value, out = make(), Output()
    save_value(out, type_info(Saved), address_of(value).cast(uint8))
    copy_bytes(target, out.items, len(out))
    return len(out)

def load(data: Bytes, size: int, reseal: bool) -> bool:
    value, out = Saved(), Output()
    put_bytes(out, data, size - 8 * reseal)
    if reseal:
        seal(out, 0)
    report, place = Report(), address_of(value).cast(uint8)
    try:
        found = load_value(out.items, len(out), type_info(Saved), place, report)
    finally:
        report.release()
        out.release()
    show(value)
    return found
"""

OLD = """
class Mood(Enum):
    CALM = 1
    CROSS = 2
    GONE = 3

@dataclass(eq=False)
class Pet:
    name: str
    friend: "Pet | None" = None

@dataclass(eq=False)
class Dog(Pet):
    tricks: list[str] = field(default_factory=list)

@dataclass
class Saved:
    score: int = 0
    ratio: double = 0.0
    title: str = ""
    moods: tuple[Mood, Mood] = (Mood.CALM, Mood.CALM)
    dropped: list[Pet] = field(default_factory=list)
    pets: list[Pet] = field(default_factory=list)
    ages: dict[Pet, int16] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    queue: deque[tuple[int, ...]] = field(default_factory=deque)
    either: int | str | None = None
    retyped: int = 0

def make() -> Saved:
    cat, dog = Pet("Tom"), Dog("Rex", None, ["sit", "伏せ"])
    cat.friend, dog.friend = dog, cat
    saved = Saved(-7, 0.1, "été", (Mood.CROSS, Mood.GONE), [dog], [cat, dog, cat], either="x")
    saved.ages = {Pet("Old"): 1, dog: 3, cat: 5}
    del saved.ages[next(iter(saved.ages))]
    saved.seen = {"a", "b"}
    saved.queue.extend([(1,), (2, 3)])
    saved.queue.popleft()
    saved.retyped = 4
    return saved

def show(saved: Saved) -> None:
    print(saved.score, saved.ratio, saved.title, saved.moods[0].name, saved.either, saved.queue)
    print([pet.tricks if isinstance(pet, Dog) else [pet.name] for pet in saved.pets])
    print([saved.ages.get(pet, 0) for pet in saved.pets], "b" in saved.seen, len(saved.ages))
    if len(saved.pets) == 3:
        print(saved.pets[0] is saved.pets[2], saved.pets[0].friend is saved.pets[1])
"""

NEW = """
class Mood(Enum):
    SLEEPY = 1
    CROSS = 9

@dataclass(eq=False)
class Pet:
    toys: list[str]
    name: str
    friend: "Pet | None" = None

@dataclass(eq=False)
class Dog(Pet): ...

@dataclass
class Saved:
    added: int = 5
    pets: list[Pet] = field(default_factory=list)
    score: float = 0.0
    moods: tuple[Mood, Mood] = (Mood.SLEEPY, Mood.SLEEPY)
    retyped: str = "default"
    either: str = ""

def make() -> Saved:
    return Saved()

def show(saved: Saved) -> None:
    print(saved.added, saved.score, saved.moods[0].name, saved.moods[1].name, saved.retyped)
    print([(pet.name, pet.toys, isinstance(pet, Dog)) for pet in saved.pets], saved.either)
    if len(saved.pets) == 3:
        print(saved.pets[0].friend is saved.pets[1])
"""


def build(source):
    module = module_from(f"from {module_from(IMPORTS + source).__name__} import *{TOOLS}")
    return compile_functions(module.save, module.load, modules=[scratch])


@pytest.fixture(scope="module")
def old():
    return build(OLD)


@pytest.fixture(scope="module")
def new():
    return build(NEW)


def saved_by(thread):
    room = ctypes.create_string_buffer(1 << 16)
    size = thread.call("save", room)
    return room.raw[:size]


@pytest.fixture(scope="module")
def saved(old):
    return saved_by(old)


def shown(thread, data, reseal=False):
    return printed(lambda: thread.call("load", data, len(data), reseal)).splitlines()


def test_a_value_comes_back_with_its_sharing_and_cycles(old, saved):
    assert shown(old, saved) == [
        "-7 0.1 été CROSS x deque([(2, 3)])",
        "[['Tom'], ['sit', '伏せ'], ['Tom']]",
        "[5, 3, 5] True 2",
        "True True",
    ]


def test_another_build_matches_fields_and_members_by_name(new, saved):
    assert shown(new, saved) == [
        "5 -7.0 CROSS SLEEPY default",
        "[('Tom', [], False), ('Rex', [], True), ('Tom', [], False)] x",
        "True",
    ]


def test_damage_is_noticed(old, saved):
    for at in range(len(saved)):
        for data in (saved[:at], saved[:at] + bytes([saved[at] ^ 4]) + saved[at + 1 :]):
            with pytest.raises(Failure, match=r"Malformed|OtherVersion"):
                shown(old, data)


def test_another_version_is_refused_by_name(old, saved):
    with pytest.raises(Failure, match="another version"):
        shown(old, saved[:8] + b"\x02" + saved[9:], reseal=True)


@pytest.mark.parametrize("reader", ["old", "new"])
def test_forged_bytes_give_a_sound_value_or_are_refused(request, saved, reader):
    thread, chance, refused = request.getfixturevalue(reader), random.Random(3), 0
    for _ in range(20_000):
        data = bytearray(saved)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(chance.choice([9, len(data) - 150]), len(data) - 8)
            data[at] = chance.choice([0, 1, 2, 3, 0x7F, 0xFF, chance.randrange(16)])
        try:
            shown(thread, bytes(data), reseal=True)
        except Failure as failure:
            assert failure.kind in ("Malformed", "ValueError"), failure
            refused += 1
        thread.call(scratch.reset_scratch)
    assert 1000 < refused < 19_000
