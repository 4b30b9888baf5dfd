"""Source files, and the places in them that messages point at."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

Line = tuple[str, int]  # A file's path, and a line's number in it.


@dataclass(frozen=True, eq=False)
class Source:
    """A file's text, with every line break as a newline."""

    path: str
    text: str
    engine: bool = False  # One of ours, so never blamed for an author's mistake.
    # Where each edit since the file had this text has moved a line to.
    moves: list[Callable[[int], int]] = field(default_factory=list)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


class Span(NamedTuple):
    """A stretch of a source. Lines count from 1, and columns count characters from 0."""

    source: Source
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def text(self) -> str:
        """What the span covers of its first line."""
        line = self.source.lines[self.line - 1]
        return line[self.column : self.end_column if self.end_line == self.line else None]

    @property
    def place(self) -> Line:
        """The line that it now starts on, which may have moved since it was read."""
        line = self.line
        for moved in self.source.moves:
            line = moved(line)
        return self.source.path, line

    def holds(self, inner: "Span") -> bool:
        """Say whether another span starts within this one."""
        start, end = (self.line, self.column), (self.end_line, self.end_column)
        return inner.source is self.source and start <= (inner.line, inner.column) < end

    def through(self, last: "Span") -> "Span":
        """Return the span from this one's start to the end of `last`."""
        return Span(self.source, self.line, self.column, last.end_line, last.end_column)


NOWHERE = Span(Source("<generated>", "", engine=True), 1, 0, 1, 0)
