"""A file of which only the statements that are asked for are parsed."""

import ast
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from types import CodeType

from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.frontend.python.convert import AnyFunction, Converter
from tidemill.compiler.frontend.python.files import File, definitions_in
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.incremental.record import CannotRevise, Record
from tidemill.compiler.incremental.source.chunks import Chunk
from tidemill.compiler.incremental.source.edits import Shifts
from tidemill.compiler.incremental.source.python_chunks import chunks_of, parse
from tidemill.compiler.syntax.source import Line, Source

_DEFINITION = ("@", "def ", "async def ", "class ")
_DEFINED = re.compile(r"\b(?:def|class)[\s\\]+(\w+)")


class EditedFile(File):
    """Its live functions may be from an earlier text, so `lines` says where each now starts."""

    def __init__(
        self, path: str, text: str, false_starts: Collection[int], lines: Mapping[Line, Line]
    ) -> None:
        super().__init__(path, trusted=False)
        self.lines = lines
        self._texts: list[Source] = []
        self._take(text, false_starts)

    def follow(self, text: str, false_starts: Collection[int], shifts: Shifts) -> None:
        """Go on with a newer text. What has been read keeps its spans: see `Span.place`."""
        for each in self._texts:
            each.moves.append(shifts.moved)
        self.read = {*map(shifts.moved, self.read)}
        self._take(text, false_starts)

    def _take(self, text: str, false_starts: Collection[int]) -> None:
        self._texts.append(source := Source(self.path, text))
        self.source, self.converter = source, Converter(source, False)
        self._chunks = chunks_of(text, false_starts)
        self._parsed: dict[int, ast.Module] = {}
        self._defining: dict[str, list[Chunk]] = {}
        for chunk in self._chunks:
            for name in set(_DEFINED.findall(chunk.text)):
                self._defining.setdefault(name, []).append(chunk)

    def _parse(self, chunk: Chunk) -> ast.Module:
        if chunk.line not in self._parsed:
            self._parsed[chunk.line] = parse(chunk, self.path)
        return self._parsed[chunk.line]

    def defined(self, qualified_name: str) -> Sequence[ast.stmt]:
        chunks = self._defining.get(qualified_name.partition(".")[0], ())
        found = (pair for each in chunks for pair in definitions_in(self._parse(each).body, ""))
        return [node for name, node in found if name == qualified_name]

    def statements_with(self, word: str) -> Sequence[ast.stmt]:
        plain = (each for each in self._chunks if not each.text.startswith(_DEFINITION))
        return [node for each in plain if word in each.text for node in self._parse(each).body]

    def around(self, line: int) -> ast.Module:
        after = bisect_right(self._chunks, line, key=lambda chunk: chunk.line)
        return self._parse(self._chunks[after - 1])

    def node_of(self, code: CodeType) -> AnyFunction | None:
        if code.co_filename != self.path:  # As for a routine that the engine has made for the game.
            return None
        if (place := self.lines.get((self.path, code.co_firstlineno))) is None:
            raise CannotRevise(f"`{code.co_qualname}` is not known to be where it was")
        return super().node_of(code.replace(co_firstlineno=place[1]))


def current_lines(capture: Capture, record: Record) -> dict[Line, Line]:
    """Say where each of a capture's live functions starts in the texts of a record."""
    known = record.segments
    segments = (pair for pair in capture.segments.items() if pair[1].lines)
    return {
        live: now
        for key, each in segments
        for live, now in zip(each.lines, known[key].lines if key in known else ())
    }


def read_edited(front: PythonFront, record: Record, shifts: Mapping[str, Shifts]) -> None:
    """Give a front the texts of a record. Those that it has read before have moved by `shifts`."""
    lines = current_lines(front.capture, record)
    for path in front.capture.own_texts():
        text = record.texts.get(path, "")
        false_starts = {line for at, line in record.false_starts if at == path}
        if not isinstance(file := front.files.get(path), EditedFile):
            front.files[path] = EditedFile(path, text, false_starts, lines)
            continue
        file.lines = lines
        if path in shifts:
            file.follow(text, false_starts, shifts[path])
