"""The keyboard and the pointer of a game that plain Python plays, and its local state."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING

from tidemill.compiler.syntax.diagnostics import did_you_mean
from tidemill.runtime.match.inspection import Inspection
from tidemill.runtime.services import events

if TYPE_CHECKING:
    from tidemill.runtime.match.offscreen import Offscreen


def _known(name: str, names: Collection[str], kind: str) -> str:
    if name not in names:
        raise ValueError(f"there is no {kind} {name!r}; {did_you_mean(name, names, 'check it')}")
    return name


class Controls(ABC):
    """Each of these runs the frames that take its input. A position is in the screen's pixels."""

    @abstractmethod
    def _screen(self) -> "Offscreen": ...

    @property
    def local(self) -> Inspection:
        """This machine's local singletons and entities, to read as a match is read."""
        return self._screen().local()

    def frames(self, count: int = 1) -> None:
        """Run some frames, each of which counts as one tick long."""
        for _ in range(count):
            self._screen().run_frame()

    def hold(self, key: str) -> None:
        """Put a key down, such as `"left_arrow"`, and run a frame."""
        self._screen().run_frame([events.key(_known(key, events.KEYS, "key"), True)])

    def release(self, key: str) -> None:
        """Let a key up, and run a frame."""
        self._screen().run_frame([events.key(_known(key, events.KEYS, "key"), False)])

    def press(self, key: str) -> None:
        """Hold a key for one frame, and release it in the next."""
        self.hold(key)
        self.release(key)

    def type_text(self, text: str) -> None:
        """Type some characters in one frame."""
        self._screen().run_frame(events.text(text))

    def point(self, x: float, y: float) -> None:
        """Move the pointer, with (0, 0) at the top left, and run a frame."""
        self._screen().run_frame([events.mouse_to(x, y)])

    def click(self, x: float, y: float, button: str = "left") -> None:
        """Move the pointer, press a button and release it, in three frames."""
        self.drag((x, y), (x, y), button)

    def drag(
        self, start: tuple[float, float], end: tuple[float, float], button: str = "left"
    ) -> None:
        """Press a button at one place, and release it at another."""
        _known(button, events.MOUSE_BUTTONS, "mouse button")
        self.point(*start)
        self._screen().run_frame([events.mouse_button(button, True)])
        if end != start:
            self.point(*end)
        self._screen().run_frame([events.mouse_button(button, False)])

    def scroll(self, x: float, y: float) -> None:
        """Turn the wheel by notches, with y positive away from the user, and run a frame."""
        self._screen().run_frame([events.scroll(x, y)])
