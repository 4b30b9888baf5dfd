"""`--interactive`: a headless run that standard input steps, and that is kept as a script."""

import os
import sys
from collections import defaultdict

from tidemill.compiler.syntax.diagnostics import printable
from tidemill.platform.capture import SUFFIXES, check_writable
from tidemill.platform.script import LAST_FRAME, ScriptError, read_line
from tidemill.runtime.problems import Problem, writing_to
from tidemill.tools.running.game_host import GameHost


class Console:
    """Reads script lines from standard input between frames, and answers each."""

    def __init__(self, host: GameHost, path: str) -> None:
        self._host, self._path = host, path
        self._folder = os.path.dirname(os.path.abspath(path))
        self._waiting: defaultdict[int, list[str]] = defaultdict(list)  # Lines, by frame.
        self._played: list[str] = []
        self._goal = 0  # The frame after which it listens again.

    def run(self) -> None:
        """Play until `quit` or the end of the input. The script is saved even after a failure."""
        try:
            self._host.run(self._before_frame)
        finally:
            ending = f"{max(self._host.loop.frame, 1)} quit\n"
            with writing_to(self._path), open(self._path, "w", encoding="utf-8") as file:
                file.write("\n".join([*self._played, ending]))
        self._answer("ok")

    def _before_frame(self) -> bool:
        """Listen if it is time to, and script the coming frame. Return whether to stop."""
        frame = self._host.loop.frame
        if frame == self._goal:
            self._answer("ok" if frame else "ready")
            if not self._listen():
                return True
        for line in self._waiting.pop(frame + 1, ()):
            self._host.script_player.add(read_line(line, self._folder, 1, self._players))
            self._played.append(line)
        return False

    def _listen(self) -> bool:
        """Obey lines up to a `step`, or return False at the end."""
        for data in sys.stdin.buffer:
            line = data.decode("utf-8-sig", "replace").lstrip().rstrip("\r\n")
            try:
                match line.split(maxsplit=1):
                    case []:
                        continue
                    case [word, *_] if word.startswith("#"):
                        continue
                    case ["quit"]:
                        return False
                    case ["step", *count]:
                        self._goal += _frames("".join(count).strip() or "1")
                        return True
                    case ["capture", path]:
                        self._capture(path.strip())
                    case ["clear"]:
                        self._waiting.clear()
                    case [word, *_] if word != "status":
                        self._keep(line if word.isdecimal() else f"{self._goal + 1} {line}")
                self._answer("ok")
            except (ScriptError, Problem) as problem:
                self._answer("error", printable(str(problem)))
        return False

    def _keep(self, line: str) -> None:
        scripted = read_line(line, self._folder, 1, self._players)[0]
        if scripted.frame <= self._goal:
            raise ScriptError(f"frame {scripted.frame} has run; the next is {self._goal + 1}")
        if scripted.action == "quit":
            raise ScriptError("`quit` takes no frame here; step to it first")
        if scripted.path:
            check_writable(scripted.path, SUFFIXES[scripted.action])
        self._waiting[scripted.frame].append(line)

    def _capture(self, path: str) -> None:
        if not self._goal:
            raise ScriptError("no frame has been drawn; `step` first")
        check_writable(whole := os.path.join(self._folder, path), SUFFIXES["capture"])
        self._host.script_player.capture(whole)
        self._played.append(f"{self._goal} capture {path}")

    @property
    def _players(self) -> int:
        return len(self._host.loop.machines)

    def _answer(self, word: str, reason: str = "") -> None:
        print(f"tidemill: interactive {word} {reason or self._host.loop.frame}", flush=True)


def _frames(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 10 and 0 < int(text) <= LAST_FRAME):
        raise ScriptError(f"`step` takes a number of frames from 1, and not `{text[:40]}`")
    return int(text)
