"""Choosing neighbouring systems to run together, and joining some of them into one system.

Fusing runs a later system for some rows before an earlier one has run for the rest. Nothing can
tell if each system works on its own entity alone and cannot fail, and at most one records changes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.effects.access import Access
from tidemill.compiler.game.effects.analysis import Effects
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.model.plans import Parameter, Plan
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import NONE, Type
from tidemill.compiler.passes.rows.flagging import Flagging
from tidemill.compiler.passes.rows.vectorising import is_straight

MOST_MEMBERS = 12
MOST_COLUMNS = (
    24  # A loop over more has too few registers, and outruns the processor's prefetching.
)
MOST_LOOPS = 3  # Each is another copy of its members to compile.

Flaggings = Mapping[Plan, Flagging | None]


class Fusion(NamedTuple):
    """Systems that run together. Any table that no loop fits runs them in turn on a few rows."""

    first: int  # Among the game's systems.
    members: Sequence[Plan]
    loops: Sequence[Sequence[Plan]]  # The sets of members that get one loop.


def fusions_of(program: Program, plans: Sequence[Plan], flaggings: Flaggings) -> list[Fusion]:
    systems = [plan for plan in plans if plan.routine.kind == "system"]
    return [
        Fusion(systems.index(members[0]), members, _loops(members, plans))
        for members in _stretches(program, systems, flaggings)
        if _share_a_component(members)
    ]


def _stretches(
    program: Program, systems: Sequence[Plan], flaggings: Flaggings
) -> Iterator[list[Plan]]:
    """Yield the longest runs of systems that may be fused."""
    members: list[Plan] = []
    for plan in systems:
        if not _is_fusible(program, plan, flaggings[plan]):
            yield members
            members = []
        elif _fit_together(program, [*members, plan], flaggings):
            members.append(plan)
        else:
            yield members
            members = [plan]
    yield members


def _is_fusible(program: Program, plan: Plan, flagging: Flagging | None) -> bool:
    access, state = Access(plan), plan.taking("component", "singleton")
    if not plan.has_entity or plan.routine.ownership is not None or access.split_obstacle():
        return False
    if len(state) + len(plan.taking("entity")) < len(plan.parameters):
        return False
    if access.effects or access.marks or (access.actions and not flagging) or access.keeps_cells():
        return False
    in_registers = all(access.passing(each, True) == "registers" for each in state)
    return in_registers and is_straight(program, flagging.body if flagging else plan.function)


def _fit_together(program: Program, members: Sequence[Plan], flaggings: Flaggings) -> bool:
    columns = {
        (parameter.kind, leaf)
        for plan in members
        for parameter in plan.taking("component")
        for leaf in Access(plan).used_leaves(program.layout, parameter)[0]
    }
    recording = sum(flaggings[plan] is not None for plan in members)
    return len(members) <= MOST_MEMBERS and len(columns) <= MOST_COLUMNS and recording <= 1


def _share_a_component(members: Sequence[Plan]) -> bool:
    taken = [kind for plan in members for kind in {each.kind for each in plan.taking("component")}]
    return len(set(taken)) < len(taken)


def _loops(members: Sequence[Plan], plans: Sequence[Plan]) -> list[Sequence[Plan]]:
    """Guess the tables from what the game spawns and adds, and list the members of each."""
    actions = [action for plan in plans for action in plan.summary.subjects("action")]
    spawned, added = (
        dict.fromkeys(frozenset(action.kinds) for action in actions if action.name == name)
        for name in ("spawn", "add")
    )
    whole = frozenset(kind for plan in members for kind, _ in plan.having)
    tables = [*spawned, *(first | second for first, second in product(spawned, added))]
    for guesses in (tables, [whole]):
        needs = dict.fromkeys(tuple(p for p in members if _selects(p, each)) for each in guesses)
        if loops := sorted(filter(_share_a_component, needs), key=len, reverse=True):
            return [*loops[:MOST_LOOPS]]
    return []


def _selects(plan: Plan, table: frozenset[Type]) -> bool:
    has_all = all(kind in table for kind, _ in plan.having)
    return has_all and not any(kind in table for kind, _ in plan.without)


def joined(
    program: Program, effects: Effects, members: Sequence[Plan], flaggings: Flaggings
) -> tuple[Plan, Flagging | None]:
    """Make the system that calls some others in turn, with one parameter for all that are alike."""
    parameters: dict[tuple[Type, str], Parameter] = {}
    for each in (parameter for plan in members for parameter in plan.parameters):
        kind = each.type if each.given == "entity" else types.reference_to(each.kind)
        shared = replace(each, index=len(parameters), type=kind)
        parameters.setdefault((each.kind, each.tense), shared)
    variables = {key: ir.Local(each.type, each.name) for key, each in parameters.items()}
    flagging = next(filter(None, map(flaggings.get, members)), None)
    flag = [ir.Local(flagging.outlet.type, "outlet")] if flagging else []

    def argument(parameter: Parameter) -> ir.Expr:
        variable = variables[parameter.kind, parameter.tense]
        is_same = variable.type is parameter.type
        return variable if is_same else ir.Deref(parameter.kind, variable)

    def write(body: Builder) -> None:
        for plan in members:
            own = flaggings[plan]
            callee, last = (own.body, flag) if own else (plan.function, [])
            body.emit(ir.Do(build.call_function(callee, [*map(argument, plan.parameters), *last])))

    symbol = "+".join([members[0].function.symbol, *(plan.name for plan in members[1:])])
    function = program.generate(symbol, [*variables.values(), *flag], NONE, write)
    plan = replace(
        members[0],
        function=function,
        parameters=list(parameters.values()),
        summary=effects.of(function),
    )
    return plan, flagging._replace(body=function) if flagging else None
