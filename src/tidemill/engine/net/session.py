"""`Session`: starting, joining and leaving matches, from local code."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Protocol, overload

from tidemill.engine.core.primitives.marks import Effect, effect, inline, mark, record
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import address_of
from tidemill.engine.core.primitives.reflect import refuse, type_info, type_name
from tidemill.engine.files.save_slots import SaveSlot, delete_slot, list_slots
from tidemill.engine.net.common.enums import DisconnectReason, SessionState
from tidemill.engine.net.common.rooms import PublicRoom
from tidemill.engine.net.joining import ask_to_join, ask_to_match_first
from tidemill.engine.net.requests import (
    DEFAULT_PORT,
    MAIN_SCENE,
    RequestKind,
    ask,
    ask_for_rooms,
    ask_to_start,
    ask_to_start_prefab,
)
from tidemill.engine.net.saves import ask_to_resume, ask_to_save, match_losses
from tidemill.engine.world.api.entity import PlayerID
from tidemill.engine.world.api.prefabs import Prefab
from tidemill.engine.world.api.primitives import bundle_of, copied, is_local


@record
@mark(role="singleton", local=True, read_only=True)
@dataclass
class Session:
    """This machine's place in a match. The calls take effect in order, after the frame's views."""

    state: SessionState = SessionState.OFFLINE
    player: PlayerID = field(default_factory=PlayerID)
    ping: int32 = 0  # The network's round trip, in milliseconds.
    server: bool = False
    if TYPE_CHECKING:
        open: ClassVar["_Open"]
        """On the host: `Session.open()` admits others, and `session.open` says whether it has."""
    else:
        open: bool = False  # Others may join. The host calls `Session.open(port=7777)` for that.
    room: str = ""  # The code of an open match.
    invite: str = ""  # What a friend passes to `join`.
    room_error: str = ""  # Why there is no code, or no list of public rooms.
    finding_rooms: bool = True  # `public_rooms` has no answer yet.
    watching: bool = False  # This machine is a spectator, so `player` is nobody.

    @staticmethod
    @effect(Effect.LOCAL)
    def start(scene: object = None) -> None:
        """Leave any match and start a closed one here: in a scene, a prefab or the main scene."""
        if scene is None:
            ask(RequestKind.START, MAIN_SCENE)
            return
        if isinstance(scene, Prefab):
            ask_to_start_prefab(scene.name)
            return
        if is_local(scene):
            refuse(
                "a match cannot start in the local scene `",
                type_name(scene),
                "`\n",
                "name a scene of the match",
            )
        value = copied(scene)
        ask_to_start(bundle_of(value, "load"), type_info(value[0]), address_of(value).cast(uint8))

    @staticmethod
    @effect(Effect.LOCAL)
    def close() -> None:
        """On the host: admit nobody new."""
        ask(RequestKind.CLOSE)

    @staticmethod
    @inline
    @effect(Effect.LOCAL)
    def connect(address: str, port: int = DEFAULT_PORT) -> None:
        """Leave any match and join the one at `host`, `host:port` or `host:port#fingerprint`."""
        ask_to_join(address, port, False)

    @staticmethod
    @inline
    @effect(Effect.LOCAL)
    def join(invite: str) -> None:
        """Leave any match and join another, by its invite, its address or its room's code."""
        ask_to_join(invite, -1, False)

    @staticmethod
    @inline
    @effect(Effect.LOCAL)
    def watch(invite: str) -> None:
        """Do as `join` does, but as a spectator, who takes no seat and gives no input."""
        ask_to_join(invite, -1, True)

    @staticmethod
    @effect(Effect.LOCAL)
    def quick_match(scene: object = None) -> None:
        """Join the fullest public room. If there is none, `start`, `open` and `publish` one."""
        Session.start(scene)
        ask_to_match_first()

    @staticmethod
    @effect(Effect.LOCAL)
    def publish(name: str = "") -> None:
        """On the host: list the room in public, whenever it is open and has a free seat."""
        ask(RequestKind.PUBLISH, 0, name)

    @staticmethod
    @effect(Effect.LOCAL)
    def unpublish() -> None:
        """On the host: take the room off the public list. Its code still works."""
        ask(RequestKind.UNPUBLISH)

    @staticmethod
    @effect(Effect.LOCAL)
    def public_rooms() -> list[PublicRoom]:
        """List this build's public rooms, the fullest first. Calling it keeps the list fresh."""
        return ask_for_rooms()

    @staticmethod
    @effect(Effect.LOCAL)
    def leave() -> None:
        """Leave. On the host this ends the match, unless it migrates."""
        ask(RequestKind.LEAVE)

    @staticmethod
    @effect(Effect.LOCAL)
    def end() -> None:
        """On the host: end the match for everyone."""
        ask(RequestKind.END)

    @staticmethod
    @effect(Effect.LOCAL)
    def kick(player: PlayerID, message: str = "") -> None:
        """On the host: remove a player, who may come back while the match is open."""
        if player:
            ask(RequestKind.KICK, player.index, message)

    @staticmethod
    @effect(Effect.LOCAL)
    def kick_all(message: str = "") -> None:
        """On the host: remove everyone else."""
        ask(RequestKind.KICK, -1, message)

    @staticmethod
    @inline
    @mark(effect=Effect.LOCAL, saves_match=True)
    def save(name: str) -> None:
        """Save the whole match under a name."""
        ask_to_save(name)

    @staticmethod
    @inline
    @mark(effect=Effect.LOCAL, saves_match=True)
    def resume(name: str) -> bool:
        """Leave any match and go on with a saved one, if there is one. Fields match by name."""
        return ask_to_resume(name)

    @staticmethod
    @inline
    @effect(Effect.LOCAL)
    def losses(name: str) -> list[str]:
        """List what resuming a match could not keep. It is known from the next frame on."""
        return match_losses(name)

    @staticmethod
    @inline
    @effect(Effect.LOCAL)
    def slots() -> list[SaveSlot]:
        """List the saved matches, the newest first."""
        return list_slots()

    @staticmethod
    @inline
    @effect(Effect.LOCAL)
    def delete_slot(name: str) -> None:
        """Remove a saved match, if there is one."""
        delete_slot(name)


@effect(Effect.LOCAL)
def _open(port: int = DEFAULT_PORT) -> None:
    """On the host: admit others, on a UDP port."""
    ask(RequestKind.OPEN, port)


if TYPE_CHECKING:

    class _Opener(Protocol):
        def __call__(self, port: int = ...) -> None: ...

    class _Open(Protocol):
        """`Session.open()` admits others, and `session.open` says whether it has."""

        @overload
        def __get__(self, session: None, owner: type) -> _Opener: ...
        @overload
        def __get__(self, session: Session, owner: type) -> bool: ...

else:
    Session.open = staticmethod(_open)


@record
@mark(role="event", local=True, built_in=True)
@dataclass
class Connected:
    """Sent when this machine starts to play in a match."""


@record
@mark(role="event", local=True, built_in=True)
@dataclass
class Disconnected:
    """Sent when this machine leaves a match, or fails to join one."""

    reason: DisconnectReason = DisconnectReason.LEFT
    message: str = ""
