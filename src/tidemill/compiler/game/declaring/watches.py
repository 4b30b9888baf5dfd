"""The field that a change event watches, in either language."""

from collections.abc import Iterable, Sequence
from typing import cast

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.model.roles import (
    ON_ENTITIES,
    Path,
    Watch,
    fields_along,
    is_local,
    role_of,
    type_at,
)
from tidemill.compiler.ir import types
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl


def find_watch(owner: types.Type, names: Sequence[tuple[str, Span]], span: Span) -> Watch:
    """Follow names through a class's fields, or refuse them. `span` names the class."""
    if role_of(owner) not in (*ON_ENTITIES, "singleton") or is_local(owner):
        message = f"`{owner.name}` is not a component or a singleton of the match"
        raise Refusal(span, message, "keep the last value, and compare it yourself")
    assert isinstance(owner, types.Class)
    path: Path = ()
    shown = owner.name
    for name, where in names:
        holder = type_at(owner, path)
        fields = holder.fields if isinstance(holder, types.Class) and holder.parts else []
        known = [] if holder.traits.text else [each.name for each in fields]
        spellings = [name, *owner.decl.home.language.spellings(name)]
        if (found := next(filter(known.__contains__, spellings), None)) is None:
            fix = did_you_mean(name, known, "name one of its fields")
            raise Refusal(where, f"`{shown}` has no field `{name}`", fix)
        path, shown = (*path, known.index(found)), f"{shown}.{name}"
    if not _is_comparable(type_at(owner, path)):
        fix = "watch a number that counts its changes"
        raise Refusal(span, f"`{shown}` is or holds text, an array or a collection", fix)
    if any(each.options.get("local") for each in fields_along(owner, path)):
        fix = "watch a field that is not local"
        raise Refusal(span, f"`{shown}` is local, so the match cannot watch it", fix)
    return Watch(owner.decl, path)


def _is_comparable(kind: types.Type) -> bool:
    is_plain = not types.holds_cells(kind) and not isinstance(kind, types.Fixed)
    return is_plain and all(map(_is_comparable, kind.parts))


def attach_watches(program: Program, events: Iterable[types.Class]) -> None:
    """Find the field of each of these classes that Python's `@changed` declared."""
    for event in events:
        if event.fields and (named := event.fields[0].options.get("watched")):
            try:
                _attach(program, event, *named)
            except Refusal as refusal:
                program.diagnostics.append(refusal.diagnostic)


def _attach(program: Program, event: types.Class, live: type, dotted: str) -> None:
    span, options = event.decl.span, cast(dict[str, object], event.fields[0].options)
    decl = program.python.symbol_of(live, span)
    if not isinstance(decl, ClassDecl):
        fix = "watch a field of a class that is one"
        raise Refusal(span, f"`{live.__name__}` is not a component or a singleton", fix)
    owner = program.class_type(decl)
    options["watch"] = Watch(decl, ())  # So that a mistake gives only one error.
    watch = find_watch(owner, [(name, span) for name in dotted.split(".")], span)
    kind = type_at(owner, watch.path)
    if any(field.type is not kind for field in event.fields):
        message = f"`{owner}.{dotted}` is a `{kind}`, so `old` and `value` must be too"
        raise Refusal(span, message, f"write `old: {kind}` and `value: {kind}`")
    options["watch"] = watch
