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
    """A session for each machine. A subclass carries their messages before and after each frame."""

    def __init__(self, machines: Sequence[Machine], seed: int | None, hashes: bool) -> None:
        self.game = machines[0].game
        self.sessions = [SessionHost(self.game, machine.thread, seed) for machine in machines]
        for session in self.sessions:
            session.setup.always_hashes = hashes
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
        """Return the sessions whose hashes are compared."""
        return self.sessions

    def hash_lines(self) -> Iterator[str]:
        """Describe each machine at the newest tick that all in the match have confirmed."""
        joined = [each for each in self.sessions if each.hash_at(each.setup.verified_tick)]
        playing = [session for session in self.in_step() if session in joined]
        common = min((session.setup.verified_tick for session in playing), default=0)
        for number, session in enumerate(self.sessions, 1):
            setup = session.setup
            if session not in joined:
                say(f"player {number} is in no match, so its hash says nothing")
            tick = common if session in playing else setup.verified_tick
            yield hash_line(number, tick, session.hash_at(tick), setup.rollbacks, setup.repairs)

    def headlines(self) -> list[tuple[str, str]]:
        """Return the figures for a closed stats drawer."""
        return [("ping", f"{self.sessions[0].setup.ping} ms")]

    def details(self) -> list[tuple[str, str]]:
        """Return those that an open one adds."""
        session, now = self.sessions[0], time.monotonic()
        then, received, sent = self._counted
        if now - then >= 1:
            scale = 1000 * (now - then)
            down, up = session.bytes_received - received, session.bytes_sent - sent
            self._traffic = f"{down / scale:.1f} in, {up / scale:.1f} out"
            self._counted = (now, session.bytes_received, session.bytes_sent)
        return [("input delay", str(session.setup.input_delay)), ("KB/s", self._traffic)]

    def detach(self) -> "SavedNetwork | None":
        """Give up any real connections, for the session of the game's next build."""
        return None

    def close(self) -> None:
        """Leave any match, and give back what the network holds."""
