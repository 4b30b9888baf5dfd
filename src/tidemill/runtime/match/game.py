"""Loading a game."""

import ctypes
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.backend.objects import Shader
from tidemill.engine.world.storage.game_info import ComponentInfo, EventInfo, GameInfo
from tidemill.runtime.build.manifest import Manifest, Request, manifest_for
from tidemill.runtime.build.sources import find_sources
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.threads import GameLibrary, GameThread
from tidemill.runtime.native.type_info import RuntimeType

if TYPE_CHECKING:
    from tidemill.runtime.match.catalog import Catalog
    from tidemill.runtime.match.match import Match
    from tidemill.runtime.match.replays import Replay

BREAKPOINTS = "tidemill.engine.debug.breakpoints"
DATES = "tidemill.engine.dates"
FILES = "tidemill.engine.files.host_calls"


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


class Game:
    """A compiled game, from which any number of matches can be made."""

    def __init__(
        self, request: Request, exposed: bool = False, manifest: Manifest | None = None
    ) -> None:
        sources = request.sources
        self.request = request
        self.folder = sources.folder
        self.files = [*sources.files, *request.prefabs()]
        self._interpreted: list[Any] = []
        if declared := [entry for entry in sources.declared if entry.kind == "interpreted"]:
            from tidemill.runtime.match.interpreted import read_calls

            self._interpreted = read_calls(declared)
        self.manifest = manifest = manifest or manifest_for(request, host(), patched=True)
        self.settings = manifest.settings
        self.warnings = manifest.warnings
        self.simulation_id = manifest.simulation_id
        self.shaders = [Shader(*fields) for fields in manifest.shaders]
        self.library = GameLibrary(manifest.history.to_link())
        self.info: int = self.library.thread().call(manifest.entry)
        if self.links(BREAKPOINTS):
            from tidemill.runtime.native.breakpoints import DEBUGGER

            DEBUGGER.add_game(sources.modules)
        if self.links(FILES):  # Even a thread with no data folder needs an answer.
            import tidemill.runtime.services.files
        if self.links(DATES):
            import tidemill.runtime.services.dates  # noqa: F401
        modules = {module.__name__: vars(module) for module in sources.modules}
        # Only code that can reach the game's modules can rebind their values.
        self.watched_constants = [
            (modules[module], name, modules[module][name])
            for module, name in (manifest.constants if exposed or declared else ())
            if name in modules[module]
        ]

    def match(self, seed: int = 0, players: int = 1, threads: int | None = None) -> "Match":
        """Start a match, which the players join in its first tick.

        `threads` is the machine's cores by default, and never changes a result.
        """
        from tidemill.runtime.match.match import Match

        return Match(self, seed, players, threads)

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

    @cached_property
    def classes(self) -> "Catalog":
        """The game's classes, as `game.classes["Coin"]`."""
        from tidemill.runtime.match.catalog import Catalog

        return Catalog(self.info, self.request.sources.modules)

    def schedule(self) -> str:
        """Say what runs in which order, and whether each system is vectorised and split."""
        from tidemill.runtime.build.compiling import schedule_of

        return schedule_of(self.request, host())

    def thread(self) -> GameThread:
        """Open the game on a new context, which its owner closes."""
        return GameThread(self.library, self.info)

    def link(self, *modules: ModuleType | str) -> None:
        """Link some engine modules now, in one go. Otherwise each is linked at its first call."""
        self.library.link(modules)

    def links(self, module: ModuleType | str) -> bool:
        """Say whether the game's own code needs an engine module."""
        return (module if isinstance(module, str) else module.__name__) in self.library.units

    def names(self, *classes: str) -> bool:
        """Say whether the game uses one of these components, singletons or events of the engine."""
        game = mirror(GameInfo).from_address(self.info)
        for listed, kind in ((game.components, ComponentInfo), (game.events, EventInfo)):
            for address in (ctypes.c_void_p * listed.count).from_address(listed.items):
                shape = RuntimeType(mirror(kind).from_address(address).info)
                if shape.is_engines and shape.name in classes:
                    return True
        return False

    def interpreter(self, thread: GameThread) -> Callable[[], None] | None:
        """Return what runs the `@interpreted` functions for a frame, if there are any."""
        if not self._interpreted:
            return None
        from tidemill.runtime.match.interpreted import interpreter

        return interpreter(self, thread, self._interpreted)

    def check_constants(self) -> None:
        """Refuse to go on with a module-level value that is no longer what was compiled."""
        for values, name, compiled in self.watched_constants:
            if values.get(name) is not compiled and not _is_same(values.get(name), compiled):
                raise RuntimeError(
                    f"`{name}` has been rebound since the game was compiled with it; "
                    "load the game again, or keep the value in a singleton"
                )


def _is_same(first: object, second: object) -> bool:
    from tidemill.compiler.frontend.python.capture import digest_value

    return digest_value(first) == digest_value(second)
