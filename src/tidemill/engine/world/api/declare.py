"""The decorators with which a Python game declares its types and routines.

They run in CPython. Each notes what it was told in the declaring module, where loading finds it.
"""

import copy
import dataclasses
import inspect
import itertools
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import Enum
from functools import partial
from types import FrameType
from typing import (
    Annotated,
    Any,
    NamedTuple,
    ParamSpec,
    TypedDict,
    TypeVar,
    Unpack,
    cast,
    dataclass_transform,
    is_typeddict,
    overload,
)

from tidemill._annotations import annotations_of
from tidemill._tracing import untraced
from tidemill.engine.core.primitives.marks import mark

T = TypeVar("T")
P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

REGISTER = "__tidemill__"

Kinds = type[Any] | Sequence[type[Any]]
Neighbour = Callable[..., Any] | Enum
Neighbours = Neighbour | Sequence[Neighbour]

Previous = Annotated[T, "previous"]  # As a parameter: the value as the tick began.
Verified = Annotated[T, "verified"]  # As a parameter: the value that the server has confirmed.


class Smooth(Enum):
    """How views see a field between two ticks."""

    SNAP = "snap"  # Unblended.
    POSITION = "position"  # Blended, and corrections are smoothed.
    ROTATION = "rotation"  # The same, the shortest way round.


class Editor(Enum):
    """Whether a view runs in the editor's preview."""

    ALSO = "also"
    ONLY = "only"


class Mine:
    """As a filter of a view or a command: entities that this player, or the sender, owns."""


class Having:
    """In `Annotated[Query[A], Having(B)]`: components that each row must also have."""

    def __init__(self, *kinds: type[Any]) -> None:
        self.kinds = kinds


class Without:
    """In `Annotated[Query[A], Without(B)]`: components that no row may have."""

    def __init__(self, *kinds: type[Any]) -> None:
        self.kinds = kinds


class Declared(NamedTuple):
    """One use of a decorator, or one call of `settings`."""

    order: int
    kind: str
    target: Any
    options: dict[str, Any]
    path: str
    line: int


_order = itertools.count()


@mark(host=True)
def declare(kind: str, target: T, options: dict[str, Any], frame: FrameType | None = None) -> T:
    """Note a declaration in the module whose call led here, or led to `frame`."""
    frame = frame or sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    found = Declared(next(_order), kind, target, options, frame.f_code.co_filename, frame.f_lineno)
    frame.f_globals.setdefault(REGISTER, []).append(found)
    return target


class FieldOptions(TypedDict, total=False):
    """What `field` takes beside a default."""

    was: str | Sequence[str]
    smooth: Smooth | None
    local: bool
    clamp: tuple[Any, Any] | None
    predict: bool
    absolute: bool
    init: bool
    repr: bool
    hash: bool | None
    compare: bool
    metadata: Mapping[Any, Any] | None
    kw_only: bool


@overload
def field(*, default: T, **options: Unpack[FieldOptions]) -> T: ...
@overload
def field(*, default_factory: Callable[[], T], **options: Unpack[FieldOptions]) -> T: ...
@overload
def field(**options: Unpack[FieldOptions]) -> Any: ...
def field(
    *,
    default: Any = dataclasses.MISSING,
    default_factory: Any = dataclasses.MISSING,
    was: str | Sequence[str] = (),
    smooth: Smooth | None = None,
    local: bool = False,
    clamp: tuple[Any, Any] | None = None,
    predict: bool = True,
    absolute: bool = False,
    init: bool = True,
    repr: bool = True,
    hash: bool | None = None,
    compare: bool = True,
    metadata: Mapping[Any, Any] | None = None,
    kw_only: bool = False,
) -> Any:
    """Describe a field, as `dataclasses.field` does.

    `was` gives a renamed field's former name, or several with the latest first, so that saves and
    reloads keep its value.

    A `local` field of a match type belongs to each machine's views. `clamp` bounds a field of the
    input or of a command, and either bound may be `None`. While a player's input is being guessed,
    a field that is not to `predict` has its default, and an `absolute` one never goes stale.
    """
    options: dict[str, Any] = dict(metadata or {})
    if was:
        options["was"] = (was,) if isinstance(was, str) else tuple(was)
        if not all(isinstance(name, str) and name.isidentifier() for name in options["was"]):
            raise ValueError(
                f'`was` takes the former names of a field, as in `was="coins"`: {was!r}'
            )
    if smooth is not None:
        options["smooth"] = Smooth(smooth).value
    if local:
        options |= {"local": True, "transient": True}
    if clamp is not None:
        options["minimum"], options["maximum"] = clamp
    if absolute or not predict:
        options["predict"] = "absolute" if predict else "never"
    return dataclasses.field(
        default=default,
        default_factory=default_factory,
        init=init and not local,
        repr=repr and not local,
        hash=hash,
        compare=compare and not local,
        kw_only=kw_only or dataclasses.MISSING,
        metadata=options,
    )


@dataclass_transform(field_specifiers=(field, dataclasses.field))
def make_dataclass(cls: type[T]) -> type[T]:
    """Make a dataclass in which each instance has its own copy of a default that can change."""
    shared = []
    for name, annotation in annotations_of(cls).items():
        written = vars(cls).get(name, dataclasses.MISSING)
        described = written if isinstance(written, dataclasses.Field) else field(default=written)
        value = described.default
        is_field = value is not dataclasses.MISSING and "ClassVar" not in str(annotation)
        if is_field and copy.deepcopy(value) is not value:
            described.default = dataclasses.MISSING
            described.default_factory = partial(copy.deepcopy, value)
            setattr(cls, name, described)
            shared.append((described, value))
    with untraced():
        dataclasses.dataclass(cls)
    for described, value in shared:  # `__init__` has its factory, and the compiler wants the value.
        described.default, described.default_factory = value, dataclasses.MISSING
    # A `@dataclass` above the decorator would run again, and see no `field(...)` any more.
    setattr(cls, "__declared_fields__", vars(cls)["__dataclass_fields__"])  # noqa: B010
    return cls


@mark(host=True)
def _class(role: str, cls: Any, **traits: Any) -> Any:
    if cls is None:
        return lambda later: _class(role, later, **traits)
    if not isinstance(cls, type):
        raise TypeError(f"a {role} is a class, and {cls!r} is not")
    if is_typeddict(cls):
        raise TypeError(f"a {role} cannot be a `TypedDict`; leave that base class out")
    if "__dataclass_fields__" not in vars(cls):
        make_dataclass(cls)
    return declare("class", mark(storage="record", role=role, **traits)(cls), {})


@overload
def component(cls: type[T], /) -> type[T]: ...
@overload
def component(*, local: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def component(cls: Any = None, /, *, local: bool = False) -> Any:
    """Declare data that an entity can have."""
    return _class("component", cls, local=local)


@overload
def singleton(cls: type[T], /) -> type[T]: ...
@overload
def singleton(*, local: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def singleton(cls: Any = None, /, *, local: bool = False) -> Any:
    """Declare data that exists once in its world."""
    return _class("singleton", cls, local=local)


@overload
def scene(cls: type[T], /) -> type[T]: ...
@overload
def scene(*, local: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def scene(cls: Any = None, /, *, local: bool = False) -> Any:
    """Declare a component whose entity owns what it spawns, until `Scene.unload`."""
    return _class("scene", cls, local=local)


@overload
def event(cls: type[T], /) -> type[T]: ...
@overload
def event(*, local: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def event(cls: Any = None, /, *, local: bool = False) -> Any:
    """Declare a message for `send`."""
    return _class("event", cls, local=local)


@overload
def command(cls: type[T], /) -> type[T]: ...
@overload
def command(*, secret: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def command(cls: Any = None, /, *, secret: bool = False) -> Any:
    """Declare an event that local code may send to the match. It has one handler.

    A `secret` one reaches only the host, and its handler is a `referee`.
    """
    return _class("event", cls, command=True, secret=secret)


@dataclass_transform(field_specifiers=(field, dataclasses.field))
def secret(cls: type[T], /) -> type[T]:
    """Declare a singleton that exists only where the match is hosted, for its referees."""
    declared: type[T] = _class("singleton", cls, local=True, secret=True)
    return declared


@dataclass_transform(field_specifiers=(field, dataclasses.field))
def private(cls: type[T], /) -> type[T]:
    """Declare a singleton that views read, which holds what a referee last told this player."""
    declared: type[T] = _class("singleton", cls, local=True, private=True, read_only=True)
    return declared


@mark(host=True)
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def changed(owner: type[Any], name: str, /) -> Callable[[type[T]], type[T]]:
    """Declare the event that is sent when a tick changes a field of a component or a singleton.

    The class has two fields of that one's type, `old` and `value`. `name` may be dotted.
    """
    if not isinstance(owner, type) or not isinstance(name, str):
        raise TypeError('`@changed` takes a class and a name, as in `@changed(Health, "points")`')

    def declare_event(cls: Any) -> Any:
        if not isinstance(cls, type) or list(annotations_of(cls)) != ["old", "value"]:
            raise TypeError("a `@changed` class has just the fields `old` and then `value`")
        setattr(cls, "old", field(metadata={"watched": (owner, name)}))  # noqa: B010
        return _class("event", cls, built_in=True)

    return declare_event


@dataclass_transform(field_specifiers=(field, dataclasses.field))
def player_input(cls: type[T], /) -> type[T]:
    """Declare what each player sends every tick. Its `sample` method fills it in."""
    declared: type[T] = _class("input", cls)
    return declared


def _routine(kind: str, function: Any, options: dict[str, Any]) -> Any:
    if function is None:
        return lambda later: declare(kind, later, options)
    return declare(kind, function, options)


@overload
def system(function: F, /) -> F: ...
@overload
def system(
    *,
    having: Kinds = (),
    without: Kinds = (),
    after: Neighbours = (),
    before: Neighbours = (),
    stage: Enum | None = None,
    offset: int = 0,
) -> Callable[[F], F]: ...
@mark(host=True)
def system(function: Any = None, /, **options: Any) -> Any:
    """Run a function every tick: once for each entity that it selects, or else once."""
    return _routine("system", function, options)


@overload
def view(function: F, /) -> F: ...
@overload
def view(
    *,
    having: Kinds = (),
    without: Kinds = (),
    after: Neighbours = (),
    before: Neighbours = (),
    stage: Enum | None = None,
    offset: int = 0,
    editor: Editor | None = None,
) -> Callable[[F], F]: ...
@mark(host=True)
def view(function: Any = None, /, **options: Any) -> Any:
    """Run a function every frame, to draw and to change local state."""
    return _routine("view", function, options)


@mark(host=True)
def on(
    trigger: Any,
    /,
    *,
    local: bool = False,
    having: Kinds = (),
    without: Kinds = (),
    after: Neighbours = (),
    before: Neighbours = (),
    stage: Enum | None = None,
    offset: int = 0,
) -> Callable[[F], F]:
    """Run a function for each event of a class. A `local` one runs on this machine, by frames."""
    if inspect.isfunction(trigger):
        raise TypeError("`@on` needs an event's class, as in `@on(PlayerJoined)`")
    options = {"trigger": trigger, "local": local, "having": having, "without": without}
    options |= {"after": after, "before": before, "stage": stage, "offset": offset}
    return lambda function: declare("handler", function, options)


@overload
def referee(
    trigger: type[Any] | None = None,
    /,
    *,
    having: Kinds = (),
    without: Kinds = (),
    after: Neighbours = (),
    before: Neighbours = (),
) -> Callable[[F], F]: ...
@overload
def referee(function: F, /) -> F: ...
@mark(host=True)
def referee(subject: Any = None, /, **options: Any) -> Any:
    """Run a function on the host alone: for each event or command of a class, or after each tick.

    It may read the match and change secrets, and it speaks only by `announce` and `tell`.
    """
    if subject is None or inspect.isfunction(subject):
        return _routine("referee", subject, options)
    return _routine("referee", None, options | {"trigger": subject})


@overload
def start(function: F, /) -> F: ...
@overload
def start(
    *, local: bool = False, after: Neighbours = (), before: Neighbours = ()
) -> Callable[[F], F]: ...
@mark(host=True)
def start(function: Any = None, /, **options: Any) -> Any:
    """Run a function as each match begins, or a `local` one once at launch."""
    return _routine("start", function, options)


@mark(host=True)
def worker(function: Callable[P, T], /) -> Callable[P, Awaitable[T]]:
    """Declare a calculation that a local task awaits, and that runs on another thread meanwhile.

    It is given copies of its arguments, and may touch nothing else.
    """
    if inspect.iscoroutinefunction(function):
        raise TypeError("a worker never waits, so write it with `def` and not `async def`")
    return cast(Any, mark(worker=True)(function))  # type: ignore[no-any-return]


def interpreted(function: F, /) -> F:
    """Run a function in CPython once a frame, after the views.

    It takes local singletons, which it may change, and the `Match`, which it may read.
    """
    return declare("interpreted", function, {})


@mark(host=True)
def settings(
    *,
    title: str | None = None,
    tick_rate: int | None = None,
    max_players: int | None = None,
    autostart: bool | None = None,
    **others: Any,
) -> None:
    """Set the game's options, each at most once."""
    named = {"title": title, "tick_rate": tick_rate, "max_players": max_players}
    given = named | {"autostart": autostart} | others
    declare("settings", None, {name: value for name, value in given.items() if value is not None})
