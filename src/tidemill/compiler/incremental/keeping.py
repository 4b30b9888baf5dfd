"""Keeping a checked program from one save to the next, so that an edit redoes only what it reaches.

Pieces with ties shape each other's code. The `RETRACED` ties are worked out again in each part that
has them, from functions that are kept. Any other stands for facts, such as inferred types, that the
program has gathered from all of its pieces. A part takes those as they are, and fails if it would
add to them. That it has taken none away is only assumed, so its pieces are `unconfirmed` until they
are checked afresh.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.game.effects.analysis import effects_of
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.incremental.invalidation import forget, forget_tasks, invalidate
from tidemill.compiler.incremental.part_objects import EarlierDrafts
from tidemill.compiler.incremental.record import (
    DEVICES,
    INPUT,
    TASKS,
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

RETRACED = {DEVICES, TASKS}
STEP = 8  # Functions that are checked ahead at a time. A save has to wait for the step in hand.
MOST_AHEAD = 40  # Pieces. More would hold up a large game's saves, so the rest wait to be edited.
MOST_TIED = 100  # Pieces that are checked ahead in one step, as they must be.


class KeptProgram:
    """The program of the last part, for as long as the top level need not run again."""

    def __init__(self) -> None:
        self.unconfirmed: set[str] = set()  # The pieces that a clean build may give other code.
        self.clear()

    def clear(self) -> None:
        self.program: Program | None = None
        self.drafts = EarlierDrafts()
        self.pieces: set[str] = set()  # Those that it has checked.
        self._ties: set[str] = set()  # Those whose facts it has.
        self.in_tide: Declarations | None = None  # What it has read of Tide and of prefabs.

    def next_pieces(self, record: Record, refused: set[str]) -> set[str]:
        """Choose some pieces to check ahead of an edit, or none if that has all been done.

        Those that share facts go first, and together. Then the files that were saved last do.
        """
        tied = record.tied_by(facts := record.ties() - RETRACED)
        if not facts <= self._ties and len(tied) <= MOST_TIED and refused.isdisjoint(tied):
            return tied
        keys = {*record.routines, INPUT} - self.pieces - refused
        left = {key: record.pieces[key] for key in keys}
        saved = {path: os.path.isfile(path) and os.path.getmtime(path) for path in record.texts}

        def age(key: str) -> tuple[float, str]:
            return -max((saved.get(path, 0) for path, _ in left[key].functions), default=0), key

        chosen, lines = set[str](), set[Line]()
        for key in sorted(left, key=age):
            has_room = len(lines) < STEP and len(self.pieces) + len(chosen) < MOST_AHEAD
            if has_room and {*left[key].ties} <= RETRACED | self._ties:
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

    def narrowed(self, scope: Scope) -> Scope | None:
        """Return what is left to do of a scope, or `None` if it must be checked afresh."""
        can_serve = self.program and scope.ties <= RETRACED | self._ties
        return scope.assuming(self._ties) if can_serve else None

    def assume(self, scope: Scope, before: Record, after: Record) -> None:
        """Note that a `narrowed` scope has been revised.

        A tie counts even if it is new, as a cycle's is: its functions were checked without it. And
        a piece with none may still have taught the program a type.
        """
        assert self.program
        revised = scope.pieces | (after.pieces.keys() - before.pieces.keys())
        pieces = (
            each.pieces[key] for each in (before, after) for key in revised & each.pieces.keys()
        )
        self.unconfirmed |= after.tied_by({tie for each in pieces for tie in each.ties} - RETRACED)
        if self.program.learnt.types or self.program.learnt.filled:
            self.unconfirmed |= revised

    def take(self, part: Part, in_tide: Declarations, pieces: Mapping[str, Piece]) -> None:
        """Keep the program of a part that has been compiled, whose pieces are now these."""
        self.program = program = part.unit.program
        self.in_tide = in_tide
        self.pieces.update(pieces)
        self._ties |= {tie for each in pieces.values() for tie in each.ties} - RETRACED
        calls, defaults = part.unit.checked.calls, part.unit.checked.defaults
        for function, callees in calls.items():
            for callee in callees:
                program.users[callee].add(function)
        lasting = reachable([*program.instances.values(), *defaults.values()], calls)
        forget(program, calls.keys() - lasting)  # Each part generates these for itself.
        effects_of(program).settle()
        forget_tasks(program, part.unit.tasks)
        program.diagnostics = []
