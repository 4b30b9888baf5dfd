"""Reading a routine's parameters and filters, and refusing those that it may not have."""

from collections.abc import Iterable, Iterator

from tidemill.compiler.check.core.model.annotations import parameter_type
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations.functions import instantiate
from tidemill.compiler.game.model.declarations import Binding, Mention, Routine, Tense
from tidemill.compiler.game.model.plans import Given, Parameter, Plan, Side
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import (
    ON_ENTITIES,
    class_traits,
    is_local,
    role_of,
    side_name,
    watch_of,
)
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl

MOST_QUERIED = 16
SIDES = {
    "match": "match code",
    "view": "a view",
    "heard": "a local handler of a match event",
    "local": "local code that no match event runs",
    "sample": "`sample`",
    "pure": "this method",
    "referee": "a referee",
}
DISCLOSE = "have a referee `announce` what everyone may know, or `tell` one player"
_BY_HOOK: dict[str, Given] = {"Devices": "devices", "PlayerID": "sender"}

Named = tuple[Span, Type, Tense]


def given_by(kind: Type) -> Given | None:
    role = role_of(kind)
    if role or class_traits(kind).handle:
        return "component" if role in ON_ENTITIES else role or "entity"  # type: ignore[return-value]
    given: Given | None = class_traits(kind).given
    return given or _BY_HOOK.get(types.unreferenced(kind).hook)


def read_parameters(
    program: Program, decl: FunctionDecl, bindings: dict[str, Binding], first: int = 0
) -> list[Parameter] | None:
    """Work out what each parameter is given. It reports any mistakes, and then gives `None`."""
    found, nodes = [], decl.node.parameters
    for index, node in enumerate(nodes[first:], first):
        try:
            kind = _type_of(program, decl, node)
            given = given_by(kind)
            if given is None:
                message = f"the engine has no `{kind}` to give to `{node.name}`"
                raise Refusal(node.span, message, _in_place_of(kind))
            binding = bindings.get(node.name, Binding())
            filters = (*binding.having, *binding.without)
            if isinstance(kind, types.Class) and filters and filters[0].decl.traits.local:
                handle = program.hook_type("LocalEntity")
                kind = program.class_type(kind.decl, kind.arguments or [handle])
            found.append(Parameter(index, node.name, node.span, kind, given, binding))
            found[-1].mutable = node.mode == "mut"
        except Refusal as refusal:
            program.diagnostics.append(refusal.diagnostic)
    return found if len(found) == len(nodes) - first else None


def _in_place_of(kind: Type) -> str:
    if types.NONE in types.members_of(kind):
        return "take the `Entity` and the `World`, whose `get` gives a component or `None`"
    if isinstance(kind, types.Float):
        return "take `Time` for its `dt`, or keep the number in a singleton"
    return "take a component, a singleton or a `Query`"


def _type_of(program: Program, decl: FunctionDecl, node: tree.Parameter) -> Type:
    if node.kind in ("rest", "keywords"):
        message = f"the engine gives parameters by their types, so it cannot fill `{node.name}`"
        raise Refusal(node.span, message, "write each one out, in a decorator's wrapper too")
    if node.annotation is None:
        fix = f"annotate it, as in `{node.name}: Body`"
        raise Refusal(node.span, f"the parameter `{node.name}` needs a type", fix)
    if node.default is not None or node.mode == "out":
        message = f"`{node.name}` must be a plain parameter, since the engine gives its value"
        raise Refusal(node.span, message, "keep only its name and its type")
    kind = parameter_type(program, node.annotation, decl.home)
    if is_open(kind):
        raise Refusal(node.span, f"`{node.name}` needs an exact type", "such as `Query[Body]`")
    is_lent = node.mode == "mut" or (node.mode == "fixed" and program.is_large(kind))
    return types.reference_to(types.unreferenced(kind)) if is_lent else kind


def plan_routine(program: Program, routine: Routine) -> Plan | None:
    """Understand a routine, or report why not."""
    try:
        node = routine.function.node
        if node.generator:
            fix = "start a task: an `async` function that waits with `await Wait.ticks(1)`"
            raise Refusal(node.span, f"a {routine.kind} cannot `yield`", fix)
        if node.asynchronous and routine.kind == "referee":
            raise Refusal(node.span, "a referee cannot be `async`", "count ticks in a secret")
        if node.asynchronous and routine.kind in ("system", "view"):
            message = f"a {routine.kind} cannot be `async`"
            raise Refusal(node.span, message, "call an async function from it, to start a task")
    except Refusal as refusal:
        program.diagnostics.append(refusal.diagnostic)
        return None
    parameters = read_parameters(program, routine.function, dict(routine.bindings))
    if parameters is None:
        return None
    function = instantiate(program, routine.function, [p.type for p in parameters], node.span)
    having = _mentions(program, routine.having)
    having += [(p.span, p.kind, p.tense) for p in parameters if p.given == "component"]
    without = _mentions(program, routine.without)
    plan = Plan(routine, "match", function, parameters)
    plan.having, plan.without = ([named[1:] for named in each] for each in (having, without))
    plan.trigger = program.class_type(routine.trigger.decl) if routine.trigger else None
    plan.side = _side(plan)
    problems = [
        *_selection_problems(having + without, plan.side),
        *_trigger_problems(plan),
        *_duplicates(parameters),
        *(found for p in parameters for found in parameter_problems(program, p, plan.side, plan)),
    ]
    if routine.ownership is not None and not _may_filter_by_owner(plan):
        message = "only a view or a command can select the match's entities by ownership"
        problems.append(Diagnostic(plan.span, message, "take `Owner` and compare its `player`"))
    if routine.kind == "start" and plan.has_entity:
        span = (having + without)[0][0]
        problems.append(Diagnostic(span, "a start function runs for no entity", "take a `Query`"))
    program.diagnostics += problems
    for kind in (p.kind for p in plan.taking("singleton", "component")):
        registry_of(program).number(kind)
    return None if problems else plan


def _mentions(program: Program, mentions: Iterable[Mention]) -> list[Named]:
    return [(each.span, program.class_type(each.decl), each.tense) for each in mentions]


def _may_filter_by_owner(plan: Plan) -> bool:
    is_command = plan.trigger is not None and class_traits(plan.trigger).command
    return bool(plan.side == "view" or is_command) and not plan.entity_is_local


def _side(plan: Plan) -> Side:
    routine, trigger = plan.routine, plan.trigger
    if routine.kind == "view" or routine.kind == "referee":
        return routine.kind
    if not routine.local:
        return "match"
    if trigger is None or is_local(trigger):
        return "local"
    if trigger.hook not in ("Spawned", "Destroyed"):
        return "heard"
    taken = [p.kind for p in plan.taking("singleton", "query")]
    taken += [kind for kind, _ in plan.having + plan.without]
    return "heard" if is_verified(plan) or not all(map(is_local, taken)) else "local"


def is_verified(plan: Plan) -> bool:
    """Say whether a handler waits for the server."""
    trigger = plan.routine.trigger
    tenses = [p.tense for p in plan.taking("event")] + [trigger.tense if trigger else "now"]
    return "verified" in tenses


def _selection_problems(
    named: list[Named], side: Side, queried: bool = False
) -> Iterator[Diagnostic]:
    seen: set[tuple[Type, Tense]] = set()
    for span, kind, tense in named:
        if role_of(kind) not in ON_ENTITIES:
            what = f"a {role_of(kind)}" if role_of(kind) else "not a component"
            fix = "name a component there"
            yield Diagnostic(span, f"`{kind}` is {what}, so it cannot select entities", fix)
        elif (kind, tense) in seen:
            yield Diagnostic(span, f"`{kind}` is named twice", "name it once")
        elif is_local(kind) != is_local(named[0][1]):
            message = f"`{kind}` and `{named[0][1]}` belong to different worlds"
            yield Diagnostic(span, message, "reach one of them through a query")
        elif is_local(kind) and side == "heard" and not queried:
            message = f"the event is the match's, and its target cannot have the local `{kind}`"
            yield Diagnostic(span, message, "reach it through a query")
        else:
            yield from _state_problems(span, kind, tense, side)
        seen.add((kind, tense))


def _state_problems(span: Span, kind: Type, tense: Tense, side: Side) -> Iterator[Diagnostic]:
    traits = class_traits(kind)
    if traits.secret and side != "referee":
        yield Diagnostic(span, f"{SIDES[side]} cannot use `{kind}`, which is secret", DISCLOSE)
    elif is_local(kind) and side == "referee" and not traits.secret:
        message = f"a referee cannot use `{kind}`, which belongs to a player's machine"
        yield Diagnostic(span, message, "keep it in a secret, and `tell` the player")
    elif is_local(kind) and side == "match":
        message = f"match code cannot use `{kind}`, which differs from machine to machine"
        yield Diagnostic(span, message, "send what the match needs in the input or a command")
    elif not is_local(kind) and side in ("local", "sample", "pure"):
        message = f"{SIDES[side]} cannot use the match's `{kind}`"
        yield Diagnostic(span, message, "read it in a view, and keep it in a local singleton")
    elif tense == "previous" and side != "match":
        fix = "take the component itself"
        yield Diagnostic(span, f"only match code can read the previous `{kind}`", fix)
    elif tense == "verified" and (side != "view" or is_local(kind)):
        message = f"`{kind}` cannot be verified here: that is for views of the match"
        fix = "take the component itself"
        yield Diagnostic(span, message, fix)


def _trigger_problems(plan: Plan) -> Iterator[Diagnostic]:
    routine, trigger = plan.routine, plan.trigger
    if routine.trigger is None or trigger is None:
        return
    span = routine.trigger.span
    watches, forgets = trigger.hook in ("Shown", "Hidden"), trigger.hook == "Forgotten"
    if role_of(trigger) != "event":
        yield Diagnostic(span, f"`{trigger}` is not an event", "declare it as one")
    elif class_traits(trigger).secret and plan.side != "referee":
        message = f"`{trigger}` is secret, so only a referee can handle it"
        yield Diagnostic(span, message, "make the handler a referee")
    elif plan.side == "referee" and trigger.hook == "Destroyed":
        message = "a referee runs after the tick, when a destroyed entity has gone"
        yield Diagnostic(span, message, "send an event with what it needs from a match handler")
    elif (is_local(trigger) or watches or forgets) and not routine.local:
        yield Diagnostic(span, f"only a local handler hears `{trigger}`", "make the handler local")
    elif forgets and not _takes_local_fields(plan):
        message = "a handler of `Forgotten` takes one component or singleton that has local fields"
        yield Diagnostic(span, message, "beside that, it may take only local singletons")
    elif watches and not plan.has_entity:
        fix = "take the component that it is for"
        yield Diagnostic(span, f"a handler of `{trigger}` needs a component or a filter", fix)
    elif is_verified(plan) and plan.side != "heard":
        fix = "remove `verified`"
        yield Diagnostic(span, "only a local handler of a match event can be verified", fix)
    elif class_traits(trigger).built_in and plan.has_entity and not _has_target(trigger):
        message = f"`{trigger}` is sent to the world, so its handler runs for no entity"
        yield Diagnostic(span, message, "take a query")
    elif plan.side == "heard" and routine.function.node.asynchronous:
        fix = "make it a plain function"
        yield Diagnostic(span, "a local handler of a match event cannot be `async`", fix)


def _takes_local_fields(plan: Plan) -> bool:
    shared = [
        p.kind for p in plan.taking("component", "singleton", "query") if not is_local(p.kind)
    ]
    fields = shared[0].fields if len(shared) == 1 and isinstance(shared[0], types.Class) else []
    is_filtered = plan.routine.having or plan.routine.without
    return not is_filtered and any(field.options.get("local") for field in fields)


def _has_target(built_in: Type) -> bool:
    if watch := watch_of(built_in):
        return watch.owner.traits.role in ON_ENTITIES
    return built_in.hook in ("Spawned", "Destroyed", "Shown", "Hidden", "Forgotten")


def _duplicates(parameters: list[Parameter]) -> Iterator[Diagnostic]:
    seen: set[tuple[Type, Tense]] = set()
    for each in parameters:
        if each.given not in ("component", "query") and (each.kind, each.tense) in seen:
            yield Diagnostic(each.span, f"`{each.kind}` is taken twice", "take it once")
        seen.add((each.kind, each.tense))


def parameter_problems(
    program: Program, parameter: Parameter, side: Side, plan: Plan | None = None
) -> Iterator[Diagnostic]:
    """List what is wrong with code of this side taking a parameter."""
    span, kind = parameter.span, parameter.kind
    allowed: dict[Given, tuple[Side, ...]] = {
        "input": ("match",),
        "devices": ("match", "view", "sample"),
        "world": ("match", "view", "local", "referee"),
        "singleton": ("match", "view", "heard", "local", "sample", "referee"),
    }
    if side not in allowed.get(parameter.given, ("match", "view", "heard", "local", "referee")):
        fix = "read `Devices` instead" if side == "view" else "take it in a system or a handler"
        yield Diagnostic(span, f"{SIDES[side]} cannot take `{kind}`", fix)
    elif parameter.mutable and (found := _mutable_problem(parameter, side)):
        yield Diagnostic(span, f"`{kind}` cannot be `mut`: {found}", "remove `mut`")
    elif parameter.given == "singleton":
        yield from _state_problems(span, kind, parameter.tense, side)
    elif parameter.given == "query":
        yield from _query_problems(program, parameter, side)
    elif plan and (found := _context_problem(parameter, plan)):
        yield Diagnostic(span, *found.split("\n"))  # type: ignore[arg-type]


def _mutable_problem(parameter: Parameter, side: Side) -> str:
    kind = parameter.kind
    if parameter.given not in ("component", "singleton", "world") or class_traits(kind).read_only:
        return "it is read-only"
    if side == "sample" or parameter.tense == "previous":
        return "it is read-only here"
    if side == "referee" and not is_local(kind):
        return "a referee only reads the match"
    if side != "match" and parameter.given != "world" and not is_local(kind):
        assert isinstance(kind, types.Class)
        if not any(field.options.get("local") for field in kind.fields):
            return "it is the match's, and has no local fields"
    return ""


def _context_problem(parameter: Parameter, plan: Plan) -> str:
    kind = parameter.kind
    if parameter.given == "event" and kind is not plan.trigger:
        return f"{plan.describe()} does not handle `{kind}`\nremove the parameter"
    if parameter.given == "sender" and not (plan.trigger and class_traits(plan.trigger).command):
        return "only a command's handler is given a `PlayerID`\ntake `Owner`, and read its `player`"
    if parameter.given == "entity" and not plan.has_entity:
        return f"{plan.describe()} runs for no entity\ngive it a component or a filter"
    if parameter.given == "entity" and is_local(kind) != plan.entity_is_local:
        wanted = "LocalEntity" if plan.entity_is_local else "Entity"
        return (
            f"`{kind}` is for the {side_name(kind)} world, and this entity is not\nuse `{wanted}`"
        )
    return ""


def query_terms(program: Program, query: Parameter) -> tuple[list[Named], list[Named]]:
    """Return what a query's rows have, and what they lack."""
    rows = [(query.span, kind, tense) for kind, tense in query.rows]
    return rows + _mentions(program, query.binding.having), _mentions(
        program, query.binding.without
    )


def _query_problems(program: Program, query: Parameter, side: Side) -> Iterator[Diagnostic]:
    having, without = query_terms(program, query)
    yield from _selection_problems(having + without, side, queried=True)
    verified = {tense == "verified" for _, _, tense in having + without}
    if len(verified) > 1 and query.kind.hook != "JoinedQuery":
        message = "a query's components and filters are all verified, or none is"
        yield Diagnostic(query.span, message, "use two queries")
    if not verified or len(query.rows) > MOST_QUERIED:
        fix = "name at least one, and split a longer query in two"
        yield Diagnostic(query.span, f"a query has from 1 to {MOST_QUERIED} components", fix)
