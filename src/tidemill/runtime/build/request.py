"""What a build is asked for, and the walk over what its top level made."""

from typing import NamedTuple

from tidemill.compiler.frontend.python.capture import Capture, digest_value
from tidemill.compiler.frontend.python.segments import WHOLE
from tidemill.runtime.build.sources import Sources, prefab_files, read_text


class Request(NamedTuple):
    sources: Sources
    defines: tuple[str, ...]
    scene: str | None

    def prefabs(self) -> list[str]:
        """List the game's prefab files. A Python game that can name none is spared the search."""
        sources = self.sources
        has_start = self.scene or any("start_scene" in each.options for each in sources.declared)
        if sources.modules and (has_start or sources.names_prefabs):
            return prefab_files(sources.folder)
        return sources.prefabs

    def tide_texts(self) -> dict[str, str]:
        """Read the files that are not Python: Tide's, its lists of packages, and the prefabs."""
        paths = (*(() if self.sources.modules else self.sources.files), *self.prefabs())
        return {path: read_text(path) for path in paths}


def capture_of(sources: Sources, maps_data: bool = True, earlier: Capture | None = None) -> Capture:
    """An `earlier` capture must be of the same run, none of whose objects has changed since."""
    capture = Capture(sources.modules, maps_data=maps_data, earlier=earlier)
    for entry in sources.declared:
        name = getattr(entry.target, "__qualname__", "").partition(".")[0]
        data = entry.options and digest_value(entry.options)  # The walk may stop at it.
        key = (entry.path, f"{name} declared") if name else WHOLE
        capture.add([entry.kind, entry.target, entry.options, data], key)
    return capture
