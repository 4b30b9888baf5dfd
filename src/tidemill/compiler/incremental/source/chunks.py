"""A file as a row of top-level statements, which is how edits of either language are compared."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

EVERYTHING = "*"  # In place of a name: what the statement defines may matter anywhere.
MOST_REMEMBERED = 8192  # Chunks whose parsing serves from one edit to the next.


class Chunk(NamedTuple):
    """A top-level statement, with some of the comments beside it."""

    line: int
    text: str

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.text.count("\n") + 1)

    def text_of(self, lines: range) -> list[str]:
        return self.text.split("\n")[lines.start - self.line : lines.stop - self.line]


class Definition(NamedTuple):
    """What a chunk says."""

    names: frozenset[str]  # Those that it defines.
    mentions: frozenset[str]  # The names that it uses outside its functions.
    head: object  # All but its functions' bodies, wherever in the file it is.
    marks: list[tuple[int, int]]  # The line and the column of each part of the head.
    functions: list[range]  # The lines of each that the head leaves out.

    def moved(self, lines: int) -> "Definition":
        return self._replace(
            marks=[(line + lines, column) for line, column in self.marks],
            functions=[range(each.start + lines, each.stop + lines) for each in self.functions],
        )


class Language(Protocol):
    def chunks_of(self, text: str, false_starts: Collection[int] = ()) -> list[Chunk]:
        """Cut a file up without parsing it. No chunk begins on one of the `false_starts`."""
        ...

    def false_starts_in(self, text: str, path: str) -> list[int]:
        """Parse a whole file to list them, or raise `CannotRevise`."""
        ...

    def definition_in(self, chunk: Chunk, path: str) -> Definition:
        """Parse one chunk, or raise `CannotRevise`."""
        ...
