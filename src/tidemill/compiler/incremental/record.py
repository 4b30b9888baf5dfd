"""What a build notes of a game, so that a later one can check a part of it alone."""

import marshal
from dataclasses import dataclass
from typing import NamedTuple

from tidemill.compiler.backend.objects import Line, Place


class CannotRevise(Exception):
    """The edit needs a whole check. The text says why."""


class RoutineRecord(NamedTuple):
    """What one routine read, and what it adds to the game. Only its `code` is its own affair."""

    place: Place
    functions: list[Line]  # Of each function of the game that it reaches.
    trace: list[str]  # What it meets of the things that are numbered in the order they are met.
    footprint: list[str]  # What the rest of the build depends on, if any routine has it.
    code: list[bytes]  # Its part of the simulation ID.
    view: int  # Its number among the views that take input, or -1.
    takes_seat: bool
    is_fused: bool  # Revising it parts it from the systems that it runs with.


class WarningRecord(NamedTuple):
    line: Line
    column: int
    more_lines: int
    end_column: int
    message: str
    fix: str


@dataclass
class Record:
    texts: dict[str, str]  # By path.
    false_starts: list[Line]  # Lines in the margin that are inside a statement.
    values: tuple[str, str]  # The capture's `values_digests`.
    captured: list[Line]  # The capture's `lines`.
    routines: dict[int, RoutineRecord]  # Those that can be revised, by their default order.
    fixed: list[Line]  # The functions that anything else was made from.
    fixed_footprint: list[str]
    fixed_code: list[bytes]  # The rest of the simulation ID.
    numbers: dict[str, int]  # The registry's.
    shapes: dict[str, str]  # The fields of each of the game's classes.
    results: dict[str, str]  # The type that each of its functions returns.
    digests: dict[str, bytes]  # Of each one's code.
    cells: dict[str, str]  # The name, in the objects, of each constant that has an identity.
    variables: list[tuple[str, str]]  # The top-level names that compiled code changes.
    has_lazy_subclasses: bool
    warnings: list[WarningRecord]

    def footprint(self) -> set[str]:
        return set(self.fixed_footprint).union(*(r.footprint for r in self.routines.values()))

    def to_bytes(self) -> bytes:
        routines = {index: tuple(each) for index, each in self.routines.items()}
        warnings = [tuple(each) for each in self.warnings]
        return marshal.dumps(vars(self) | {"routines": routines, "warnings": warnings})

    @staticmethod
    def from_bytes(data: bytes) -> "Record":
        fields = marshal.loads(data)
        routines = {index: RoutineRecord(*each) for index, each in fields["routines"].items()}
        warnings = [WarningRecord(*each) for each in fields["warnings"]]
        return Record(**fields | {"routines": routines, "warnings": warnings})
