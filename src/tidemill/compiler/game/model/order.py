"""The order of a group of routines: the default one, held back by constraints."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tidemill.compiler.game.model.declarations import Constraint, Phase, Routine
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.symbols import FunctionDecl

Edges = dict[Routine, dict[Routine, Constraint | None]]  # What each waits for, and why.


def ordered(group: Sequence[Routine], what: str, problems: list[Diagnostic]) -> list[Routine]:
    """Repeatedly take the earliest routine that waits for nothing. `what` names the group."""
    waits = _waits(group, what, problems)
    place = {routine: index for index, routine in enumerate(group)}
    followers: dict[Routine, list[Routine]] = {routine: [] for routine in group}
    for routine, earlier in waits.items():
        for other in earlier:
            followers[other].append(routine)
    ready, found = [place[routine] for routine in group if not waits[routine]], []
    while ready:
        found.append(routine := group[heapq.heappop(ready)])
        for follower in followers[routine]:
            del waits[follower][routine]
            if not waits[follower]:
                heapq.heappush(ready, place[follower])
    if stuck := [routine for routine in group if waits[routine]]:
        problems.append(_cycle(stuck[0], waits))
    return found + stuck


def _rank(phase: Phase) -> int:
    return list(phase.enum.numbers).index(phase.member)


def _waits(group: Sequence[Routine], what: str, problems: list[Diagnostic]) -> Edges:
    waits: Edges = {routine: {} for routine in group}
    staged = [
        (r, r.stage.phase.enum, _rank(r.stage.phase), r.stage.offset) for r in group if r.stage
    ]
    for routine, enum, *position in staged:
        for other, other_enum, *other_position in staged:
            if enum is other_enum and other_position < position:
                waits[routine][other] = None
    for routine in group:
        for constraint in routine.after:
            for other in _named(constraint, routine, group, what, problems, later=False):
                waits[routine][other] = constraint
        for constraint in routine.before:
            for other in _named(constraint, routine, group, what, problems, later=True):
                waits[other][routine] = constraint
    return waits


def _named(
    constraint: Constraint,
    owner: Routine,
    group: Sequence[Routine],
    what: str,
    problems: list[Diagnostic],
    later: bool,
) -> Iterator[Routine]:
    """List the routine that a constraint names, or those in its phase and beyond."""
    named = constraint.other
    if isinstance(named, FunctionDecl):
        found = [routine for routine in group if routine.function is named]
        if not found:
            message = f"`{named.name}` is not one of the {what}, as `{owner.function.name}` is"
            problems.append(Diagnostic(constraint.span, message, f"order only among the {what}"))
        yield from found
        return
    for routine in group:
        if routine.stage and routine.stage.phase.enum is named.enum and routine is not owner:
            distance = _rank(routine.stage.phase) - _rank(named)
            if distance >= 0 if later else distance <= 0:
                yield routine


def _cycle(start: Routine, waits: Edges) -> Diagnostic:
    path = [start]
    while (step := next(iter(waits[path[-1]]))) not in path:
        path.append(step)
    cycle = [*path[path.index(step) :], step]
    reasons = [waits[routine][other] for routine, other in pairwise(cycle)]
    span = next(reason.span for reason in reasons if reason)
    names = " after ".join(f"`{routine.function.name}`" for routine in cycle)
    return Diagnostic(span, f"the order is a cycle: {names}", "drop one of these constraints")
