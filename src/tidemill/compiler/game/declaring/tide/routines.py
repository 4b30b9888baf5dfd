"""Systems, views, handlers and commands, in the words of `compiler.game.model.declarations`."""

from dataclasses import replace
from typing import Any

from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.declaring.tide import attributes, changes, functions, records
from tidemill.compiler.game.declaring.tide.context import Game, Round
from tidemill.compiler.game.model import declarations as world
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, EnumDecl, FunctionDecl, Symbol, functions_of
from tidemill.engine.core.primitives.marks import Traits

KEYWORDS = ("system", "view", "handler", "command")


def declare_routine(game: Game, home: Home, item: items.Routine, ordered_in: Home) -> Symbol:
    """Declare something that the engine runs, and return what its name stands for.

    Its attributes are read in `ordered_in`, which for an override is the original's home.
    """
    is_replaced = item in game.replacements
    leading: list[tree.Parameter] = []
    trailing: list[tree.Parameter] = []
    event = None
    if item.keyword == "command" and not _is_older_command(game, item):
        event, item = _split_command(game, home, item)
        leading.append(functions.hidden(item.name.span, tide.PAYLOAD, event))
    elif item.keyword in ("handler", "command"):
        if item.keyword == "handler" and len(item.trigger) != 1:
            fix = "write `event(Name e) Handler(...)`, with its other parameters in the second list"
            raise Refusal(item.name.span, "a handler has one event", fix)
        named = [param for param in item.trigger if param.name]
        item = replace(item, parameters=[*named, *item.parameters])
    kind: Any = "handler" if item.keyword == "command" else item.keyword
    traits = Traits(run_as=kind, signature=_signature(item.parameters))
    decl = functions.declare(game, home, item, traits, None, leading, trailing)
    kind = "referee" if item.modifiers & {"referee", "secret"} else kind
    routine = world.Routine(kind, decl, local="local" in item.modifiers)
    if event:
        routine.trigger = world.Mention(item.name.span, event)
        event.traits.handler = decl

    def describe() -> None:
        if item.trigger:
            routine.trigger = _trigger(home, item.trigger[0])
        if (local := _select(game, home, item, routine)) is not None:
            trailing.append(functions.entity_parameter(game, item.name.span, local))
        if is_replaced:
            game.declarations.others.append(decl)
        else:
            game.declarations.routines.append(routine)

    if item.keyword == "handler":
        game.later(lambda: changes.resolve(game, home, item.trigger[0]), Round.TRIGGERS)
    game.later(describe, Round.HEADS)
    game.later(lambda: _order(game, ordered_in, item, routine))
    return event or decl


def _is_older_command(game: Game, item: items.Routine) -> bool:
    """Tell `command(Load load, PlayerID sender) DoLoad(...)`, whose values are declared apart."""
    names = [param.name.text if param.name else "" for param in item.trigger]
    if len(names) == 1 and (kind := item.trigger[0].annotation):
        return kind.span.text.rpartition(".")[2] in game.commands
    return len(names) == 2 and names[1] == "sender"


def _split_command(game: Game, home: Home, item: items.Routine) -> tuple[ClassDecl, items.Routine]:
    """Make a command's values an event, and its code a handler that starts by naming them."""
    fields: list[items.Value | items.Routine] = []
    unpacking: list[tree.Stmt] = []
    for value in item.trigger:
        if value.name is None or value.annotation is None or value.modifiers:
            fix = "write its type and its name; what the match supplies goes in the second list"
            game.refuse(value.span, "this is not a value that a caller can pass", fix)
            continue
        name, kind = value.name, value.annotation
        fields.append(
            items.Value("field", name, frozenset(), value.attributes, kind, value.default)
        )
        field = tree.Attribute(name.span, tree.Name(name.span, tide.PAYLOAD), name.text)
        unpacking.append(tide.Declare(name.span, name, kind, field))
    record = items.Record("command", item.name, item.modifiers & {"secret"}, [], fields)
    event = records.declare_record(game, home, record)
    item.body[:0] = unpacking  # In place, as an edit replaces the rest of this list.
    return event, replace(item, trigger=[])


def _tense(param: items.Param) -> world.Tense:
    tenses: tuple[world.Tense, ...] = ("verified", "previous")
    return next((tense for tense in tenses if tense in param.modifiers), "now")


def _mention(home: Home, param: items.Param, what: str) -> world.Mention:
    found = home.resolve(param.annotation) if param.annotation else None
    if not isinstance(found, ClassDecl):
        fix = f"name {what} that the game declares"
        raise Refusal(param.span, f"`{(param.annotation or param).span.text}` is not {what}", fix)
    return world.Mention(param.span, found, _tense(param))


def _trigger(home: Home, param: items.Param) -> world.Mention:
    if param.modifiers - {"verified"}:
        raise Refusal(param.span, "a handler's event is read-only", "write only its type and name")
    if isinstance(param.annotation, tide.Broken):
        raise AlreadyReported
    return _mention(home, param, "an event")


def _filters(home: Home, params: list[items.Param], word: str) -> list[world.Mention]:
    chosen = (param for param in params if word in param.modifiers and not _is_ownership(param))
    return [_mention(home, param, "a component") for param in chosen]


def _is_ownership(param: items.Param) -> bool:
    kind = param.annotation
    return functions.is_filter(param) and isinstance(kind, tree.Name) and kind.text == "ownership"


def _select(game: Game, home: Home, item: items.Routine, routine: world.Routine) -> bool | None:
    """Fill in what a routine runs for. Say whether that is a local entity, if it is any."""
    routine.having = _filters(home, item.parameters, "with")
    routine.without = _filters(home, item.parameters, "without")
    selectors = [mention.decl for mention in (*routine.having, *routine.without)]
    bindings = {tide.LAST_INPUT: world.Binding(("previous",))}
    for param in item.parameters:
        decl = functions.class_of(home, param)
        if _is_ownership(param):
            routine.ownership = "with" in param.modifiers
        elif param.name and param.annotation is None:
            tenses = [_tense(inner) for inner in functions.bindings_of(param)]
            filters = (_filters(home, param.query, word) for word in ("with", "without"))
            bindings[param.name.text] = world.Binding(tenses, *filters)
        elif param.name and decl:
            if decl.traits.handle:
                message = f"a {item.keyword} cannot take the `{decl.name}` `{param.name.text}`"
                raise Refusal(param.span, message, "remove it, and write `this` for the entity")
            bindings[param.name.text] = world.Binding((_tense(param),))
            selectors += [decl] * (decl.traits.role in ("component", "scene"))
    routine.bindings = bindings
    if not selectors:
        return None if routine.ownership is None else False
    return bool(selectors[0].traits.local)


def _signature(params: list[items.Param]) -> list[tuple[bool, bool, str]]:
    """Return what tells apart the routines that share a name."""
    kinds = [(p, p.annotation.span.text if p.annotation else "query") for p in params]
    return [("with" in p.modifiers, "without" in p.modifiers, k.split(".")[-1]) for p, k in kinds]


def _order(game: Game, home: Home, item: items.Routine, routine: world.Routine) -> None:
    constraints: dict[str, list[world.Constraint]] = {"Before": [], "After": []}
    routine.before, routine.after = constraints.values()
    for attribute in attributes.allowed(game, item.attributes, item.keyword):
        name = attribute.name.text
        with game.reporting():
            if name in constraints:
                constraints[name] += [_constraint(home, each) for each in attribute.arguments]
            elif name == "Stage":
                routine.stage = _stage(game, home, attribute)
            elif name == "Channel":  # Commands run in one order, which suits every channel.
                _member(home, attribute, "Channels.Chat")
            elif name in ("RunInEditor", "EditorOnly"):
                routine.editor = "also" if name == "RunInEditor" else "only"


def _phase(home: Home, node: tree.Expr) -> world.Phase | None:
    owner = home.resolve(node.owner) if isinstance(node, tree.Attribute) else None
    if not isinstance(owner, EnumDecl) or not isinstance(node, tree.Attribute):
        return None
    if node.name not in owner.numbers:
        fix = did_you_mean(node.name, owner.numbers, "add it to the enum")
        raise Refusal(node.span, f"`{owner.name}` has no member `{node.name}`", fix)
    return world.Phase(owner, node.name)


def _member(home: Home, attribute: items.Attribute, example: str) -> world.Phase:
    """Return the member of an enum that is an attribute's first argument."""
    member = attribute.arguments[0]
    if isinstance(member, items.Signature) or (phase := _phase(home, member)) is None:
        fix = f"write it like `[{attribute.name.text}({example})]`"
        raise Refusal(member.span, f"`{member.span.text}` is not a member of an enum", fix)
    return phase


def _stage(game: Game, home: Home, attribute: items.Attribute) -> world.Stage:
    phase = _member(home, attribute, "Phases.Move")
    member, *offset = attributes.expressions(attribute)
    return world.Stage(member.span, phase, game.constant(offset[0], home, "int") if offset else 0)


def _constraint(home: Home, argument: tree.Expr | items.Signature) -> world.Constraint:
    name = argument.name if isinstance(argument, items.Signature) else argument
    if phase := _phase(home, name):
        return world.Constraint(argument.span, phase)
    found = home.resolve(name)
    if isinstance(found, ClassDecl):
        found = found.traits.handler
    choices = [each for each in functions_of(found) if each.traits.run_as]
    if isinstance(argument, items.Signature):
        wanted = _signature(argument.parameters)
        choices = [each for each in choices if each.traits.signature == wanted]
    return world.Constraint(argument.span, _only(choices, argument.span))


def _only(choices: list[FunctionDecl], span: Span) -> FunctionDecl:
    if not choices:
        message = f"`{span.text}` is not a system, a view, a handler or an enum's member"
        fix = "check its spelling and its namespace"
        raise Refusal(span, message, fix)
    if len(choices) > 1:
        fix = f"add its parameters' types, as in `{span.text}(Body, with Owner)`"
        raise Refusal(span, f"several declarations are called `{span.text}`", fix)
    return choices[0]
