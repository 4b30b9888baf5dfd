"""The rules by which a save follows an edit of its types."""

import pytest

from tests.engine.state.conversion import carry

OLD = """
class Kind(Enum):
    SWORD = auto()
    BOW = auto()
    WAND = auto()

class Skill(Flag):
    JUMP = 1
    SWIM = 2
    ALL = 3

@dataclass
class Sword:
    power: int

@dataclass
class Bow:
    power: int

@dataclass
class Link:
    gone: int
    next: "Link | None"

@dataclass
class Stats:
    a: int
    b: int
    hp: int

@dataclass
class Shared:
    first: list[int]
    second: list[int]
    third: list[int]

class Pet:
    def __init__(self, name: str) -> None:
        self.name = name

def chain() -> Link:
    link = Link(0, None)
    for _ in range(5000):
        link = Link(0, link)
    return link
"""
NEW = """
class Kind(Enum):
    WAND = auto()
    SWORD = auto()

class Skill(Flag):
    DASH = 1
    JUMP = 2
    SWIM = 4
    ALL = 7

@dataclass
class Sword:
    power: int

@dataclass
class Axe:
    power: int

@dataclass
class Link:
    next: "Link | None" = None

@dataclass
class Stats:
    b: int = field(default=0, was="a")
    c: int = field(default=0, was="b")
    health: int = field(default=0, was=("life", "hp"))
    hp: int = 9

@dataclass
class Shared:
    first: list[float]
    second: list[float]
    third: set[int]

class Pet:
    def __init__(self, name: str, age: int = 2) -> None:
        self.name = name
        self.age = age
        self.lives = 3
        self.toys = ["ball"]
        self.luck = roll()

def roll() -> int:
    return 6

class Point(NamedTuple):
    x: float
    y: float
"""
# What is saved, the default, what is shown of `value`, and then the outcome and the losses.
CASES = {
    "rounded": (
        "value = 2**53 + 1",
        "default = double(0)",
        "int(value)",
        str(2**53),
        "int: a saved `int` was rounded to fit `",
    ),
    "too large": (
        "value = [255, 256, -1]",
        "default: list[uint8] = []",
        "value",
        "[255]",
        "list[int][]: a saved `int` does not fit `uint8` (2 times)",
    ),
    "unsigned": (
        "value = [uint64(1) << 63, uint64(4)]",
        "default = [0]",
        "value",
        "[4]",
        "list[uint64][]: a saved `uint64` does not fit `int`",
    ),
    "a union of numbers": ("value = [300]", "default: list[bool | float] = []", "value", "[300.0]"),
    "bools": ("value = [True, False]", "default = [0]", "value", "[1, 0]"),
    "all flags": ("value = Skill.ALL", "default = Skill(0)", "value.value", "6"),
    "a wrapped deque": (
        "value = deque(range(7))\nfor n in range(5):\n    value.append(value.popleft())",
        "default = [0]",
        "value",
        "[5, 6, 0, 1, 2, 3, 4]",
    ),
    "a bounded deque": (
        "value = [1, 2, 3]",
        "default = deque([0], 2)",
        "value",
        "deque([2, 3], maxlen=2)",
        "list[int]: `deque[int]` has no room for an item",
    ),
    "removed entries": (
        "value = {1: 2, 3: 4, 5: 6}\ndel value[3]",
        "default = [(0.0, 0)]",
        "value",
        "[(1.0, 2), (5.0, 6)]",
    ),
    "pairs": (
        "value = [('a', 1), ('b', 2), ('a', 3)]",
        "default = {'': 0}",
        "value, value['b']",
        "{'a': 1, 'b': 2} 2",
        "list[tuple[str, int]]: `dict[str, int]` already has an equal key",
    ),
    "a counter": ("value = {'a': 1}", "default = Counter('x')", "value['a'], value['z']", "1 0"),
    "a defaultdict": (
        "value = {'a': 1}",
        "default = defaultdict(lambda: 5, {'x': 1})",
        "value['a'], value['z']",
        "1 5",
    ),
    "sets in sets": (
        "value = [[1, 2], [2, 1], [3]]",
        "default = {frozenset([0])}",
        "len(value), frozenset([3]) in value",
        "2 True",
        "list[list[int]]: `set[",
    ),
    "a tuple": ("value = (1, 2)", "default = [0.0]", "value", "[1.0, 2.0]"),
    "a short tuple": (
        "value = [1, 2, 3]",
        "default = (0, 0)",
        "value",
        "(1, 2)",
        "list[int]: `tuple[int, int]` has no room for an item",
    ),
    "a named tuple": ("value = (1, 2)", "default = Point(0, 0)", "value", "Point(x=1.0, y=2.0)"),
    "a vector": ("value = int2(1, 2)", "default = float2(0, 0)", "value", "float2(1.0, 2.0)"),
    "part of a tuple": (
        "value = [(Kind.BOW, 1), (Kind.WAND, 2)]",
        "default = [(Kind.SWORD, 0)]",
        "[(kind.name, n) for kind, n in value]",
        "[('WAND', 2)]",
        "list[tuple[Kind, int]][].0: `Kind` has no member `BOW`",
    ),
    "a grid": (
        "value = Grid2[int](2, 1)\nvalue[0, 0], value[1, 0] = 300, 4",
        "default = Grid2[uint8]()",
        "value[0, 0], value[1, 0]",
        "0 4",
        "Grid2[int].cells[]",
    ),
    "a volume": (
        "value = Grid3[int](2, 1, 1)\nvalue[0, 0, 0], value[1, 0, 0] = 300, 4",
        "default = Grid3[uint8]()",
        "value[0, 0, 0], value[1, 0, 0]",
        "0 4",
        "Grid3[int].cells[]",
    ),
    "a removed class": (
        "value: list[Sword | Bow] = [Sword(1), Bow(2)]",
        "default = [Sword(0)]",
        "value",
        "[Sword(power=1)]",
        "list[Bow | Sword][]: a saved `Bow` does not",
    ),
    "a renamed member": (
        "value: list[Sword | Bow] = [Sword(1), Bow(2)]",
        "default: list[Sword | Axe] = []",
        "value",
        "[Sword(power=1), Axe(power=2)]",
    ),
    "other items": (
        "value = ['a']",
        "default = [7]",
        "value",
        "[7]",
        "list[str]: a saved `list[str]` does not fit `list[int]`",
    ),
    "renamed fields": (
        "value = Stats(1, 2, 3)",
        "default = Stats()",
        "value",
        "Stats(b=1, c=2, health=3, hp=9)",
    ),
    "sharing": (
        "items = [1]\nvalue = Shared(items, items, items)",
        "default = Shared([], [], set())",
        "value.first is value.second, value.third",
        "True {1}",
    ),
    "attributes": (
        "value = [Pet('Tom')]",
        "default: list[Pet] = []",
        "[(p.name, p.age, p.lives, p.toys, p.luck) for p in value]",
        "[('Tom', 2, 3, ['ball'], 0)]",
    ),
    "a long chain": (
        "value = chain()",
        "default = Link()",
        "value.next is not None",
        "True",
        "Link.gone",
        "Link.next.gone",
        "Link.next.next.gone: it no longer exists (4999",
    ),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    cases = [case[:3] for case in CASES.values()]
    return dict(zip(CASES, carry(tmp_path_factory.mktemp("saves"), OLD, NEW, cases)))


@pytest.mark.parametrize("name", CASES)
def test_a_save_follows_an_edit(outcomes, name):
    (shown, *losses), loaded = CASES[name][3:], outcomes[name]
    assert loaded.shown == shown
    assert len(loaded.losses) == len(losses), loaded.losses
    assert [line[: len(start)] for line, start in zip(loaded.losses, losses)] == losses
