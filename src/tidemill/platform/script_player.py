"""Directing a scripted run: its input, captures and recordings, frame by frame."""

import os
from collections import defaultdict
from collections.abc import Sequence

from tidemill.platform.capture import Recording, capture
from tidemill.platform.script import COMINGS_AND_GOINGS, ScriptAction
from tidemill.runtime.frames.interfaces import Network
from tidemill.runtime.frames.machine import Machine


class ScriptPlayer:
    """The service that acts on cues."""

    def __init__(
        self, cues: Sequence[ScriptAction], machines: Sequence[Machine], network: Network | None
    ) -> None:
        self._machines = machines
        self._network = network
        self._cues: defaultdict[int, list[ScriptAction]] = defaultdict(list)
        self._recordings: dict[Machine, Recording] = {}
        self.add(cues)

    def add(self, cues: Sequence[ScriptAction]) -> None:
        """Take cues for frames that are still to run."""
        for cue in cues:
            self._cues[cue.frame].append(cue)

    def before_frame(self, frame: int) -> None:
        """Feed the frame's input, which takes the same path as a real device's."""
        for cue in self._cues.get(frame, ()):
            player = (cue.player or 1) - 1
            self._machines[player].events += cue.events
            if self._network and cue.action in COMINGS_AND_GOINGS:
                self._network.move_player(player, cue.action)

    def after_frame(self, frame: int) -> None:
        """Save what the frame drew."""
        for cue in self._cues.get(frame, ()):
            if cue.action == "capture":
                self.capture(cue.path, cue.player)
            elif cue.action == "record":
                self._record(cue.path, cue.player)
        for recording in self._recordings.values():
            recording.add_frame()

    def capture(self, path: str, player: int | None = None) -> None:
        """Save one player's newest frame, or everyone's."""
        for machine, own_path in self._outputs(path, player):
            capture(machine, own_path)

    def close(self) -> None:
        """Write the recordings that are still running."""
        self._record("", None)

    def _record(self, path: str, player: int | None) -> None:
        for machine, own_path in self._outputs(path, player):
            if machine in self._recordings:
                self._recordings.pop(machine).save()
            if path:
                self._recordings[machine] = Recording(machine, own_path)

    def _outputs(self, path: str, player: int | None) -> list[tuple[Machine, str]]:
        if player is not None or len(self._machines) == 1:
            return [(self._machines[(player or 1) - 1], path)]
        stem, suffix = os.path.splitext(path)
        return [(one, f"{stem}-{n}{suffix}") for n, one in enumerate(self._machines, 1)]
