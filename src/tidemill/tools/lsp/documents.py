"""The editor's buffers over the files on disk, and the protocol's places as the compiler's."""

import os
from collections.abc import Iterable

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from tidemill.compiler.syntax.source import Source, Span
from tidemill.runtime.build.sources import read_text
from tidemill.tools.lsp import games

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> str:
    """Return a document's absolute path, or nothing if it is not a file."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.abspath(path) if path else ""


class Documents:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._uris: dict[str, str] = {}  # Of open files, as the editor spells them.
        self._sources: dict[str, Source] = {}
        self._tide_games: dict[str, str | None] = {}
        self._files: dict[str, list[str]] = {}

    def note_change(self, uri: str, is_open: bool = True) -> None:
        if is_open:
            self._uris[path_of(uri)] = uri
        else:
            self._uris.pop(path_of(uri), None)

    def forget_folders(self) -> None:
        """Look for Tide's files again, which is too slow to do at each key."""
        self._tide_games.clear()
        self._files.clear()

    def uri_of(self, path: str) -> str:
        return self._uris.get(path) or from_fs_path(path) or path

    def text(self, path: str) -> str:
        if path not in self._uris:
            return read_text(path)
        text = self._server.workspace.get_text_document(self._uris[path]).source
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def source(self, path: str) -> Source:
        """Return the same object for as long as a file's text stays the same."""
        text = self.text(path)
        if path not in self._sources or self._sources[path].text != text:
            self._sources[path] = Source(path, text)
        return self._sources[path]

    def open_texts(self) -> dict[str, str]:
        return {path: self.text(path) for path in self._uris}

    def game_of(self, path: str) -> str | None:
        if path in self._tide_games:
            return self._tide_games[path]
        workspace = self._server.workspace
        uris = [*(folder.uri for folder in workspace.folders.values()), workspace.root_uri or ""]
        game = games.game_of(path, [*filter(None, map(path_of, uris))], self.text)
        if games.is_tide(path):
            self._tide_games[path] = game
        return game

    def tide_sources(self, path: str) -> tuple[Source, ...]:
        """Return every file of the Tide game that a file is in."""
        game = self.game_of(path) or path
        if game not in self._files:
            self._files[game] = games.files_of(game)
        return tuple(map(self.source, dict.fromkeys([*self._files[game], path])))

    def _codec(self) -> tuple[str, int]:
        return _CODECS[self._server.workspace.position_encoding or "utf-16"]

    def position_of(self, source: Source, line: int, column: int) -> lsp.Position:
        row, (codec, width) = min(max(line, 1), len(source.lines)) - 1, self._codec()
        return lsp.Position(row, len(source.lines[row][:column].encode(codec, "replace")) // width)

    def place_of(self, source: Source, position: lsp.Position) -> Span:
        row, (codec, width) = min(position.line, len(source.lines) - 1), self._codec()
        before = source.lines[row].encode(codec, "replace")[: position.character * width]
        column = len(before.decode(codec, "ignore"))
        return Span(source, row + 1, column, row + 1, column)

    def range_of(self, span: Span) -> lsp.Range:
        start = self.position_of(span.source, span.line, span.column)
        return lsp.Range(start, self.position_of(span.source, span.end_line, span.end_column))

    def location_of(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri_of(span.source.path), self.range_of(span))

    def edit(self, spans: Iterable[Span], text: str) -> lsp.WorkspaceEdit:
        changes: dict[str, list[lsp.TextEdit]] = {}
        for place in map(self.location_of, spans):
            changes.setdefault(place.uri, []).append(lsp.TextEdit(place.range, text))
        return lsp.WorkspaceEdit(changes)
