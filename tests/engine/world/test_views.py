"""What local code sees: blending, local fields, and handlers of the match's events."""

import math

import pytest

from tests.games import game_fixture
from tidemill.engine.world.schedule import local_handlers, views

game = game_fixture("""
    @dataclass(frozen=True)
    class Dial:
        turn: float

        def interpolate(self, to: "Dial", t: float) -> "Dial":
            return Dial(self.turn * 100 + to.turn + t)

    @component
    class Mover:
        x: float = 0.0
        steps: int = 0
        jumpy: float = field(default=0.0, smooth=Smooth.SNAP)
        angle: float = field(default=3.0, smooth=Smooth.ROTATION)
        dial: Dial = Dial(0)
        facing: quaternion = quaternion(0, 0, 0, 1)
        frames: int = field(default=10, local=True)
        trail: list[int] = field(default_factory=list, local=True)

    class Tool:
        def __init__(self, size: int) -> None:
            self.size = size

    @component
    class Handy:  # The engine can make its local field, though not its other one.
        tool: Tool
        seen: list[int] = field(local=True)

    @component
    class Tag:
        pass

    @component
    class Orders:
        what: str

    @event
    class Hit:
        power: int

    @system
    def move(mover: Mover) -> None:
        mover.x += 4
        mover.steps += 1
        mover.jumpy += 4
        mover.angle = -3.0
        mover.dial = Dial(mover.dial.turn + 1)
        mover.facing = quaternion(0, 0, -0.6, -0.8)

    @system
    def obey(entity: Entity, orders: Orders) -> None:
        entity.remove(Orders)
        if orders.what == "snap":
            entity.snap()
        elif orders.what == "tag":
            entity.add(Tag())
        elif orders.what == "spawn":
            spawn(Mover(x=50))
        elif orders.what == "hit":
            send(Hit(3), to=entity)
        elif orders.what == "kill":
            send(Hit(9), to=entity)
            entity.destroy()

    @view
    def show(entity: Entity, mover: Mover, time: Time, world: World) -> None:
        mover.frames += 1
        mover.trail.append(mover.frames)
        stored = world.get(entity, Mover)
        assert stored is not None
        print("mover", mover.x, mover.steps, mover.jumpy, mover.angle, mover.dial.turn, end="")
        print("", mover.facing.value.z, mover.frames, len(mover.trail), time.t, stored.x)

    @view
    def total(movers: Query[Mover]) -> None:
        print("total", sum(mover.x for _, mover in movers))

    @view(having=Tag)
    def lag(now: Mover, sure: Verified[Mover], settled: Query[Verified[Mover]]) -> None:
        print("lag", now.steps, sure.steps, len(settled))
        sure.frames += 1000

    @singleton(local=True)
    class Diary:
        counts: list[int] = []

    @interpreted
    def record(diary: Diary, match: Match) -> None:
        diary.counts.append(match.count("Mover"))
        print("diary", *diary.counts)

    @component(local=True)
    class Flash:
        left: int

    @on(Hit, local=True)
    def flash(hit: Hit, mover: Mover, time: Time) -> None:
        print("hit", hit.power, mover.steps, time.tick)
        mover.frames += 100
        spawn(Flash(2))

    @on(Hit, local=True)
    def confirm(hit: Verified[Hit]) -> None:
        print("sure", hit.power)

    @view
    def fade(entity: LocalEntity, flash: Flash) -> None:
        flash.left -= 1
        print("flash", flash.left, Frame.dt)
        if flash.left == 0:
            entity.destroy()

    @on(Shown, local=True, without=Tag)
    def greet(mover: Mover) -> None:
        print("shown", mover.steps)

    @on(Hidden, local=True, without=Tag)
    def part(mover: Mover) -> None:
        print("hidden", mover.steps)

    @command
    class Say:
        text: str

    @on(Say)
    def say(order: Say, sender: PlayerID) -> None:
        print("said", order.text, sender)

    @component
    class Chatty:
        pass

    @view(having=(Chatty, Mine))
    def chat(entity: Entity) -> None:
        send(Say(f"hello from {entity}"))
""")
FIELDS = ("x", "steps", "jumpy", "angle", "dial", "z", "frames", "trail", "t", "stored")


class Stage:
    def __init__(self, game, capfd):
        self.classes, self.capfd, self.match = game.classes, capfd, game.match()
        self.mover = self.match.spawn(self.classes["Mover"]())

    def tick(self, order=None):
        if order:
            self.match.add(self.mover, self.classes["Orders"](order))
        self.match.state.watched = True
        self.match.step()

    def frame(self, alpha=1.0):
        self.match.thread.call(views.begin_frame, 0.25)
        self.match.thread.call(views.run_views, alpha)
        self.match.thread.call(views.end_frame)
        self.match.thread.call(views.collect_local)
        self.lines = [line.split() for line in self.capfd.readouterr().out.splitlines()]
        return [dict(zip(FIELDS, map(float, line))) for line in self.said("mover")]

    def said(self, word):
        return [line[1:] for line in self.lines if line[0] == word]


@pytest.fixture
def stage(game, capfd):
    return Stage(game, capfd)


def test_views_see_each_kind_of_field_between_two_ticks(stage):
    stage.tick()
    before = stage.match.hash()
    [seen] = stage.frame(0.25)
    assert (seen["x"], seen["steps"], seen["jumpy"], seen["dial"]) == (1, 1, 4, 1.25)
    assert seen["angle"] == pytest.approx(3 + (math.tau - 6) / 4, abs=1e-5)
    assert seen["z"] == pytest.approx(0.15 / math.hypot(0.15, 0.95), abs=1e-5)
    assert seen["t"] == pytest.approx(0.25 / 60) and seen["stored"] == 4
    assert stage.said("total") == [["1.0"]] and stage.match.hash() == before


@pytest.mark.parametrize(("order", "xs"), [("snap", [8]), ("tag", [6]), ("spawn", [6, 50])])
def test_blending_follows_an_entity_and_skips_one_that_jumped_or_is_new(stage, order, xs):
    stage.tick()
    stage.tick(order)
    assert sorted(seen["x"] for seen in stage.frame(0.5)) == xs


def test_local_fields_outlast_moves_replacements_and_restores(stage):
    saved = stage.match.snapshot()
    stage.frame()
    stage.tick("tag")
    stage.frame(0.5)
    stage.match.add(stage.mover, stage.classes["Mover"](x=1))
    stage.frame()
    stage.match.restore(saved)
    [seen] = stage.frame()
    assert (seen["frames"], seen["trail"], seen["steps"]) == (2014, 4, 0)  # `lag` ran twice.


def test_a_local_handler_sees_the_events_turn_even_after_the_entity_has_gone(stage):
    stage.tick("hit")
    stage.tick()
    assert stage.frame()[0]["frames"] == 111
    assert stage.said("hit") == [["3", "1", "0"]]
    stage.tick("kill")
    assert stage.frame() == []
    assert (stage.said("hit"), stage.said("flash")) == ([["9", "3", "2"]], [["1", "0.25"]])
    stage.frame()
    assert sorted(stage.said("flash")) == [["0", "0.25"], ["1", "0.25"]]


def test_a_replayed_event_is_heard_once_and_a_verified_one_waits(stage):
    call = stage.match.thread.call
    call(local_handlers.confirm_heard, 0)
    saved = stage.match.snapshot()
    stage.tick("hit")
    stage.frame()
    assert (len(stage.said("hit")), stage.said("sure")) == (1, [])
    stage.match.restore(saved)
    call(local_handlers.rewind_heard, 0)
    stage.tick("hit")
    call(local_handlers.confirm_heard, 1)
    stage.frame()
    assert (stage.said("hit"), stage.said("sure")) == ([], [["3"]])


def test_shown_and_hidden_compare_frames(stage):
    heard = []
    for order in (None, None, "tag", None):
        stage.tick(order)
        stage.frame()
        heard.append(stage.said("shown") + stage.said("hidden"))
    assert heard == [[["1"]], [], [["2"]], []]


def test_a_view_sends_a_command_for_what_its_player_owns(stage):
    owner, player, chatty = (stage.classes[name] for name in ("Owner", "PlayerID", "Chatty"))
    mine, *_ = (stage.match.spawn(chatty(), owner(player(index))) for index in (0, 1, -1))
    stage.frame()
    stage.match.step()
    assert stage.capfd.readouterr().out == f"said hello from {mine} PlayerID(0)\n"


def test_verified_parameters_read_the_confirmed_world(game, stage):
    stage.tick("tag")
    confirmed = game.match()
    confirmed.restore(stage.match.snapshot())
    stage.tick("spawn")
    stage.match.add(stage.match.entities("Mover")[0], stage.classes["Tag"]())
    stage.frame()
    assert stage.said("lag") == [["2", "2", "2"], ["0", "0", "2"]]
    stage.match.thread.runner.verified = confirmed.world
    stage.frame()
    stage.match.thread.runner.verified = None
    assert stage.said("lag") == [["2", "1", "1"]]
    assert stage.match.get(stage.mover, "Mover").frames == 2012


def test_an_interpreted_function_keeps_what_it_writes_to_local_singletons(stage):
    assert stage.match.render(4, 3).shape == (3, 4, 4)
    stage.tick("spawn")
    stage.match.render(4, 3)
    assert stage.capfd.readouterr().out.splitlines()[-1] == "diary 1 2"
