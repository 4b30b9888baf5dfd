"""Giving a game's functions the bodies that an edit has written, with nothing declared anew."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.parser import parse
from tidemill.compiler.syntax import tide
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import Line, Source
from tidemill.compiler.syntax.walk import walk


@dataclass
class _Written:
    routine: items.Routine
    owner: items.Record | None
    length: int  # Of the statements that it was written with. Declaring may put others first.

    @property
    def place(self) -> Line:
        return self.routine.name.span.place


class WrittenBodies:
    """The bodies in some files, which must be taken before anything is declared from them."""

    def __init__(self, files: Sequence[items.File], defines: Sequence[str]) -> None:
        self._defines = defines
        self.sources = [file.source for file in files]
        self._written = [each for file in files for each in _routines_in(file.region.items, None)]

    def places(self) -> list[Line]:
        """List where each function's name now is."""
        return [each.place for each in self._written]

    def replace(self, source: Source, places: Iterable[Line]) -> bool:
        """Take the bodies at some places from a source, and say whether that could be done.

        It need have only those functions, on their lines. The other `sources` must have been moved.
        """
        problems: list[Diagnostic] = []
        edited = _routines_in(parse(source, self._defines, problems).region.items, None)
        news = {_position(each): each for each in edited}
        self.sources.append(source)
        wanted = set(places)
        for old in (each for each in self._written if each.place in wanted):
            is_override = "override" in old.routine.modifiers  # Its method may be a component's.
            if problems or is_override or (new := news.get(_position(old))) is None:
                return False
            if _needs_entity(old.owner) or _needs_entity(new.owner):
                return False
            body = old.routine.body
            body[len(body) - old.length :], old.length = new.routine.body, new.length
        return not problems


def _routines_in(found: Iterable[object], owner: items.Record | None) -> Iterator[_Written]:
    for item in found:
        match item:
            case items.Region():
                yield from _routines_in(item.items, None)
            case items.Record():
                yield from _routines_in(item.members, item)
            case items.Routine():
                yield _Written(item, owner, len(item.body))


def _position(written: _Written) -> tuple[Line, int, str]:
    return written.place, written.routine.name.span.column, written.routine.keyword


def _needs_entity(owner: items.Record | None) -> bool:
    """Methods that use `this`, and those that call them, are declared with one more parameter."""
    methods = (each for each in (owner.members if owner else ()) if isinstance(each, items.Routine))
    return any(isinstance(node, tide.This) for each in methods for node in walk(each.body))
