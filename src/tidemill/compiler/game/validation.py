"""Checking a game as a whole: its code, what each routine may do, and their order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations import construction, functions
from tidemill.compiler.check.core.reachability import reach
from tidemill.compiler.frontend.python.live_parts import is_cached
from tidemill.compiler.game import first_values
from tidemill.compiler.game.declaring.field_rules import (
    class_problems,
    holds_sound,
    stored_problems,
)
from tidemill.compiler.game.declaring.watches import attach_watches
from tidemill.compiler.game.effects.access import WRITING, Access
from tidemill.compiler.game.effects.analysis import Effects, effects_of
from tidemill.compiler.game.effects.cached_functions import cache_problems
from tidemill.compiler.game.effects.isolation import isolation_problems
from tidemill.compiler.game.effects.rights import LOCAL_SIDES, Rights, broken_restrictions, unsteady
from tidemill.compiler.game.effects.stored_calls import effects_by_side
from tidemill.compiler.game.generated import audio_functions, blends, primitives  # noqa: F401
from tidemill.compiler.game.generated.inputs import Inputs
from tidemill.compiler.game.model.declarations import Declarations, Listed, Routine, Start
from tidemill.compiler.game.model.order import ordered
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import class_traits, is_local, role_of, type_at, watch_of
from tidemill.compiler.game.model.settings import settled
from tidemill.compiler.game.model.signatures import plan_routine
from tidemill.compiler.game.module_variables import guess_worlds, place_variables
from tidemill.compiler.game.secrets import announced_by, secrecy_problems
from tidemill.compiler.game.variable_guesses import confirm_guesses, guess_variables
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class, Type
from tidemill.compiler.syntax.diagnostics import AlreadyReported, CompileError, Diagnostic, Refusal


@dataclass
class Game:
    """A game whose code has been checked, though it may have mistakes."""

    program: Program
    declarations: Declarations
    effects: Effects
    settings: dict[str, Any]
    classes: list[Class]
    plans: dict[Routine, Plan]
    start: Start | None  # The prefab that it starts in.
    prefabs: Sequence[Listed]
    audio_functions: list[ir.Function]
    audio_listing: ir.Function | None  # See `generated.audio_functions`.
    first_values: dict[Class, ir.Function]  # See `first_values`.


def check_code(program: Program, game: Declarations) -> Game:
    """Check a game's classes, and all the code that its routines reach."""
    problems, registry = program.diagnostics, registry_of(program)
    problems += game.diagnostics
    guess_variables(program, game.routines)
    settings = settled(game.settings, problems)
    classes = [program.class_type(decl, [types.ANY] * len(decl.variables)) for decl in game.classes]
    for kind in sorted(classes, key=is_local):  # A new local class then renumbers no shared one.
        problems += class_problems(program, kind)
        if role_of(kind) != "input":
            registry.number(kind)
    triggers = (program.class_type(each.trigger.decl) for each in game.routines if each.trigger)
    attach_watches(program, dict.fromkeys([*classes, *triggers]))
    for watch in filter(None, map(watch_of, classes)):  # It may be one of the engine's.
        registry.number(program.class_type(watch.owner))
    start = game.prefabs.check(program) if game.prefabs else None
    registry.declared = [*registry.components, *registry.events]
    plans = {r: plan for r in game.routines if (plan := plan_routine(program, r))}
    # Reach all of the game's own code first, so that `late` functions are checked last.
    own = [*(plan.function for plan in plans.values()), _object_defaults(program, classes)]
    signatures = audio_functions.signatures_of(program, game.audio_functions)
    listing = audio_functions.listing(program, signatures) if signatures else None
    firsts = first_values.makers(program, classes, game.main)
    reached = reach(program, [*own, *firsts.values(), *filter(None, [listing])])
    guess_worlds(program, plans.values(), reached)
    program.learnt.require_final()
    confirm_guesses(program)
    problems += (
        found
        for kind in _with_holders(program, classes)
        for found in stored_problems(program, kind)
    )
    prefabs = game.prefabs.listed(program, reached) if game.prefabs else []
    if not listing and any(holds_sound(program, k) for k in _with_holders(program, classes)):
        listing = audio_functions.listing(program, [])
    sounds = [each.function for each in signatures]
    effects = effects_of(program)
    return Game(
        program, game, effects, settings, classes, plans, start, prefabs, sounds, listing, firsts
    )


def validate(checked: Game, tasks: Sequence[Plan]) -> tuple[list[Plan], Inputs]:
    """Return the routines in their order and the input, or raise `CompileError` with every mistake.

    `tasks` are the routines that resume tasks, whose rights are checked with the others'.
    """
    program, game, effects = checked.program, checked.declarations, checked.effects
    problems, classes, plans = program.diagnostics, checked.classes, checked.plans
    targeted = frozenset(
        plan.trigger for plan in plans.values() if plan.trigger and plan.has_entity
    )
    in_match, in_local = effects_by_side(effects, partial(_roots_of_side, checked, tasks))
    judges: dict[str, Effects] = {"match": in_match, "referee": in_local}
    judges |= dict.fromkeys(LOCAL_SIDES, in_local)
    for plan in (*plans.values(), *tasks):
        plan.summary = judges.get(plan.side, effects).of(plan.function)
    place_variables(program, (*plans.values(), *tasks))
    for plan in (*plans.values(), *tasks):
        if plan.routine.kind == "task" and any(found.severity == "error" for found in problems):
            continue  # What a task may not do is blamed on its starter, where that is at fault.
        decl, selected = plan.routine.function, frozenset(kind for kind, _ in plan.having)
        once = plan.routine.kind == "start"
        rights = Rights(plan.side, decl, plan.parameters, plan.summary, targeted, selected, once)
        problems += rights.problems()
    problems += secrecy_problems([*plans.values(), *tasks], classes, game.settings)
    for plan in (*plans.values(), *tasks):
        plan.summary = effects.of(plan.function)  # What it may touch is the wider question.
    for function in effects.own_functions():
        problems += broken_restrictions(function, effects.of(function))
    for function in effects.marked("steady"):
        problems += unsteady(function, effects.of(function))
        if function.decl and is_cached(function.decl.traits.live):
            problems += cache_problems(program, function, effects.of(function))
    for function in (*effects.marked("worker"), *checked.audio_functions):
        problems += isolation_problems(function, effects.of(function))
    for kind, function in checked.first_values.items():
        problems += first_values.first_value_problems(kind, effects.of(function))
    inputs = Inputs(program, effects, _the_input(classes, problems), list(plans.values()))
    in_order = [plans[r] for r in running_order(game.routines, problems) if r in plans]
    problems += _command_problems(classes, game.routines)
    others = [*_other_roots(program, game), *_interpolators(program, effects, classes)]
    others += filter(None, [checked.audio_listing])
    roots = [*(plan.function for plan in in_order), *others]
    _stop_at_errors(program, [*roots, *(m[0] for m in inputs.methods.values() if m)])
    problems += _warnings(in_order)
    return in_order, inputs


def _with_holders(program: Program, classes: Sequence[Class]) -> list[Class]:
    """Add the singletons that hold module variables."""
    return [*classes, *map(program.class_type, program.learnt.holders.values())]


def _roots_of_side(checked: Game, tasks: Sequence[Plan], local: bool) -> list[ir.Function]:
    plans = (*checked.plans.values(), *tasks)
    defaults = _object_defaults(
        checked.program,
        [k for k in _with_holders(checked.program, checked.classes) if is_local(k) == local],
    )
    return [defaults, *(plan.function for plan in plans if (plan.side != "match") == local)]


def _object_defaults(program: Program, classes: Sequence[Class]) -> ir.Function:
    """Return a function, never called, that evaluates each default that makes an object."""

    def build(body: Builder) -> None:
        for field in (field for kind in classes for field in kind.fields):
            if types.holds_cells(field.type):
                with body.reporting():
                    body.emit(ir.Do(construction.default_value(body, field, body.span)))

    return program.generate("object defaults", [], types.NONE, build)


def _stop_at_errors(program: Program, roots: Sequence[ir.Function]) -> None:
    """Code is generated only around a sound game, so that one mistake gives one error."""
    reached = reach(program, roots).calls
    program.diagnostics += [found for each in reached for found in program.problems.get(each, ())]
    if any(found.severity == "error" for found in program.diagnostics):
        raise CompileError(program.diagnostics)


def _the_input(classes: Sequence[Class], problems: list[Diagnostic]) -> Class | None:
    inputs = [kind for kind in classes if role_of(kind) == "input"]
    for extra in inputs[1:]:
        message = f"a game has one input, and this one already has `{inputs[0]}`"
        problems.append(Diagnostic(extra.decl.span, message, "put all the fields in one"))
    return inputs[0] if inputs else None


def running_order(routines: Sequence[Routine], problems: list[Diagnostic]) -> Iterator[Routine]:
    groups: dict[str, list[Routine]] = defaultdict(list)
    for routine in routines:
        what = {"start": "start function"}.get(routine.kind, routine.kind)
        of_event = f" of `{routine.trigger.decl.name}`" if routine.trigger else ""
        groups[f"{'local ' * routine.local}{what}s{of_event}"].append(routine)
    for what, group in groups.items():
        yield from ordered(group, what, problems)


def _command_problems(
    classes: Sequence[Class], routines: Sequence[Routine]
) -> Iterator[Diagnostic]:
    for kind in classes:
        if class_traits(kind).command:
            needed = "referee" if kind.traits.secret else "handler"
            handlers = [r for r in routines if r.trigger and r.trigger.decl is kind.decl]
            found = [r for r in handlers if r.kind == needed and not r.local]
            if len(found) != 1 and not (kind.traits.secret and handlers and not found):
                span = found[1].trigger.span if found and found[1].trigger else kind.decl.span
                message = f"the command `{kind}` has {len(found)} {needed}s, and needs exactly one"
                yield Diagnostic(span, message, "merge them" if found else f"write its {needed}")


def _other_roots(program: Program, game: Declarations) -> Iterator[ir.Function]:
    for decl in game.others:
        try:
            yield functions.plain_instance(program, decl)
        except Refusal as refusal:
            program.diagnostics.append(refusal.diagnostic)
        except AlreadyReported:
            continue


def _interpolators(
    program: Program, effects: Effects, classes: Sequence[Class]
) -> Iterator[ir.Function]:
    parts: dict[Type, None] = {
        type_at(kind, path): None for kind in classes for path in blends.custom_paths(kind)
    }
    for part in parts:
        decl = blends.interpolator(part)
        assert decl
        caller = blends.trial(program, part)
        for callee in caller.callees:
            if callee.decl is decl:
                program.diagnostics += Rights("pure", decl, [], effects.of(callee)).problems()
        yield caller


def _warnings(plans: Sequence[Plan]) -> Iterator[Diagnostic]:
    actions = [action for plan in plans for action in plan.summary.subjects("action")]
    sent = {kind for action in actions if action.name == "send" for kind in action.kinds}
    sent |= announced_by(plans)
    for plan in plans:
        trigger = plan.trigger
        if (
            trigger
            and plan.routine.trigger
            and trigger not in sent
            and not class_traits(trigger).built_in
        ):
            message = f"nothing sends `{trigger}`, so `{plan.name}` never runs"
            yield Diagnostic(plan.routine.trigger.span, message, severity="warning")
        if plan.copies:
            yield from _parameter_warnings(plan)


def _parameter_warnings(plan: Plan) -> Iterator[Diagnostic]:
    """In Python a parameter is also the plain way to select, so only Tide is warned."""
    used, access = set(plan.function.nodes), Access(plan)
    snapped = {kind for action in access.actions if action.name == "snap" for kind in action.kinds}
    for each in plan.taking("component", "singleton", "query", "world"):
        changed = access.own(each, *WRITING, "mutate", "escape") or each.kind in snapped
        if plan.function.parameters[each.index] not in used:
            fix = f"write `with {each.kind}`" if each.given == "component" else "remove it"
            yield Diagnostic(each.span, f"`{each.name}` is never used", fix, "warning")
        elif each.mutable and each.given != "world" and not changed:
            yield Diagnostic(
                each.span, f"`{each.name}` is never changed", "remove `mut`", "warning"
            )
