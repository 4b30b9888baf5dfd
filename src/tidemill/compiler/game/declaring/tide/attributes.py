"""Attributes and modifiers: where each may go, and what a field's say."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tidemill.compiler.frontend.tide import items, postponed
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.declaring.tide.context import Game
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean


class Rule(NamedTuple):
    places: tuple[str, ...]
    fewest: int = 0
    most: int = 0
    group: str = ""  # One thing takes at most one attribute of a group.


_ORDERED = ("system", "view", "handler", "command")
_BLENDED = ("component field", "singleton field", "scene field", "struct field")
_BOUNDED = ("input field", "struct field", "command field")
_SAMPLED = ("asset", *_BLENDED)
RULES = {
    "Before": Rule(_ORDERED, 1, 64),
    "After": Rule(_ORDERED, 1, 64),
    "Stage": Rule(_ORDERED, 1, 2, "stage"),
    "RunInEditor": Rule(("view",), group="editor"),
    "EditorOnly": Rule(("view",), group="editor"),
    "Snap": Rule(_BLENDED, group="smooth"),
    "Position": Rule(_BLENDED, group="smooth"),
    "Rotation": Rule(_BLENDED, group="smooth"),
    "Clamp": Rule(_BOUNDED, 2, 2, "clamp"),
    "Min": Rule(_BOUNDED, 1, 1, "minimum"),
    "Max": Rule(_BOUNDED, 1, 1, "maximum"),
    "Absolute": Rule(("input field", "struct field"), group="predict"),
    "DontPredict": Rule(("input field",), group="predict"),
    "SceneRequired": Rule(("component field", "scene field"), group="required"),
    "Bus": Rule(("enum",), group="bus"),
    "Sparse": Rule(("component",), group="sparse"),
    "Json": Rule((*_BLENDED, "event field"), 1, 1, "json"),
    "Was": Rule((*_BLENDED, "event field", "command field"), 1, 1, "was"),
    "Channel": Rule(("command",), 1, 1, "channel"),
    "Unordered": Rule(("command",), group="channel"),
    "Filter": Rule(_SAMPLED, 1, 1, "filter"),
    "Wrap": Rule(_SAMPLED, 1, 1, "wrap"),
}
_MODIFIERS = {
    "local": ("component", "singleton", "scene", "event", "handler", "worker", *_BLENDED[:3]),
    "secret": ("singleton", "command"),
    "private": ("singleton",),
    "referee": ("system", "handler"),
    "async": ("function", "handler"),
    "mut": ("method",),
    "virtual": ("system", "view", "handler", "function", "method", "frag", "vert"),
    "override": (),
}
_OVERRIDING = "override a function, a routine or `Type.Method`, at the top level"


def _listed(places: Sequence[str]) -> str:
    *most, last = (f"{place}s" for place in places)
    return f"{', '.join(most)} and {last}" if most else last


def check_modifiers(game: Game, item: items.Item, place: str) -> None:
    for modifier in sorted(item.modifiers):
        if place not in (places := _MODIFIERS[modifier]):
            fix = f"remove it; it goes on {_listed(places)}" if places else _OVERRIDING
            game.refuse(item.name.span, f"`{item.name.text}` cannot be `{modifier}`", fix)
    if len(sides := sorted(item.modifiers & {"local", "secret", "private", "referee"})) > 1:
        message = f"`{item.name.text}` cannot be both `{sides[0]}` and `{sides[1]}`"
        game.refuse(item.name.span, message, "keep one")


def allowed(game: Game, written: Sequence[items.Attribute], place: str) -> list[items.Attribute]:
    """Report the attributes that are unknown, misplaced or in conflict, and return the rest."""
    kept: list[items.Attribute] = []
    for attribute in written:
        with game.reporting():
            _check(attribute, place, kept)
            kept.append(attribute)
    return kept


def _check(attribute: items.Attribute, place: str, earlier: list[items.Attribute]) -> None:
    name, span = attribute.name.text, attribute.name.span
    if name in postponed.ATTRIBUTES:
        raise postponed.refusal(span, name, postponed.ATTRIBUTES)
    if name not in RULES:
        fix = did_you_mean(name, RULES, "remove it")
        raise Refusal(span, f"there is no attribute `{name}`", fix)
    rule = RULES[name]
    if place not in rule.places:
        raise Refusal(span, f"`[{name}]` cannot go here", f"it goes on {_listed(rule.places)}")
    if not rule.fewest <= len(attribute.arguments) <= rule.most:
        counts = f"{rule.fewest} to {rule.most}" if rule.fewest < rule.most else rule.most or "no"
        fix = "add or remove some" if rule.most else f"write `[{name}]`"
        raise Refusal(span, f"`[{name}]` takes {counts} arguments", fix)
    for other in earlier:
        if rule.group and RULES[other.name.text].group == rule.group:
            raise Refusal(span, f"`[{name}]` cannot go with `[{other.name.text}]`", "keep one")


def expressions(attribute: items.Attribute) -> list[tree.Expr]:
    """Return the arguments of an attribute that takes only values."""
    return [each for each in attribute.arguments if not isinstance(each, items.Signature)]


def constant_of(game: Game, home: Home, option: str, node: tree.Expr) -> Any:
    """Work out an attribute's argument. `[Filter]` and `[Wrap]` take the enum of their name."""
    if option == "was":
        return (game.constant(node, home, "string"),)
    return game.constant(node, home, {"filter": "Filter", "wrap": "Wrap", "json": "string"}[option])


def field_options(game: Game, home: Home, item: items.Value, place: str) -> dict[str, Any]:
    """Return a field's options. Those that are constants are filled in later."""
    check_modifiers(game, item, place)
    spans: dict[str, Any] = {}
    options: dict[str, Any] = {"spans": spans}
    if "local" in item.modifiers:
        options |= {"local": True, "transient": True}

    def bound(name: str, node: tree.Expr) -> None:
        spans[name] = node.span
        if name in ("minimum", "maximum"):
            options[name] = node
            game.later(lambda: game.constant(node, home))
        else:
            game.later(lambda: options.update({name: constant_of(game, home, name, node)}))

    for attribute in allowed(game, item.attributes, place):
        name, group = attribute.name.text, RULES[attribute.name.text].group
        spans[group] = attribute.name.span
        if group in ("smooth", "predict", "required"):
            options[group] = "never" if name == "DontPredict" else name.lower()
        names = ("minimum", "maximum") if name == "Clamp" else (group,)
        for key, argument in zip(names, expressions(attribute)):
            bound(key, argument)
    return options
