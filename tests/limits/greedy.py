"""A game that goes past the limit that its seed names."""

from dataclasses import dataclass
from enum import IntEnum, auto

from tidemill import (  # isort: skip
    Color, Draw, RenderTarget, Scene, Time, Vertex, command, component,
    event, field, float2, float3, float4x4, on, scene, send, singleton, spawn, system, view,
)  # fmt: skip


class Limit(IntEnum):
    CALLS = auto()
    CHAIN = auto()
    SCENES = auto()
    TARGETS = auto()
    COMMAND = auto()
    COMMAND_WITH_A_LIST = auto()
    WAITING_COMMANDS = auto()
    ONE_LIST = auto()
    QUEUE = auto()
    TABLE = auto()
    MADE = auto()
    KEPT = auto()
    SHAPES = auto()
    MESHES = auto()
    VERTICES = auto()


@dataclass(frozen=True)
class Matrices:
    a: float4x4 = float4x4.identity
    b: float4x4 = float4x4.identity


@component
class Crate:
    load: Matrices = Matrices()


@singleton
class Hoard:
    rows: list[list[int]] = field(default_factory=list)


@scene
class Cave: ...


@event
class Echo: ...


@command
class Say:
    text: str


@command
class Upload:
    numbers: list[int]


def count_down(n: int) -> int:
    return count_down(n - 1) * 3 % 1000 if n else 1


@on(Echo)
def answer() -> None:
    send(Echo())


@on(Say)
def hear() -> None: ...


@on(Upload)
def store() -> None: ...


@system
def in_the_match(time: Time, hoard: Hoard) -> None:
    match time.seed:
        case Limit.CALLS:
            print(count_down(4100))
        case Limit.CHAIN:
            send(Echo())
        case Limit.SCENES:
            for _ in range(65_536):
                Scene.load(Cave())
        case Limit.ONE_LIST:
            print(len([time.tick] * (1 << 40)))
        case Limit.QUEUE:
            while True:
                spawn(Crate())
        case Limit.TABLE:
            for _ in range(1_000_000):
                spawn(Crate())
        case Limit.MADE:
            while True:
                hoard.rows.append([0] * 1000)
        case Limit.KEPT:
            hoard.rows.append([0] * 5_000_000)


@view
def on_this_machine(time: Time) -> None:
    match time.seed:
        case Limit.TARGETS:
            for _ in range(4100):
                RenderTarget(1, 1).clear(Color.RED)
        case Limit.COMMAND:
            send(Say("a" * 65_534))
        case Limit.COMMAND_WITH_A_LIST:
            send(Upload([1 << 60] * (1 << 13)))
        case Limit.WAITING_COMMANDS:
            for _ in range(1025):
                send(Say("a"))
        case Limit.SHAPES:
            while True:
                Draw.circle(float2(0, 0), 1, Color.RED)
        case Limit.MESHES:
            Draw.set_camera(float4x4.identity, float4x4.identity)
            while True:
                Draw.cube(float3(0, 0, 0), float3(1, 1, 1), Color.RED)
        case Limit.VERTICES:
            Draw.mesh([Vertex(float2(0, 0))] * ((1 << 24) + 1), [0, 1, 2])
