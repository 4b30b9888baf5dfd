"""Handles: of entities, and of players."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.world.api import deferred
from tidemill.engine.world.storage.queue import Operation


@mark(handle="match")
@dataclass(frozen=True, repr=False)
class Entity:
    """An entity of the match. `Entity()` is null and false, and an old handle is never reused.

    Each change is recorded, and applied after the tick's systems have run.
    """

    _handle: int = 0

    def __repr__(self) -> str:
        return f"Entity({self._handle & 0xFFFFFFFF}:{(self._handle >> 32) & 0xFFFFFFFF})"

    @inline
    def __bool__(self) -> bool:
        return self._handle != 0

    @mark(action="add")
    def add(self, *components: object) -> None:
        """Attach components, replacing those that it has."""
        deferred.add(self._handle, False, components)

    @mark(action="remove")
    def remove(self, *kinds: type[object]) -> None:
        """Detach the components of these types."""
        deferred.remove(self._handle, False, kinds)

    @inline
    @mark(action="destroy")
    def destroy(self) -> None:
        """Run the `Destroyed` handlers and remove the entity. A scene takes its members along."""
        deferred.change(Operation.DESTROY, 0, self._handle, False)

    @inline
    @mark(action="snap")
    def snap(self) -> None:
        """Say that the entity jumped in this tick, so that views do not blend it."""
        deferred.change(Operation.SNAP, 0, self._handle, False)


if TYPE_CHECKING:
    # A type checker cannot tell which of the two `spawn` gives.
    LocalEntity = Entity

else:

    @mark(handle="local")
    @dataclass(frozen=True, repr=False)
    class LocalEntity:
        """An entity of this machine. Its changes are applied after the frame's views."""

        _handle: int = 0

        def __repr__(self) -> str:
            return f"Local{Entity(self._handle)}"

        @inline
        def __bool__(self) -> bool:
            return self._handle != 0

        @mark(action="add")
        def add(self, *components: object) -> None:
            """Attach components, replacing those that it has."""
            deferred.add(self._handle, True, components)

        @mark(action="remove")
        def remove(self, *kinds: type[object]) -> None:
            """Detach the components of these types."""
            deferred.remove(self._handle, True, kinds)

        @inline
        @mark(action="destroy")
        def destroy(self) -> None:
            """Run the `Destroyed` handlers and remove the entity."""
            deferred.change(Operation.DESTROY, 0, self._handle, True)


@struct
@dataclass(init=False, repr=False, order=True, unsafe_hash=True)
class PlayerID:
    """A player. `PlayerID(0)` is the first, and `PlayerID()` is nobody and false."""

    _place: int32  # One more than the index, so that zero bytes are nobody.

    @inline
    def __init__(self, index: int = -1) -> None:
        self._place = index + 1

    def __repr__(self) -> str:
        return f"PlayerID({self.index})" if self._place else "PlayerID()"

    @inline
    def __bool__(self) -> bool:
        return self._place != 0

    @property
    @inline
    def index(self) -> int:
        """The player's number from 0, or -1 for nobody."""
        return self._place - 1
