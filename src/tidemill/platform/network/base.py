"""What real and simulated networks have in common: the sessions, and what they report."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.match.session import SessionHost
from tidemill.runtime.problems import UsageProblem, say

if TYPE_CHECKING:
    from tidemill.platform.network.online import SavedNetwork


def hash_line(player: int, tick: int, value: int, rollbacks: int = 0, repairs: int = 0) -> str:
    """Describe a machine's match, for `--hash`."""
    return f"player {player} tick {tick} hash {value:016x} rollbacks {rollbacks} repairs {repairs}"


class BaseNetwork:
    """A session for each machine. A subclass carries their notices before and after each frame."""

    def __init__(self, machines: Sequence[Machine], seed: int | None, hashes: bool) -> None:
        self.game = machines[0].game
        self.stations = [SessionHost(self.game, machine.thread, seed) for machine in machines]
        for station in self.stations:
            station.setup.always_hashes = hashes
        self._counted = (time.monotonic(), 0, 0)
        self._traffic = "0 in, 0 out"

    def before_frame(self, frame: int) -> None:
        """Deliver what has arrived."""

    def after_frame(self, frame: int) -> None:
        """Send what the frame posted."""

    def move_player(self, index: int, action: str) -> None:
        """Act on a script's `leave`, `drop` or `rejoin`."""
        raise UsageProblem(f"`{action}` needs the simulated network; run with `--players`")

    def in_step(self) -> list[SessionHost]:
        """Return the stations whose hashes are compared."""
        return self.stations

    def hash_lines(self) -> Iterator[str]:
        """Describe each machine at the newest tick that all in the match have confirmed."""
        joined = [each for each in self.stations if each.hash_at(each.setup.verified_tick)]
        playing = [station for station in self.in_step() if station in joined]
        common = min((station.setup.verified_tick for station in playing), default=0)
        for number, station in enumerate(self.stations, 1):
            setup = station.setup
            if station not in joined:
                say(f"player {number} is in no match, so its hash says nothing")
            tick = common if station in playing else setup.verified_tick
            yield hash_line(number, tick, station.hash_at(tick), setup.rollbacks, setup.repairs)

    def headlines(self) -> list[tuple[str, str]]:
        """Return the figures for a closed stats drawer."""
        return [("ping", f"{self.stations[0].setup.ping} ms")]

    def details(self) -> list[tuple[str, str]]:
        """Return those that an open one adds."""
        station, now = self.stations[0], time.monotonic()
        then, received, sent = self._counted
        if now - then >= 1:
            scale = 1000 * (now - then)
            down, up = station.bytes_received - received, station.bytes_sent - sent
            self._traffic = f"{down / scale:.1f} in, {up / scale:.1f} out"
            self._counted = (now, station.bytes_received, station.bytes_sent)
        return [("input delay", str(station.setup.input_delay)), ("KB/s", self._traffic)]

    def detach(self) -> "SavedNetwork | None":
        """Give up any real connections, for the session of the game's next build."""
        return None

    def close(self) -> None:
        """Leave any match, and give back what the network holds."""
