"""Renaming in Tide, which is refused wherever it might change what a game means.

The new name must be unused in the whole game, so it captures nothing. Every place that has the old
name must be accounted for, so none is left to mean something else. The caller then has the compiler
check the result, which catches a member that `index` gave to the wrong type.
"""

import re
from collections.abc import Iterable, Iterator

from tidemill.compiler.frontend.tide.lexer import tokenize
from tidemill.compiler.syntax.diagnostics import shown_path
from tidemill.compiler.syntax.source import Source, Span
from tidemill.tools.lsp.completion import KEYWORDS
from tidemill.tools.lsp.index import DEFINES, Index
from tidemill.tools.lsp.symbols import Symbol, engine_names


class CannotRename(Exception):
    """Its text tells the author why."""


def renamable(index: Index, place: Span) -> tuple[Span, Symbol]:
    found = index.at(place)
    if not found or not found[1].spans:
        raise CannotRename("only a name that this game declares can be renamed")
    symbol = found[1]
    if not symbol.name.isidentifier():
        raise CannotRename(f"`{symbol.name}` is not a single name")
    if symbol.role in ("hook", "setting") or symbol.name == "Main":
        raise CannotRename(f"the engine finds `{symbol.name}` by its name")
    if symbol.name in engine_names():
        raise CannotRename(f"`{symbol.name}` is also one of the engine's names")
    return found


def places_to_rename(index: Index, place: Span, name: str) -> list[Span]:
    symbol = renamable(index, place)[1]
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or name in (*KEYWORDS, "_"):
        raise CannotRename(f"`{name}` cannot be a name")
    if name in engine_names():
        raise CannotRename(f"`{name}` is one of the engine's names")
    for source in index.sources:
        for span, _ in _occurrences(source, name):
            raise CannotRename(f"`{name}` is already used, at {_shown(span)}")
        for span, is_member in _occurrences(source, symbol.name):
            if span not in index.uses and not (is_member and symbol.role == "local"):
                raise CannotRename(f"it is not certain what `{symbol.name}` is at {_shown(span)}")
    return index.references(symbol)


def _occurrences(source: Source, name: str) -> Iterator[tuple[Span, bool]]:
    """Yield each place that has a name, even under a false `#if`, and whether it follows a dot."""
    word = re.compile(rf"\b{name}\b")
    if not word.search(source.text):
        return
    tokens = tokenize(source, DEFINES, [])
    for previous, token in zip([tokens[-1], *tokens], tokens):
        if token.text == name and token.kind == "name":
            yield token.span(source), previous.text == "."
    if re.search(r"^\s*#\s*if", source.text, re.MULTILINE):
        read = {token.line for token in tokens}
        for row, line in enumerate(source.lines, 1):
            is_skipped = row not in read and not line.lstrip().startswith("//")
            if is_skipped and (found := word.search(line)):
                yield Span(source, row, found.start(), row, found.end()), False


def _shown(span: Span) -> str:
    return f"{shown_path(span.source.path)}:{span.line}"


def renamed_texts(spans: Iterable[Span], name: str) -> dict[str, str]:
    """Return the text that each file would have, by its path."""
    files: dict[str, list[str]] = {}
    for span in sorted(spans, key=lambda span: -span.column):
        lines = files.setdefault(span.source.path, list(span.source.lines))
        line = lines[span.line - 1]
        lines[span.line - 1] = line[: span.column] + name + line[span.end_column :]
    return {path: "\n".join(lines) for path, lines in files.items()}
