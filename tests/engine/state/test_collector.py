"""Cells outlive their tick when a world reaches them, and stay in the world that owns them."""

import pytest

from tests.games import game_fixture
from tests.sessions import Party
from tidemill.runtime.native.library import Failure

KEEP = """
TABLE = [1, 2, 3]

@dataclass(eq=False)
class Node:
    depth: int
    next: "Node | None" = None

@component
class Tag:
    number: int
    label: str = ""
    history: list[str] = field(default_factory=list)

@singleton
class Story:
    title: str = ""
    lines: list[str] = field(default_factory=list)
    table: list[int] = field(default_factory=list)
    chain: Node | None = None

@singleton(local=True)
class Notes:
    title: str = ""
    lines: list[str] = field(default_factory=list)

@event
class Grow:
    tags: int = 0
    links: int = 0

@event
class Spoil: ...

@on(Grow)
def grow(asked: Grow, story: Story) -> None:
    for number in range(asked.tags):
        spawn(Tag(number))
    for depth in range(asked.links):
        story.chain = Node(depth, story.chain)

@on(Spoil)
def spoil(story: Story) -> None:
    story.table.append(4)

@start
def begin(story: Story) -> None:
    story.table = TABLE

@system
def tell(story: Story, time: Time) -> None:
    story.title = f"chapter {time.tick}"
    story.lines = [story.title * 2000]

@system
def relabel(tag: Tag, time: Time) -> None:
    tag.label = f"{tag.number} at {time.tick}"

@view
def note(story: Story, notes: Notes, devices: Devices) -> None:
    keys = devices.keyboard
    if keys.t.down:
        notes.title = story.title
    if keys.k.down:
        notes.lines = [notes.lines, story.lines][keys.k.pressed]
    if keys.w.down:
        [notes.lines, story.lines][keys.w.pressed].append("mine")
    print("title", notes.title)
"""

game = game_fixture(KEEP)


def test_cells_made_on_several_threads_are_kept(game):
    matches = [game.match(threads=threads) for threads in (1, 3)]
    for match in matches:
        match.send(game.classes["Grow"](tags=30_000))
        match.step(12)
        assert match.get(match.entities("Tag")[-1], "Tag").label == "29999 at 11"
    assert matches[0].hash() == matches[1].hash()


def test_a_very_long_chain_needs_no_stack(game):
    match = game.match(threads=1)
    match.send(game.classes["Grow"](links=500_000))
    saved = match.snapshot()
    match.step(30)
    later = match.hash()
    other = game.match(threads=1)
    other.restore(saved)
    other.step(30)
    assert other.hash() == later


def test_a_constant_cannot_be_changed_through_a_field(game):
    with pytest.raises(Failure, match="module-level value cannot change"):
        game.match(threads=1).send(game.classes["Spoil"]())


def test_local_state_gets_its_own_copy_of_the_matchs_text(game):
    with Party(game, 1) as party:
        party.tap(0, "t")
        party.run(100)
        assert party.heard(0, "title")[-1] == "chapter 0"


@pytest.mark.parametrize(
    ("key", "message"),
    [("k", r"cannot keep a `list\[str\]` of the match"), ("w", "cannot change an object of the")],
)
def test_local_code_can_neither_keep_nor_change_an_object_of_the_match(game, key, message):
    with Party(game, 1) as party, pytest.raises(Failure, match=message):
        party.tap(0, key)
