"""A `Sound` plays wherever local state holds it, and keeps its voice when it moves."""

import contextlib

import pytest
import soundfile

import tidemill
from tests.engine.audio.test_audio import Listener
from tests.games import game_fixture, write_game
from tests.player import Player
from tidemill.platform import audio
from tidemill.runtime.services import events

game = game_fixture("""
    from collections import defaultdict, deque

    FAINT = Clip.from_samples([1 / 1024] * 48000)
    RAMP = Clip.from_samples([at / 32768 for at in range(8000)])
    SHORT = Clip.from_samples([0.25] * 500)

    def faint() -> Sound:
        return Sound(FAINT, playing=True, loop=True)

    class Thing:
        def __init__(self) -> None:
            self.next: Thing | None = None

    class Radio(Thing):
        def __init__(self) -> None:
            super().__init__()
            self.sound = faint()

    @singleton(local=True)
    class Room:
        nested: dict[str, list[tuple[int, Sound]]] = {}
        either: int | Sound = 0
        maybe: Sound | None = None
        things: list[Thing] = []
        ring: deque[Sound] = field(default_factory=deque)
        lazy: defaultdict[int, Sound] = field(default_factory=lambda: defaultdict(faint))
        grid: Grid2[Sound] = field(default_factory=lambda: Grid2[Sound](2, 2))
        queue: list[Sound] = []

    @view
    def arrange(room: Room, devices: Devices) -> None:
        keys = devices.keyboard
        if keys.a.down:
            room.nested["town"] = [(1, faint()), (2, faint()), (3, Sound(FAINT))]
            room.either = room.maybe = room.grid[1, 1] = faint()
            room.lazy[3].pitch = 1
            for _ in range(3):
                room.ring.append(faint())
            room.ring.popleft()
        if keys.b.down:
            del room.nested["town"]
            room.either = 5
            room.ring.pop()
        if keys.c.down:
            first = last = Thing()
            for _ in range(50_000):
                last = link(last)
            last.next = Radio()
            last.next.next = first
            room.things = [first, last]
        if keys.d.down:
            room.queue = [Sound(RAMP, playing=True, volume=0)]
        if keys.e.down:
            room.queue.append(Sound(RAMP, playing=True))
        if keys.f.down:
            room.queue.pop(0)
        if keys.g.down:
            room.queue.append(Sound(SHORT, playing=True))
            room.queue = room.queue[-2:]
        if keys.h.pressed:
            room.queue = [Sound(RAMP, playing=True)]
        if keys.i.down:
            print(room.queue[0] == Sound(RAMP, playing=True), "voice" in str(room.queue))
            print("voice" in Json.write(room.queue))

    def link(last: Thing) -> Thing:
        last.next = made = Thing()
        return made
""")


@contextlib.contextmanager
def listening(game):
    with Player(game) as player, contextlib.closing(audio.Mixing(player.machine.thread)) as sound:
        yield Listener(player, sound)


@pytest.fixture
def hear(game):
    with listening(game) as listener:
        yield listener.hear


def ramp(start):
    return [at / 32768 for at in range(start, start + 1024)]


def test_each_sound_in_any_container_plays_until_it_is_removed(hear):
    assert not hear().any()
    assert hear("a")[-1, 0] == 8 / 1024
    assert hear("b")[-1, 0] == 4 / 1024


def test_a_sound_far_along_a_ring_of_objects_plays_once(hear):
    assert hear("c")[-1, 0] == 1 / 1024


def test_a_sound_keeps_its_voice_when_the_one_before_it_goes(hear):
    hear("d")
    assert hear("e")[:, 0].tolist() == ramp(0)
    assert hear("f")[:, 0].tolist() == ramp(1024)


def test_each_sound_that_passes_through_a_queue_is_heard(hear):
    for _ in range(6):
        assert hear("g")[0, 0] == 0.25
        assert not hear(up="g").any()


def test_a_sound_that_is_replaced_every_frame_carries_on(hear):
    assert hear("h")[:, 0].tolist() == ramp(0)
    assert hear()[:, 0].tolist() == ramp(1024)


def test_a_sounds_voice_is_no_part_of_its_value(game):
    with listening(game) as listener:
        listener.hear("e")
        assert listener.player.frame(events.key("i", True)) == ["True False", "False"]


def test_a_tide_list_plays_and_prints_only_the_public_fields(tmp_path):
    soundfile.write(tmp_path / "hum.wav", [0.25] * 4000, 48000)
    source = """
        asset Clip hum = "hum.wav";
        local singleton Room { List<Sound> sounds; }
        scene Main { }
        view Add(mut Room room)
        {
            room.sounds.Add(Sound { clip = hum, playing = true });
            Debug.Log($"{room.sounds[0]}");
        }
    """
    with listening(tidemill.load(write_game(tmp_path, source, "game.tide"))) as listener:
        assert [listener.hear()[0, 0] for _ in range(2)] == [0.25, 0.5]
        assert listener.player.frame()[0].endswith("loopEnd = 0 }")
