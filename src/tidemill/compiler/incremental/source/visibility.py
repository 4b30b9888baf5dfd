"""Which files can name what one of Python's modules defines, found with no parsing."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePath

from tidemill.compiler.frontend.python.segments import Segments
from tidemill.compiler.ir.checked import reachable, reversed_edges

_IMPORT = re.compile(  # It may find prose too, but that never hides a statement.
    r"""(?: \bfrom [ \t]+ (\S+) [ \t]+ )? \bimport\b (?: [ \t] | \\\n )*
    ( \( (?: \#.* | [^)] )*+ \) | (?: \\\n | [^;\n] )* )""",
    re.VERBOSE,
)
_STAR = "*"


class Visibility:
    def __init__(self, texts: Mapping[str, str], segments: Segments) -> None:
        users = reversed_edges({key: each.uses for key, each in segments.items()})
        held = (key for key, each in segments.items() if each.has_module)
        holders = {path for path, _ in reachable(held, users)}
        self._imported = {path: _imported_by(text) for path, text in texts.items()}
        modules = {_STAR, *(PurePath(part).stem for path in texts for part in PurePath(path).parts)}
        self._see_all = {  # They may take any name from a module.
            path
            for path, names in self._imported.items()
            if path in holders or not (_is_python(path) and modules.isdisjoint(names))
        }

    def files_seeing(self, home: str, name: str) -> list[str]:
        """List at least those in which a word may mean a name of a file, or of any if none."""
        return [
            path
            for path, names in self._imported.items()
            if path == home or path in self._see_all or name in names or not _is_python(home)
        ]


def _is_python(path: str) -> bool:
    return path.lower().endswith(".py")


@lru_cache(1024)
def _imported_by(text: str) -> frozenset[str]:
    """Find the words after each `import`, at any depth. The engine has none of the game's."""
    taken = (names for source, names in _IMPORT.findall(text) if source.split(".")[0] != "tidemill")
    return frozenset(word for names in taken for word in re.findall(r"\w+|\*", names))
