"""The two ways out of a referee."""

from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.raw import Bytes, address_of, bit_cast
from tidemill.engine.core.primitives.reflect import refuse, trait, type_name
from tidemill.engine.referee.judging import post_announcement, post_told
from tidemill.engine.world.api.actions import Handle
from tidemill.engine.world.api.entity import PlayerID
from tidemill.engine.world.api.primitives import copied, handle_of, number_of


@mark(action="announce")
def announce(event: object, to: Handle | None = None) -> None:
    """In a referee: put a command or an event in the next tick, for everyone to see."""
    number, value, target = number_of(event, "event"), copied(event), 0
    if to is not None:
        target = handle_of(to, event)
    post_announcement(number, target, bit_cast(Bytes, address_of(value)))


@mark(action="tell")
def tell(player: PlayerID, value: object) -> None:
    """In a referee: set a private singleton on one player's machine, and again if they rejoin."""
    if not trait(value, "private"):
        refuse(
            "`",
            type_name(value),
            "` is not a private singleton, so it cannot be told\n",
            "declare it as one, or `announce` an event",
        )
    copy = copied(value)
    post_told(player.index, number_of(value, "singleton"), bit_cast(Bytes, address_of(copy)))
