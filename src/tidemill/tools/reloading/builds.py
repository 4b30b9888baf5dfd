"""Making each of a live run's builds from the last, in the cheapest way that serves."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.engine.assets import ASSETS
from tidemill.runtime.build.manifest import Manifest, Request, keep_as_latest, manifest_for
from tidemill.runtime.build.sources import read_text
from tidemill.runtime.frames.reload_state import engines_state
from tidemill.runtime.match.game import Game
from tidemill.runtime.native.library import draft_library

if TYPE_CHECKING:
    from tidemill.tools.reloading.kept_build import KeptBuild

DRIVER, RELOAD_STATE, SESSIONS = (
    f"tidemill.engine.{name}" for name in ("net.driver", "reload.reload_state", "reload.sessions")
)


class Build(NamedTuple):
    game: Game
    texts: dict[str, str]  # Of its source files.
    assets: int  # Their version.

    @classmethod
    def of(cls, game: Game) -> "Build":
        return cls(game, {path: read_text(path) for path in game.files}, ASSETS.version)

    def is_like(self, other: "Build") -> bool:
        """Say whether playing one in place of the other would change nothing."""
        return self[1:] == other[1:] and self.game.manifest == other.game.manifest


class Builds:
    """The newest build, and what is kept to make the next. Only the builder's thread uses it.

    `rerun` runs the game's top level again.
    """

    def __init__(self, first: Build, rerun: Callable[[], Request]) -> None:
        self.newest, self._rerun = first, rerun
        self._is_revised = False  # The newest build came from `_kept`, so the cache lacks it.
        self._has_new_data = False  # Files have changed that only the top level reads.

    @cached_property
    def _kept(self) -> "KeptBuild":
        return _keeping(self.newest.game.request, self.newest.game.manifest)

    def rehearse(self) -> None:
        """Do what the first save would otherwise have to."""
        self._link_for_swap()
        self._kept.rehearse()

    def preparing(self) -> Iterator[None]:
        """Get ahead of the next save, a step at a time. It may be left at any step."""
        yield from self._kept.preparing()
        for built in self._kept.drafts:
            draft_library(built, self.newest.game.library)

    def follow_save(self, only_sources: bool) -> Build:
        """Build the files as they are now."""
        self._has_new_data |= not only_sources
        kept = self._kept
        if not self._has_new_data:
            with suppress(CannotRevise):
                return self._linked(kept.revise(), kept.request, kept)
        request = self._rerun()
        with suppress(CannotRevise):
            return self._linked(kept.revise_values(request), request, kept)
        return self._build_from(request)

    def confirm(self, poll: Callable[[], None]) -> Build | None:
        """A revision may have assumed that inferred types stay. If they do not, another follows."""
        try:
            manifest = self._kept.confirm(poll)
        except CannotRevise:
            return self._build_from(self._rerun())
        return self._linked(manifest, self.newest.game.request, self._kept) if manifest else None

    def store(self) -> None:
        """Leave the last confirmed build in the cache, for the next run to start from."""
        if self._is_revised:
            keep_as_latest(self.newest.game.request, host(), self._kept.confirmed)

    def _build_from(self, request: Request) -> Build:
        latest = self._kept.confirmed
        manifest = manifest_for(request, host(), patched=True, draft=True, latest=latest)
        return self._linked(manifest, request, _keeping(request, manifest))

    def _linked(self, manifest: Manifest, request: Request, kept: "KeptBuild") -> Build:
        old, self._is_revised = self.newest.game, kept is self._kept
        self._link_for_swap()
        new = Build.of(Game(request, manifest=manifest, replaces=old))
        if old.digests:  # It has a session, which would otherwise walk them between two frames.
            from tidemill.runtime.match.session import named_constants

            named_constants(request, manifest, new.game.digests)
        self.newest, self._kept, self._has_new_data = new, kept, False
        return new

    def _link_for_swap(self) -> None:
        game = self.newest.game
        linked = [*game.library.asked, *game.library.units]
        engines_state()
        game.link(RELOAD_STATE, *[SESSIONS] * (DRIVER in linked))


def _keeping(request: Request, manifest: Manifest) -> "KeptBuild":
    """It imports much of the compiler, which the first frame does not wait for."""
    from tidemill.tools.reloading.kept_build import KeptBuild

    return KeptBuild(request, manifest)
