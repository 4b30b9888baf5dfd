"""Adding up the time that a thread spends in each `ProfileZone`."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.context import Slot, current, install
from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import export, foreign, native, record
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Code,
    Ptr,
    address_of,
    code_of,
    compiled_only,
    free,
    zeroed,
)
from tidemill.engine.world.storage.observers import ProfileZone
from tidemill.engine.world.storage.runner import runner

TIME_UTC = 1


@foreign
def timespec_get(moment: Ptr[int], base: int32) -> int32:
    """The C library's clock, which is read without taking the GIL."""
    compiled_only()


@record
class Tally:
    """The nanoseconds that one `ProfileZone` has taken."""

    total: int
    longest: int
    runs: int


@native
class Profile:
    """The state in `Slot.PROFILE`."""

    seconds: int  # With the next field, the `timespec` at which the last zone ended.
    nanoseconds: int
    tallies: Buffer[Tally]
    users: int


@export
def open_profile() -> Profile:
    """Time this thread, until each call has had its `close_profile`."""
    me = runner()
    if not me.profiler:
        install(Slot.PROFILE, Profile())
        me.profiler = code_of(_end_zone)
    profile = current(Profile, Slot.PROFILE)
    profile.tallies.resize(ProfileZone.FIRST_ROUTINE + len(me.game.systems) + len(me.game.views))
    profile.users += 1
    return profile


def _end_zone(part: int) -> None:
    profile = current(Profile, Slot.PROFILE)
    seconds, nanoseconds = profile.seconds, profile.nanoseconds
    timespec_get(address_of(profile.seconds), TIME_UTC)
    taken = (profile.seconds - seconds) * 1_000_000_000 + profile.nanoseconds - nanoseconds
    tally = profile.tallies[part]
    tally.total += greatest(taken, 0)  # The clock may have been set back.
    tally.longest = greatest(tally.longest, taken)
    tally.runs += 1


@export
def close_profile() -> None:
    profile = current(Profile, Slot.PROFILE)
    profile.users -= 1
    if profile.users == 0:
        runner().profiler = zeroed(Code[[int], None])
        profile.tallies.release()
        free(profile)
        install(Slot.PROFILE, Bytes())
