"""Playing a script: its input, captures and recordings, frame by frame."""

import os
from collections import defaultdict
from collections.abc import Sequence

from tidemill.platform.capture import Recording, capture
from tidemill.platform.script import CONNECTION_ACTIONS, ScriptAction
from tidemill.runtime.frames.interfaces import Network
from tidemill.runtime.frames.machine import Machine


class ScriptPlayer:
    """The service that performs a script's actions, each in its frame."""

    def __init__(
        self, actions: Sequence[ScriptAction], machines: Sequence[Machine], network: Network | None
    ) -> None:
        self._machines = machines
        self._network = network
        self._actions: defaultdict[int, list[ScriptAction]] = defaultdict(list)
        self._recordings: dict[Machine, Recording] = {}
        self.add(actions)

    def add(self, actions: Sequence[ScriptAction]) -> None:
        """Add actions for frames that are still to run."""
        for scripted in actions:
            self._actions[scripted.frame].append(scripted)

    def before_frame(self, frame: int) -> None:
        """Feed the frame's input, which takes the same path as a real device's."""
        for scripted in self._actions.get(frame, ()):
            player = (scripted.player or 1) - 1
            self._machines[player].events += scripted.events
            if self._network and scripted.action in CONNECTION_ACTIONS:
                self._network.move_player(player, scripted.action)

    def after_frame(self, frame: int) -> None:
        """Save what the frame drew."""
        for scripted in self._actions.get(frame, ()):
            if scripted.action == "capture":
                self.capture(scripted.path, scripted.player)
            elif scripted.action == "record":
                self._record(scripted.path, scripted.player)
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
