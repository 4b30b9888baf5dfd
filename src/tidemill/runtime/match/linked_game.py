"""A game's code, linked into this process, and what its build says about it."""

import ctypes
import threading
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING

from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.backend.objects import Built, Shader
from tidemill.engine.world.storage.game_info import INPUT, ComponentInfo, EventInfo, GameInfo
from tidemill.runtime.build.drafts import finals
from tidemill.runtime.build.manifest import Manifest, Request, manifest_for
from tidemill.runtime.native.engine_module import EngineModule
from tidemill.runtime.native.library import Library, draft_library
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.threads import GameLibrary, GameThread
from tidemill.runtime.native.type_info import RuntimeType, natives_of

if TYPE_CHECKING:
    from tidemill.runtime.match.catalog import Catalog

BREAKPOINTS = "tidemill.engine.debug.breakpoints"
DATES = "tidemill.engine.dates"
FILES = "tidemill.engine.files.host_calls"
JOINING = "tidemill.engine.net.joining"
REFEREE = "tidemill.engine.referee.judging"
SESSION_CALLS = "tidemill.engine.net.requests"
JOBS = "tidemill.engine.background.jobs"
SOUNDS = "tidemill.engine.audio.processors"  # Linked by a game with a `Sound` or an audio function.
Digests = dict[int, tuple[object, str]]  # By `id`: each value, which is kept alive, and its digest.


class LinkedGame:
    """The part of `Game` that knows nothing of matches, and that they are built on."""

    def __init__(
        self,
        request: Request,
        exposed: bool,
        manifest: Manifest | None,
        replaces: "LinkedGame | None" = None,
    ) -> None:
        """`exposed` says that plain Python can reach the game's modules and rebind values.

        It takes over the code that it shares with the game that it `replaces`.
        """
        sources = request.sources
        self.request = request
        self.folder = sources.folder
        self.files = [*sources.files, *request.prefabs()]
        self.manifest = manifest = manifest or manifest_for(request, host(), patched=True)
        self.digests: Digests = dict(replaces.digests) if replaces else {}  # Of its constants.
        self.settings = manifest.settings
        self.warnings = manifest.warnings
        self.simulation_id = manifest.simulation_id
        self.shaders = [Shader(*fields) for fields in manifest.shaders]
        self.library = self._link_history(replaces)
        self.info: int = self.library.thread().call(manifest.entry)
        self._revisions = [self._link_revision(each.built, replaces) for each in manifest.revisions]
        if manifest.order is not None:
            from tidemill.runtime.native.routines import revise_routines

            linked = zip(self._revisions, (each.routines for each in manifest.revisions))
            revise_routines(self.info, manifest.routines, [*linked], manifest.order)
        self._use_optimised()
        if self.links(BREAKPOINTS):
            from tidemill.runtime.native.breakpoints import DEBUGGER

            DEBUGGER.add_game(sources.modules)
        if self.links(FILES):  # Even a thread with no data folder needs an answer.
            import tidemill.runtime.services.files
        if self.links(DATES):
            import tidemill.runtime.services.dates  # noqa: F401
        modules = {module.__name__: vars(module) for module in sources.modules}
        self.watched_constants = [
            (modules[module], name, modules[module][name])
            for module, name in (manifest.constants if exposed else ())
            if name in modules[module]
        ]

    def _link_history(self, earlier: "LinkedGame | None") -> GameLibrary:
        objects, image = self.manifest.history.to_link(), self.manifest.image
        if earlier and earlier.library.has_code_of(objects) and earlier.library.image == image:
            earlier.library.set_lines(objects)
            return earlier.library
        library = GameLibrary(objects, image)
        if earlier:
            library.share_links(earlier.library)
        return library

    def _link_revision(self, built: Built, earlier: "LinkedGame | None") -> Library:
        if built.sharing:
            library = draft_library(built, self.library)
            library.set_lines([built])
            return library
        for library in earlier._revisions if earlier else ():
            if library.parent is self.library and library.has_code_of([built]):
                library.set_lines([built])
                return library
        return Library([built], parent=self.library)

    @property
    def has_drafts(self) -> bool:
        """Whether some of its code has yet to be optimised."""
        return any(library.drafts for library in (*self._revisions, self.library))

    def optimise(self, stop: threading.Event) -> None:
        """Switch from drafts to optimised code, while the game may be running on other threads."""
        for library in (*self._revisions, self.library):
            if drafts := library.drafts:
                library.link_optimised(finals(drafts, host(), stop))
        self._use_optimised()

    def _use_optimised(self) -> None:
        libraries = (self.library, *self._revisions)
        if found := {old: new for each in libraries for old, new in each.replacements.items()}:
            from tidemill.runtime.native.routines import redirect_routines

            redirect_routines(self.info, found)

    @cached_property
    def classes(self) -> "Catalog":
        """The game's classes, as `game.classes["Coin"]`."""
        from tidemill.runtime.match.catalog import Catalog

        return Catalog(self.library, self.info, self.request.sources.modules)

    def schedule(self) -> str:
        """Say what runs in which order, and whether each system is vectorised and split."""
        from tidemill.runtime.build.compiling import schedule_of

        return schedule_of(self.request, host())

    def thread(self, seed: int = 0) -> GameThread:
        """Open the game on a new context, which its owner closes."""
        return GameThread(self.library, self.info, seed)

    def link(self, *modules: ModuleType | EngineModule | str) -> None:
        """Link some engine modules now, in one go. Otherwise each is linked at its first call."""
        self.library.link(modules)

    def links(self, module: ModuleType | str) -> bool:
        """Say whether the game's own code needs an engine module."""
        name = module if isinstance(module, str) else module.__name__
        return any(name in library.units for library in (self.library, *self._revisions))

    def names(self, *classes: str) -> bool:
        """Say whether the game uses one of these components, singletons or events of the engine."""
        game = mirror(GameInfo).from_address(self.info)
        for listed, kind in ((game.components, ComponentInfo), (game.events, EventInfo)):
            for address in (ctypes.c_void_p * listed.count).from_address(listed.items):
                datatype = RuntimeType(mirror(kind).from_address(address).info)
                if datatype.is_engines and datatype.name in classes:
                    return True
        return False

    @property
    def has_players(self) -> bool:
        """Whether players can change the match: by their input, by a command, or by joining."""
        game = mirror(GameInfo).from_address(self.info)
        players_input = natives_of(game.components, ComponentInfo)[INPUT]
        return RuntimeType(players_input.info).size > 0 or any(
            event.command
            or (RuntimeType(event.info).name == "PlayerJoined" and event.handlers.count)
            for event in natives_of(game.events, EventInfo)
        )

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
