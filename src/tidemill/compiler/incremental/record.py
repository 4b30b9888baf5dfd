"""What a build notes of a game, so that a later one can check a part of it alone."""

import marshal
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tidemill.compiler.backend.objects import Listing
from tidemill.compiler.frontend.python.segments import Key, Summary
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic
from tidemill.compiler.syntax.source import Line, Source, Span

# The keys of the pieces that a game has one of. Any other starts with its sort.
AUDIO, FIXED, INPUT, PREFABS = "audio", "fixed", "input", "prefabs"
# The fields of a `GameInfo` that each of those sets.
HOOKS = {
    AUDIO: ("list_audio_functions",),
    INPUT: ("sample", "repair", "guess", "find_edges"),
    PREFABS: ("load_main",),
}
# The ties that are not about one class or one function.
DEVICES, ERRORS, LAZY = "devices", "exceptions' arguments", "lazy subclasses"
STORED, TASKS, VARIABLES = "stored functions", "tasks", "module variables' types"

Use = tuple[str, str, tuple[int, ...]]  # What is done with a field, its class, and its path.


class CannotRevise(Exception):
    """The edit needs a whole check. The text says why."""


class HasMistakes(CannotRevise):
    """A part has errors, which a whole check is all but sure to find too."""

    def __init__(self, error: CompileError) -> None:
        super().__init__(str(error))
        self.error = error


def require(is_met: bool, otherwise: str) -> None:
    if not is_met:
        raise CannotRevise(otherwise)


class Piece(NamedTuple):
    """Something that can be checked and compiled alone: what it read, and what it adds to a game.

    It is a routine, a task, a class's defaults, the input's methods, the prefabs, the audio
    functions, or a function of Tide's that is checked even if unused. `FIXED` is all the rest, and
    is never revised.
    """

    functions: list[Line]  # Of each function of the game that it reaches.
    classes: list[str]  # Those of the record's that its code is laid out for.
    ties: list[str]  # Pieces with a tie in common shape each other's code, so are checked together.
    trace: list[list[str]]  # What it has numbered: for its parameters, in its body, and later.
    footprint: list[str]  # What the rest of the build depends on, if any piece has it.
    uses: list[Use]  # What the descriptions of components depend on.
    code: list[bytes]  # Its part of the simulation ID.


class RoutineRecord(NamedTuple):
    listing: Listing
    head: bytes  # Its `head_digest`.
    view: int  # Its number among the views that take input, or -1.
    takes_seat: bool
    is_fused: bool  # Revising it parts it from the systems that it runs with.


class ClassRecord(NamedTuple):
    """One of the game's classes or enums, or one of the engine's that the game shapes."""

    declared: str  # Its declaration's symbol.
    names: list[str]  # The top-level names that it is made from.
    fields: str
    variants: list[str] | None  # Its subclasses, if its `TypeInfo` was needed.
    holds: list[str]  # The classes that its layout or its `TypeInfo` depends on.
    ties: list[str]  # Of the pieces that shape it.
    is_written: bool  # In the game's Python.


class WarningRecord(NamedTuple):
    line: Line
    column: int
    more_lines: int
    end_column: int
    message: str
    fix: str
    owner: Line | None  # The function that it is about.

    def diagnostic(self, texts: Mapping[str, str]) -> Diagnostic:
        path, line = self.line
        end = line + self.more_lines, self.end_column
        span = Span(Source(path, texts.get(path, "")), line, self.column, *end)
        return Diagnostic(span, self.message, self.fix, "warning")


@dataclass
class Record:
    texts: dict[str, str]  # By path.
    false_starts: list[Line]  # Lines in the margin that are inside a statement.
    segments: dict[Key, Summary]  # The capture's.
    assets: dict[str, str]  # The digest of each of Tide's.
    declared: list[str]  # The classes with a role, in default order, and the audio functions.
    hooks: list[str]  # Those that the `GameInfo` has.
    pieces: dict[str, Piece]
    routines: dict[str, RoutineRecord]  # In default order, and then the tasks.
    order: list[str]  # The same, as they run.
    classes: dict[str, ClassRecord]
    read: list[Line]  # The functions that were read, and that no piece reaches.
    numbers: dict[str, int]  # The registry's.
    counts: dict[str, int]  # How many bundles and selections the `GameInfo` has.
    numbered_first: list[str]  # The engine's classes that had numbers before any routine was read.
    orders_bundles: bool  # The simulation ID depends on their numbers.
    has_bodies: bool  # The engine's systems for rigid bodies were added to those declared.
    results: dict[str, str]  # The type that each of its functions returns.
    digests: dict[str, bytes]  # Of each one's code.
    cells: dict[str, str]  # The name, in the objects, of each constant that a world can hold.
    constant_classes: list[str]  # Those that such constants and the data image have instances of.
    storable: list[str]  # The classes of the objects that a world can hold.
    unstorable: list[str]  # Those of the other constants, which a revision may copy.
    variables: list[tuple[str, str, bool]]  # The top-level names that change, and whether locally.
    reshaped: list[str]  # The classes that are no longer as the build's own objects describe them.
    warnings: list[WarningRecord]

    def footprint(self) -> set[str]:
        return set[str]().union(*(each.footprint for each in self.pieces.values()))

    def ties(self) -> set[str]:
        return set[str]().union(*(each.ties for each in self.pieces.values()))

    def tied_by(self, ties: Collection[str]) -> set[str]:
        """Find the pieces that have any of some ties."""
        return {key for key, each in self.pieces.items() if any(t in ties for t in each.ties)}

    def has_code_of(self, other: "Record") -> bool:
        """Say whether another record of the same texts is of the same game."""
        names = ("pieces", "classes", "digests", "results", "warnings")
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def to_bytes(self) -> bytes:
        fields = dict(vars(self))
        for name in _TABLES:
            fields[name] = {key: tuple(each) for key, each in fields[name].items()}
        return marshal.dumps(fields | {"warnings": [*map(tuple, self.warnings)]})

    @staticmethod
    def from_bytes(data: bytes) -> "Record":
        fields = marshal.loads(data)
        for name, kind in _TABLES.items():
            fields[name] = dict(zip(fields[name], map(kind._make, fields[name].values())))
        return Record(**fields | {"warnings": [*map(WarningRecord._make, fields["warnings"])]})


_TABLES: dict[str, Any] = {
    "segments": Summary,
    "pieces": Piece,
    "routines": RoutineRecord,
    "classes": ClassRecord,
}


def class_piece(symbol: str) -> str:
    return f"class {symbol}"
