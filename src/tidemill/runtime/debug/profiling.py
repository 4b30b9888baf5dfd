"""Where a thread's time goes, by system and by view."""

import ctypes
import sys
from typing import NamedTuple

from tidemill.engine.debug import profiling
from tidemill.engine.world.storage.game_info import GameInfo, Routine
from tidemill.engine.world.storage.observers import ProfileZone
from tidemill.runtime.native.host_functions import c_address, provide
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.threads import GameThread
from tidemill.runtime.native.type_info import items_of, natives_of

provide(
    profiling.timespec_get,
    c_address("_timespec64_get" if sys.platform == "win32" else "timespec_get"),
)

ENGINE_PARTS = {
    ProfileZone.UPKEEP: "inputs and collection",
    ProfileZone.CHANGES: "handlers and changes",
    ProfileZone.BLENDING: "blending",
    ProfileZone.LOCAL_CHANGES: "local handlers",
}
ZONES_IN_A_RUN = {ProfileZone.UPKEEP: 2, ProfileZone.LOCAL_CHANGES: 2}


class Timing(NamedTuple):
    """One part's nanoseconds."""

    name: str
    kind: str  # "system", "view" or "engine".
    runs: int
    total: int
    longest: int

    @property
    def mean(self) -> float:
        return self.total / self.runs


def duration(nanoseconds: float) -> str:
    """Write a time in the unit that suits it."""
    for unit, size in (("s", 1e9), ("ms", 1e6)):
        if nanoseconds >= size:
            return f"{nanoseconds / size:.2f} {unit}"
    return f"{nanoseconds / 1e3:.1f} us"


class Stopwatch:
    """Times a thread until it is closed. Any number of them may run at once."""

    def __init__(self, thread: GameThread) -> None:
        self._thread = thread
        self._profile = mirror(profiling.Profile).from_address(thread.call(profiling.open_profile))
        game = mirror(GameInfo).from_address(thread.runner.game)
        zones = list(ProfileZone)[: ProfileZone.FIRST_ROUTINE]
        self._parts = [(ENGINE_PARTS.get(zone, ""), "engine") for zone in zones]
        for kind, listed in (("system", game.systems), ("view", game.views)):
            routines = natives_of(listed, Routine)
            self._parts += [(ctypes.string_at(each.name).decode(), kind) for each in routines]
        self._before = [(0, 0)] * len(self._parts)
        self.take()

    def take(self) -> list[Timing]:
        """Return what has run since the last call, slowest first."""
        tallies = items_of(self._profile.tallies, mirror(profiling.Tally))
        timings = []
        for zone, (tally, (runs, total)) in enumerate(zip(tallies, self._before)):
            if zone != ProfileZone.NOTHING and tally.runs > runs:
                count = max((tally.runs - runs) // ZONES_IN_A_RUN.get(zone, 1), 1)  # type: ignore[call-overload]
                timings.append(
                    Timing(*self._parts[zone], count, tally.total - total, tally.longest)
                )
        self._before = [(tally.runs, tally.total) for tally in tallies]
        return sorted(timings, key=lambda timing: -timing.total)

    def table(self) -> str:
        """Describe what has run since the last `take`."""
        timings = self.take()
        whole = sum(timing.total for timing in timings) or 1
        rows = [("name", "kind", "runs", "total", "mean", "longest", "share")]
        for each in timings:
            total, mean, longest = map(duration, (each.total, each.mean, each.longest))
            share = f"{each.total / whole:.1%}"
            rows.append((each.name, each.kind, f"{each.runs:,}", total, mean, longest, share))
        widths = [max(map(len, column)) for column in zip(*rows)]
        return "\n".join(
            "  ".join(f"{text:{side}{width}}" for text, side, width in zip(row, "<<>>>>>", widths))
            for row in rows
        )

    def close(self) -> None:
        self._thread.call(profiling.close_profile)
