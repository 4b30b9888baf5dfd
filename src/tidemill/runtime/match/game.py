"""`load` and `Game`. Matches and replays are imported only when one is made."""

import os
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tidemill.runtime.build.manifest import Manifest, Request
from tidemill.runtime.build.sources import find_sources
from tidemill.runtime.match.linked_game import LinkedGame
from tidemill.runtime.native.threads import GameThread

if TYPE_CHECKING:
    from tidemill.runtime.match.launched import Launched
    from tidemill.runtime.match.match import Match
    from tidemill.runtime.match.replays import Replay


def load(
    game: str | os.PathLike[str] | ModuleType,
    *,
    defines: Iterable[str] = ("DEBUG",),
    scene: str | None = None,
) -> "Game":
    """Compile a .py file, a .tide file, a folder or an imported module, or raise `CompileError`.

    `defines` are for Tide's `#if`, and `scene` names the scene to start in.
    """
    request = Request(find_sources(game), tuple(defines), scene)
    return Game(request, exposed=isinstance(game, ModuleType))


class Game(LinkedGame):
    """A compiled game, from which any number of matches can be made."""

    def __init__(
        self,
        request: Request,
        exposed: bool = False,
        manifest: Manifest | None = None,
        replaces: LinkedGame | None = None,
    ) -> None:
        self._interpreted: list[Any] = []
        if declared := [entry for entry in request.sources.declared if entry.kind == "interpreted"]:
            from tidemill.runtime.match.interpreted import read_calls

            self._interpreted = read_calls(declared)
        super().__init__(request, exposed or bool(declared), manifest, replaces)

    def match(self, seed: int = 0, players: int = 1, threads: int | None = None) -> "Match":
        """Start a match, which the players join in its first tick.

        `threads` is the machine's cores by default, and never changes a result.
        """
        from tidemill.runtime.match.match import Match

        return Match(self, seed, players, threads)

    def launch(self, seed: int = 0, data_dir: str | os.PathLike[str] | None = None) -> "Launched":
        """Start the game as `tidemill run` does, for a test to play with keys and the pointer.

        Its saves go to `data_dir`, or else to a temporary folder.
        """
        from tidemill.runtime.match.launched import Launched

        return Launched(self, seed, data_dir)

    def replay(
        self,
        recording: str | os.PathLike[str] | bytes,
        ticks: int | None = None,
        threads: int | None = None,
    ) -> "Replay":
        """Play a file that `--save-replay` wrote, or its bytes, to the end or for some ticks.

        It raises `Problem` if the replay is damaged or of another build of the game. One that
        another version of Tidemill recorded is played, and `diverged_at` says where it differs.
        """
        from tidemill.runtime.match.replays import Replay

        replay = Replay(self, recording, threads)
        replay.step(ticks)
        return replay

    def interpreter(self, thread: GameThread) -> Callable[[], None] | None:
        """Return what runs the `@interpreted` functions for a frame, if there are any."""
        if not self._interpreted:
            return None
        from tidemill.runtime.match.interpreted import interpreter

        return interpreter(self, thread, self._interpreted)
