"""The names that fit at a cursor in Tide.

A body with a syntax error has no tree, and one that is being typed nearly always has such an error.
So the cursor's line is mended, with `CURSOR` in place of the word there, and indexed like that.
"""

import re
from collections.abc import Iterator, Sequence

from tidemill.compiler.frontend.tide.lexer import RESERVED
from tidemill.compiler.syntax.source import Source, Span
from tidemill.tools.lsp.index import CURSOR, Index
from tidemill.tools.lsp.symbols import Symbol, engine_names

KEYWORDS = RESERVED.union(
    "asset async await command component const enum event fails frag in input local namespace "
    "out query scene settings singleton struct system using vert view void with without".split()
)
_OWNERS = re.compile(r"(?<![\w.])(?:\w+(?:<[\w., ]*>|\[[^][]*\]|\([^()]*\)|!)*\.)+$")


def complete(sources: Sequence[Source], place: Span) -> list[Symbol]:
    source, row = place.source, place.line - 1
    before = re.sub(r"\w+$", "", source.lines[row][: place.column])
    after = re.sub(r"^\w+", "", source.lines[row][place.column :])
    if "//" in before:
        return []
    for line in _mended(before, after):
        mended = Source(
            source.path, "\n".join([*source.lines[:row], line, *source.lines[row + 1 :]])
        )
        index = Index(mended if each is source else each for each in sources)
        if index.candidates is not None:
            break
    if before.endswith("."):
        names = index.candidates or {}
    else:
        keywords = {word: Symbol(word, "keyword") for word in sorted(KEYWORDS)}
        names = keywords | (index.candidates or engine_names() | index.root.members)
    return [each for name, each in names.items() if name.isidentifier() and name != CURSOR]


def _mended(before: str, after: str) -> Iterator[str]:
    """Yield lines that may parse, the likeliest first."""
    if after.rstrip().endswith((";", "{")):
        yield before + CURSOR + after
    start = max(map(before.rfind, ";{}")) + 1
    owners = _OWNERS.search(before)
    statement = f"Use({owners[0] if owners else ''}{CURSOR});"
    yield before[:start] + statement + "".join(re.findall(r"[{}]", after))
