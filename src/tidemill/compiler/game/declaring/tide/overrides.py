"""`virtual` and `override`: which declaration replaces which.

A pair is found by name before anything is declared, so that the replacement can take the other's
place. Their types are compared later, once names can be resolved.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.declaring.tide.context import Game, Placed
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.symbols import TypeVariable


class _Candidate(NamedTuple):
    name: str  # In full.
    item: items.Routine
    placed: Placed  # It, or the type that it is a method of.


def is_override(item: items.Item) -> bool:
    return isinstance(item, items.Routine) and "override" in item.modifiers


def pair(game: Game, declared: Sequence[Placed]) -> None:
    """Fill in `game.replacements`, and report each override that has nothing to replace."""
    overrides = [each for each in declared if is_override(each.item)]
    candidates = list(_candidates(declared)) if overrides else []
    for override in overrides:
        with game.reporting():
            _replace(game, override, _target(override, candidates))


def _candidates(declared: Sequence[Placed]) -> Iterator[_Candidate]:
    for placed in declared:
        item, name = placed.item, placed.home.space.qualify(placed.item.name.text)
        if isinstance(item, items.Routine) and not is_override(item):
            yield _Candidate(name, item, placed)
        for member in item.members if isinstance(item, items.Record) else ():
            if isinstance(member, items.Routine):
                yield _Candidate(f"{name}.{member.name.text}", member, placed)


def _target(override: Placed, candidates: Sequence[_Candidate]) -> _Candidate:
    item = override.item
    assert isinstance(item, items.Routine)
    name, span = item.name.text, item.name.span
    virtual = [each for each in candidates if "virtual" in each.item.modifiers]
    named = [each for each in candidates if f".{each.name}".endswith(f".{name}")]
    found = [each for each in named if each in virtual]
    if not found:
        fix = did_you_mean(name, [each.name for each in virtual], "remove `override`")
        fix = f"mark `{named[0].name}` as `virtual`" if named else fix
        raise Refusal(span, f"there is no virtual `{name}` to override", fix)
    if not (found := [each for each in found if each.placed.package != override.package]):
        raise Refusal(span, f"only another package can override `{name}`", "change the original")
    if len(found) > 1:
        found = [each for each in found if _spelling(each.item) == _spelling(item)]
    if len(found) != 1:
        fix = "write its name in full, and its parameters' types as the virtual one does"
        raise Refusal(span, f"it is not clear which `{name}` this would override", fix)
    return found[0]


def _spelling(item: items.Routine) -> list[str]:
    written = (each.annotation for each in (*item.trigger, *item.parameters))
    return ["".join(each.span.text.split(".")[-1].split()) if each else "" for each in written]


def _replace(game: Game, override: Placed, target: _Candidate) -> None:
    item, original = override.item, target.item
    assert isinstance(item, items.Routine)
    span = item.name.span
    if original in game.replacements:
        raise Refusal(span, f"`{target.name}` already has an override", "keep one")
    if item.keyword != ("function" if original.keyword == "method" else original.keyword):
        message = f"`{target.name}` is a {original.keyword}, so its override is one too"
        fix = "declare it with the same keyword, or rename it"
        raise Refusal(span, message, fix)
    for attribute in item.attributes:
        fix = f"remove it; it has those of `{target.name}`"
        raise Refusal(attribute.name.span, "an override takes no attributes", fix)
    standing_in = replace(
        item,
        keyword=original.keyword,
        name=tree.Name(span, original.name.text.rpartition(".")[2]),
        modifiers=item.modifiers - {"override"},
        attributes=original.attributes,
    )
    game.replacements[original] = override.home, standing_in
    game.later(partial(_compare, game, override.home, standing_in, target))


def _compare(game: Game, home: Home, item: items.Routine, target: _Candidate) -> None:
    owner = target.placed.item
    shared = owner.variables if isinstance(owner, items.Record) else []
    if _form(game, home, item, shared) != _form(game, target.placed.home, target.item, shared):
        message = f"this override's parameters, filters or result differ from `{target.name}`'s"
        raise Refusal(item.name.span, message, "change only names, `mut` and defaults")


def _form(game: Game, home: Home, item: items.Routine, shared: list[tree.Name]) -> object:
    """Return what an override must keep. Type parameters are told apart by their positions."""
    names = [name.text for name in (*shared, *item.variables)]
    variables = {name: TypeVariable(f"T{index}") for index, name in enumerate(names)}
    setting = Setting(game.program, home.within(variables))

    def named(node: tree.Expr | None) -> str:
        try:
            return sorts.written(setting, node).symbol if node else ""
        except Refusal:  # `ownership`, `Action` and `Changed` are no types.
            return node.span.text if node else ""

    def listed(params: list[items.Param]) -> object:
        return [(p.modifiers - {"mut"}, named(p.annotation), listed(p.query)) for p in params]

    modifiers = item.modifiers - {"virtual", "mut"}
    return modifiers, len(names), named(item.result), listed(item.trigger), listed(item.parameters)
