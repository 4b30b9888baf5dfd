"""Comparing a game's files with those of its last build, and parsing only what differs."""

import ast
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from tidemill.compiler.frontend.python.segments import Key, Segments
from tidemill.compiler.incremental.record import CannotRevise, Record, require
from tidemill.compiler.incremental.source import python_chunks
from tidemill.compiler.incremental.source.chunks import MOST_REMEMBERED, Chunk, Definition, Language
from tidemill.compiler.incremental.source.statements import names_in_chunk
from tidemill.compiler.incremental.source.visibility import Visibility
from tidemill.compiler.ir.checked import reversed_edges
from tidemill.compiler.syntax.source import Line

PARSED_AT_ONCE = 20  # Statements.


def is_prefab(path: str) -> bool:
    return path.lower().endswith(".tprefab")


def language_of(path: str) -> Language | None:
    if path.lower().endswith((".tide", ".tprefab")):
        from tidemill.compiler.incremental.source import tide_chunks

        return tide_chunks.PrefabFiles() if is_prefab(path) else tide_chunks
    return python_chunks if path.lower().endswith(".py") else None


class Shifts:
    """How far the lines of an edited file have moved."""

    def __init__(self, from_line: Mapping[int, int]) -> None:
        self._from_line, self._anchors = from_line, sorted(from_line)

    def moved(self, line: int) -> int:
        return line + self._from_line[self._anchors[bisect_right(self._anchors, line) - 1]]


class Run(NamedTuple):
    """Some neighbouring statements of a file, and those that have taken their place."""

    path: str
    removed: list[Chunk]
    added: list[Chunk]


class Edit:
    """A change of some files. Lines are given as they were before it.

    A line is *touched* if the code that was made from it may now be wrong.
    """

    def __init__(self, record: Record, texts: Mapping[str, str]) -> None:
        other = texts.keys() ^ record.texts.keys()
        require(not other, f"{min(other, default='')} has joined or left the game")
        self.texts = dict(texts)
        self.is_structural = False  # More than functions' bodies was edited.
        self.redefined: set[Key] = set()  # The names that mean something else, or nothing.
        self.runs: list[Run] = []
        self._record = record
        self._visibility: Visibility | None = None
        self.statements_in = cache(_statements_in)
        self._touched: dict[str, set[int]] = defaultdict(set)
        self._shifts: dict[str, dict[int, int]] = {}  # How far the lines from each one on moved.
        self._new_false_starts: dict[str, list[int]] = {}  # Of the files that were parsed whole.
        self._chunks = cache(self._cut)
        self._definition = cache(_definition_in)
        for path, text in texts.items():
            if text != record.texts[path]:
                self._shifts[path] = {0: 0}
                self._compare_files(path)
        self.shifts = {path: Shifts(each) for path, each in self._shifts.items()}

    def touches(self, lines: Iterable[Line]) -> bool:
        touched = self._touched
        return any(path in touched and line in touched[path] for path, line in lines)

    def touch_uses(self, keys: Collection[Key], segments: Segments) -> set[Key]:
        """Touch each statement that may use one of some names, and return those that it defines.

        A name with no path is that of any file.
        """
        if not keys:
            return set()
        if self._visibility is None:
            self._visibility = Visibility(self._record.texts, segments)
        seen = reversed_edges({key: self._visibility.files_seeing(*key) for key in keys})
        words = ((path, {name for _, name in each}) for path, each in seen.items())
        return {(path, name) for path, names in words for name in self._touch_words(path, names)}

    def _touch_words(self, path: str, names: Collection[str]) -> Iterator[str]:
        words = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names)))})\b")
        if language_of(path) and words.search(self._before(path)):
            for chunk in (each for each in self._chunks(path) if words.search(each.text)):
                yield from self._touch_matches(path, chunk, words)

    def _touch_matches(self, path: str, chunk: Chunk, words: re.Pattern[str]) -> frozenset[str]:
        """A word in a function matters only to the code that reaches it."""
        definition = self._definition(chunk, path)
        if any(map(words.fullmatch, definition.mentions)):
            self._touched[path].update(chunk.lines)
            return definition.names
        for lines in definition.functions:
            if any(map(words.search, chunk.text_of(lines))):
                self._touched[path].update(lines)
        return frozenset()

    def names_at(self, place: Line) -> frozenset[str]:
        """Return the names that the statement with a line defines."""
        chunks = self._chunks(place[0])
        after = bisect_right(chunks, place[1], key=lambda chunk: chunk.line)
        return self._definition(chunks[after - 1], place[0]).names

    def chunks_now(self, path: str) -> list[Chunk]:
        if path not in self.shifts:
            return self._chunks(path)
        return _language(path).chunks_of(self.texts[path], self._false_starts_now(path))

    def moved(self, place: Line) -> Line:
        path, line = place
        return (path, self.shifts[path].moved(line)) if path in self.shifts else place

    def follow(self, record: Record) -> Record:
        """Return a record with the new texts, and with its lines where they now are."""
        moved = self.moved

        def all_moved(lines: list[Line]) -> list[Line]:
            return [*map(moved, lines)]

        return replace(
            record,
            texts=self.texts,
            false_starts=[(p, n) for p in self.texts for n in sorted(self._false_starts_now(p))],
            segments={
                key: each._replace(lines=all_moved(each.lines)) if each.lines else each
                for key, each in record.segments.items()
            },
            pieces={
                key: each._replace(functions=all_moved(each.functions)) if each.functions else each
                for key, each in record.pieces.items()
            },
            read=[moved(each) for each in record.read if not self.touches([each])],
            warnings=[
                each._replace(line=moved(each.line), owner=each.owner and moved(each.owner))
                for each in record.warnings
                if not self.touches([each.line])
            ],
        )

    def _before(self, path: str) -> str:
        return self._record.texts[path]

    def _false_starts(self, path: str) -> set[int]:
        return {line for at, line in self._record.false_starts if at == path}

    def _false_starts_now(self, path: str) -> set[int]:
        if path in self._new_false_starts:
            return set(self._new_false_starts[path])
        return {self.moved((path, line))[1] for line in self._false_starts(path)}

    def _cut(self, path: str) -> list[Chunk]:
        return _language(path).chunks_of(self._before(path), self._false_starts(path))

    def _compare_files(self, path: str) -> None:
        language, text = _language(path), self.texts[path]
        inner = self._false_starts(path)
        try:  # Parsing only what differs is enough, unless a statement has lines in the margin.
            runs = self._aligned(path, language.chunks_of(self._before(path)), text, (), inner)
        except CannotRevise:
            self._new_false_starts[path] = found = language.false_starts_in(text, path)
            runs = self._aligned(path, self._chunks(path), text, set(found), ())
        for is_same, removed, added in runs:
            if is_same:
                self._shifts[path] |= {o.line: n.line - o.line for o, n in zip(removed, added)}
            else:
                self.runs.append(Run(path, removed, added))
                self._compare_runs(path, removed, added)

    def _aligned(
        self,
        path: str,
        olds: list[Chunk],
        text: str,
        false_starts: Collection[int],
        inner: Collection[int],
    ) -> list[tuple[bool, list[Chunk], list[Chunk]]]:
        """Match runs of old chunks with a new text's. Those on `inner` lines must stay."""
        news, runs = _language(path).chunks_of(text, false_starts), []
        # Blank lines at the end of a chunk mean nothing, unless a string goes on after them.
        exact = {old.text for old, after in pairwise(olds) if after.line in inner}
        a, b = ([c.text if c.text in exact else c.text.rstrip() for c in f] for f in (olds, news))
        for verdict, start, end, first, last in SequenceMatcher(None, a, b, False).get_opcodes():
            if verdict != "equal":
                require(all(each.line not in inner for each in olds[start : end + 1]), "it is cut")
                for chunk in news[first:last]:
                    self._definition(chunk, path)
            runs.append((verdict == "equal", olds[start:end], news[first:last]))
        return runs

    def _compare_runs(self, path: str, removed: Sequence[Chunk], added: Sequence[Chunk]) -> None:
        """Pair the chunks that differ only in their bodies, in order. The rest are redefined."""
        unpaired = list(added)
        for old in removed:
            was = self._definition(old, path)
            new = next((n for n in unpaired if self._definition(n, path).head == was.head), None)
            if new is None or not self._shift_heads(path, old, new):
                self._touched[path].update(old.lines)
                self._redefine(path, was)
                continue
            self.is_structural |= new is not unpaired[0]
            unpaired.remove(new)
            for before, now in zip(was.functions, self._definition(new, path).functions):
                if old.text_of(before) != new.text_of(now):
                    self._touched[path].update(before)
        for new in unpaired:
            self._redefine(path, self._definition(new, path))

    def _shift_heads(self, path: str, old: Chunk, new: Chunk) -> bool:
        """Note how far each line of a head has moved, unless the head was laid out anew."""
        shifts: dict[int, int] = {}
        marks = (self._definition(each, path).marks for each in (old, new))
        for (line, column), (new_line, new_column) in zip(*marks):
            if shifts.setdefault(line, new_line - line) != new_line - line or column != new_column:
                return False
        self._shifts[path] |= {old.line: new.line - old.line} | shifts
        return True

    def _redefine(self, path: str, definition: Definition) -> None:
        self.is_structural = True
        self.redefined.update((path, name) for name in definition.names)


def parse_ahead(record: Record) -> Iterator[None]:
    """Remember what each statement of a game says, a step at a time."""
    edit = Edit(record, record.texts)
    chunks = ((p, each) for p in filter(language_of, record.texts) for each in edit.chunks_now(p))
    for count, (path, chunk) in enumerate(islice(chunks, MOST_REMEMBERED // 2)):
        if count % PARSED_AT_ONCE == 0:
            yield
        _definition_of(chunk.text, path)
        if language_of(path) is python_chunks:
            names_in_chunk(chunk.text)


def _language(path: str) -> Language:
    if (language := language_of(path)) is None:
        raise CannotRevise(f"{path} has changed")
    return language


def _statements_in(chunk: Chunk, path: str) -> list[ast.stmt]:
    """Parse a chunk of Python."""
    try:
        return python_chunks.parse(chunk, path).body
    except SyntaxError:
        raise CannotRevise("a statement has lines in the margin") from None


def _definition_in(chunk: Chunk, path: str) -> Definition:
    return _definition_of(chunk.text, path).moved(chunk.line - 1)


@lru_cache(MOST_REMEMBERED)
def _definition_of(text: str, path: str) -> Definition:
    return _language(path).definition_in(Chunk(1, text), path)
