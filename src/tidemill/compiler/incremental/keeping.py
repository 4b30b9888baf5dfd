"""Keeping a checked program from one save to the next, so that an edit redoes only what it reaches.

Pieces with ties shape each other's code, so they are checked afresh at each edit, unless the tie is
one of `KEPT_TIES`.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.game.effects.analysis import effects_of
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.incremental.invalidation import forget, invalidate
from tidemill.compiler.incremental.part_objects import EarlierDrafts
from tidemill.compiler.incremental.record import (
    DEVICES,
    INPUT,
    CannotRevise,
    Piece,
    Record,
    require,
)
from tidemill.compiler.incremental.revising import Part
from tidemill.compiler.incremental.scope import Scope
from tidemill.compiler.incremental.source.edits import is_prefab
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Line

KEPT_TIES = {DEVICES}  # Their readers share only generated code.
STEP = 8  # Functions that are checked ahead at a time. A save has to wait for the step in hand.
MOST_AHEAD = 40  # Pieces. More would hold up a large game's saves, so the rest wait to be edited.


class KeptProgram:
    """The program of the last part, for as long as the top level need not run again."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.program: Program | None = None
        self.drafts = EarlierDrafts()
        self.pieces: set[str] = set()  # Those that it has checked.
        self.in_tide: Declarations | None = None  # What it has read of Tide and of prefabs.

    def next_pieces(self, record: Record, refused: set[str]) -> set[str]:
        """Choose some routines to check ahead of an edit, from the files that were saved last."""
        keys = {*record.routines, INPUT} - self.pieces - refused
        left = {key: record.pieces[key] for key in keys}
        saved = {path: os.path.isfile(path) and os.path.getmtime(path) for path in record.texts}

        def age(key: str) -> tuple[float, str]:
            return -max((saved.get(path, 0) for path, _ in left[key].functions), default=0), key

        chosen, lines = set[str](), set[Line]()
        for key in sorted(left, key=age):
            has_room = len(lines) < STEP and len(self.pieces) + len(chosen) < MOST_AHEAD
            if has_room and KEPT_TIES.issuperset(left[key].ties):
                chosen.add(key)
                lines.update(left[key].functions)
        return chosen

    @contextmanager
    def following(self, scope: Scope, record: Record, capture: Capture) -> Iterator[None]:
        """Drop what an edit reaches, or all if the edit is not taken. `record` must follow it.

        `capture` must be of the live objects that the program was made from, and any new ones.
        """
        try:
            self._follow(scope, record, capture)
            yield
        except Refusal as refusal:  # The edited text is too deep to read.
            self.clear()
            raise CannotRevise(str(refusal)) from None
        except BaseException:
            self.clear()
            raise

    def _follow(self, scope: Scope, record: Record, capture: Capture) -> None:
        if not (self.program and self.in_tide):
            return
        prefabs = [(path, 1) for path in self.in_tide.texts if is_prefab(path)]
        try:
            require(not scope.edit.touches(prefabs), "every prefab is declared anew")
            invalidate(self.program, self.in_tide, scope, record, capture)
        except CannotRevise:
            self.clear()

    @staticmethod
    def can_serve(scope: Scope) -> bool:
        return scope.ties <= KEPT_TIES

    def take(self, part: Part, in_tide: Declarations, pieces: Mapping[str, Piece]) -> None:
        """Keep the program of a part that has been compiled, whose pieces are now these.

        Raise `CannotRevise` if what was kept before may have misled it.
        """
        program, ties = part.unit.program, {tie for each in pieces.values() for tie in each.ties}
        can_keep = ties <= KEPT_TIES and not _has_learnt_types(program)
        if self.program:
            require(can_keep and program is self.program, "the program has more to learn")
        if not can_keep:
            self.clear()
            return
        self.program, self.in_tide = program, in_tide
        self.pieces.update(pieces)
        calls, defaults = part.unit.checked.calls, part.unit.checked.defaults
        for function, callees in calls.items():
            for callee in callees:
                program.users[callee].add(function)
        lasting = reachable([*program.instances.values(), *defaults.values()], calls)
        forget(program, calls.keys() - lasting)  # Each part generates these for itself.
        effects_of(program).settle()
        program.diagnostics = []


def _has_learnt_types(program: Program) -> bool:
    """Any function may have taught it those, and an edit cannot be known to take that back."""
    learnt = program.learnt
    is_shaped = learnt.subjects().difference(learnt.holders.values())
    return bool(is_shaped or learnt.plain_rows or learnt.row_keys)
