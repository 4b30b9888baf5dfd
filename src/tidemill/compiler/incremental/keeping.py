"""Keeping a checked program from one save to the next, so that an edit redoes only what it reaches.

Pieces with ties shape each other's code, so they are checked afresh at each edit, unless the tie is
one of `KEPT_TIES`.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tidemill.compiler.backend.objects import Line
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.game.effects.analysis import effects_of
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.incremental.invalidation import can_invalidate, forget, invalidate
from tidemill.compiler.incremental.part_objects import EarlierDrafts
from tidemill.compiler.incremental.record import (
    DEVICES,
    VARIABLES,
    CannotRevise,
    Piece,
    Record,
    require,
)
from tidemill.compiler.incremental.revising import Part
from tidemill.compiler.incremental.scope import Scope
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.syntax.diagnostics import Refusal

# Readers of devices share only generated code. For module variables, see `_variable_uses`.
KEPT_TIES = {DEVICES, VARIABLES}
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
        self._knows_variables = False
        self._variable_uses: dict[str, object] = {}

    @property
    def _known_ties(self) -> set[str]:
        return {VARIABLES} if self._knows_variables else set()

    def next_pieces(self, record: Record, refused: set[str]) -> set[str]:
        """Choose some routines to check ahead of an edit, or none if that has all been done.

        Those that use module variables go first, and together. Then the files saved last do.
        """
        left = {key: record.pieces[key] for key in record.routines.keys() - self.pieces - refused}
        tied = {key: each.ties for key, each in record.pieces.items() if VARIABLES in each.ties}
        can_learn = all(map(KEPT_TIES.issuperset, tied.values())) and refused.isdisjoint(tied)
        if tied and can_learn and not self._knows_variables:
            self.clear()
            return set(tied)
        saved = {path: os.path.isfile(path) and os.path.getmtime(path) for path in record.texts}

        def age(key: str) -> tuple[float, str]:
            return -max((saved.get(path, 0) for path, _ in left[key].functions), default=0), key

        chosen, lines = set[str](), set[Line]()
        for key in sorted(left, key=age):
            has_room = len(lines) < STEP and len(self.pieces) + len(chosen) < MOST_AHEAD
            if has_room and {*left[key].ties} <= self._known_ties | {DEVICES}:
                chosen.add(key)
                lines.update(left[key].functions)
        return chosen

    @contextmanager
    def following(self, scope: Scope, record: Record, capture: Capture) -> Iterator[None]:
        """Drop what an edit reaches, or all if the edit is not taken. `record` must follow it.

        `capture` must be of the live objects that the program was made from, and any new ones.
        """
        try:
            if not can_invalidate(scope, record):
                self.clear()
            if self.program:
                self.program.python.capture = capture
                invalidate(self.program, scope, record)
            yield
        except Refusal as refusal:  # The edited text is too deep to read.
            self.clear()
            raise CannotRevise(str(refusal)) from None
        except BaseException:
            self.clear()
            raise

    def narrowed(self, scope: Scope) -> Scope | None:
        """Return what is left to do of a scope, or `None` if it must be checked afresh."""
        left = scope.knowing(self._known_ties)
        may_have = self._known_ties | {DEVICES} if self.program else KEPT_TIES
        return left if left.ties <= may_have else None

    def take(self, part: Part, pieces: Mapping[str, Piece]) -> None:
        """Keep the program of a part that has been compiled, whose pieces are now these.

        Raise `CannotRevise` if what was kept before may have misled it.
        """
        program, ties = part.unit.program, {tie for each in pieces.values() for tie in each.ties}
        uses = {key: _variable_uses(part, plan) for plan, key in part.survey.keys.items()}
        can_keep = ties <= KEPT_TIES and not _has_learnt_types(program)
        if self.program:
            require(can_keep and program is self.program, "the program has more to learn")
            is_same = all(self._variable_uses.get(key) == now for key, now in uses.items())
            require(is_same, "module variables are used in another way")
        if not can_keep:
            self.clear()
            return
        self.program = program
        self.pieces.update(pieces)
        self._knows_variables |= VARIABLES in ties
        self._variable_uses |= uses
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


def _variable_uses(part: Part, plan: Plan) -> object:
    """Give the order in which a routine meets module variables and those that it changes, if any.

    Those decide which names are variables, of which world, and how their holders are laid out.
    """
    holders = part.unit.program.learnt.holders.values()
    reached = part.survey.reader.reached([plan.function]) if holders else ()
    met = dict.fromkeys(field for each in reached for field in each.fact(_variables_in))
    origins = plan.summary.subjects("write", "mutate", "lend")
    changed = {
        (each.root, each.path[:1])
        for each in origins
        if isinstance(each.root, types.Class) and each.root.decl in holders
    }
    return ([*met], changed) if met else None


def _variables_in(function: ir.Function) -> list[types.Field]:
    places = ((node.owner.type, node.index) for node in function.nodes_of(ir.Field))
    fields = (kind.fields[index] for kind, index in places if isinstance(kind, types.Class))
    return [each for each in fields if "variable" in each.options]
