"""Which world a module variable belongs to: that of the code which changes it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from tidemill.compiler.check.core.model.learning import ModuleVariable
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.python.inference import module_state
from tidemill.compiler.game.declaring.field_rules import class_problems
from tidemill.compiler.game.effects.rights import LOCAL_SIDES
from tidemill.compiler.game.model.facts import Origin, Site
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.ir.checked import Checked, reachable
from tidemill.compiler.ir.types import Class
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic
from tidemill.compiler.syntax.source import Span

Change = tuple[Plan, Span]


def guess_worlds(program: Program, plans: Collection[Plan], reached: Checked) -> None:
    """Make a new variable local if the match cannot reach the code that was seen to change it.

    A right guess saves the round in which `place_variables` would move it.
    """
    changers = program.learnt.changers
    if not changers:
        return
    of_match = reachable((p.function for p in plans if p.side not in LOCAL_SIDES), reached.calls)
    of_local = reachable((p.function for p in plans if p.side in LOCAL_SIDES), reached.calls)
    for group in _sharing(list(program.learnt.variables.values())):
        seen = {changers[each] for each in group if each in changers}
        if seen and seen <= of_local and seen.isdisjoint(of_match):
            for variable in group:
                variable.local = variable.is_guess = True


def place_variables(program: Program, plans: Iterable[Plan]) -> None:
    """Make a variable of each constant that the routines change, and put each in its world.

    That may end the round. A variable that both worlds change raises `CompileError`.
    """
    changes: dict[ModuleVariable, dict[bool, Change]] = defaultdict(dict)
    for plan in plans:
        for variable, span in variables_changed_by(program, plan).items():
            changes[variable].setdefault(plan.side != "match", (plan, span))
    conflicts = []
    for group in _sharing(list(program.learnt.variables.values())):
        found = {local: change for each in group for local, change in changes[each].items()}
        if len(found) > 1:
            conflicts.append(_conflict(group, changes, found[False], found[True]))
        for variable in group if len(found) < 2 else ():
            if (found or variable.is_guess) and variable.local != (True in found):
                variable.local = not variable.local
                program.learnt.note(variable.span)
            variable.is_guess = False
    program.learnt.require_final()
    if conflicts:
        raise CompileError([*program.diagnostics, *conflicts])
    for decl in program.learnt.holders.values():
        program.diagnostics += class_problems(program, program.class_type(decl))


def variables_changed_by(program: Program, plan: Plan) -> dict[ModuleVariable, Span]:
    """Say where a routine first changes each. A constant that it changes becomes one."""
    found: dict[ModuleVariable, Span] = {}
    for fact, sites in plan.summary.facts.items():
        if fact.verb in ("write", "mutate", "lend") and plan.side in ("match", *LOCAL_SIDES):
            span = _span(plan, next(iter(sites)))
            for variable in _variables_at(program, fact.subject, span):
                found.setdefault(variable, span)
    return found


def _span(plan: Plan, site: Site) -> Span:
    return plan.span if site.span.source.engine else site.span


def _variables_at(program: Program, origin: Origin, span: Span) -> Iterator[ModuleVariable]:
    root = origin.root
    if isinstance(root, Class) and root.decl in program.learnt.holders.values() and origin.path:
        yield root.fields[origin.path[0]].options["variable"]
    elif isinstance(root, str):
        for key, symbol in program.captured.get(root, {}).items():
            if module_state.objects_of(program, symbol.value):
                module_state.make_variable(program, symbol, span)
                yield program.learnt.variables[key]


def _sharing(variables: list[ModuleVariable]) -> Iterator[list[ModuleVariable]]:
    """Group the variables that start out with an object in common, as they cannot be parted."""
    while variables:
        group = [variables.pop(0)]
        for member in group:
            group += [each for each in variables if each.objects & member.objects]
            variables = [each for each in variables if each not in group]
        yield group


def _conflict(
    group: list[ModuleVariable],
    changes: dict[ModuleVariable, dict[bool, Change]],
    of_match: Change,
    of_local: Change,
) -> Diagnostic:
    name = next(each for each in group if True in changes[each]).symbol.name
    (plan, there), (local_plan, here) = of_match, of_local
    message = (
        f"`{name}` is changed here by {local_plan.describe()}, and by {plan.describe()} at "
        f"{there.source.path}:{there.line}, so it would be both one machine's and the match's"
    )
    return Diagnostic(here, message, "change it only in systems, or give the view its own variable")
