"""`Changed<T.field>`: one event for each field that some handler watches."""

from dataclasses import replace

from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.declaring.tide.context import Game
from tidemill.compiler.game.declaring.tide.records import RecordBody
from tidemill.compiler.game.model.roles import ON_ENTITIES, Path, Watch, fields_along, type_at
from tidemill.compiler.ir import types
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, FieldDecl, Storage
from tidemill.engine.core.primitives.marks import Traits

_FORM = "write it like `Changed<Health.points>`"


def resolve(game: Game, home: Home, trigger: items.Param) -> None:
    """If a handler's trigger is a `Changed`, make it name the event."""
    match trigger.annotation:
        case tide.Applied(span, tree.Name(text="Changed"), arguments):
            if home.declared("Changed", span) is not None:
                return
            trigger.annotation = tide.Broken(span)  # Until it is known to be sound.
            if len(arguments) != 1:
                raise Refusal(span, "`Changed` watches one field", _FORM)
            watch = _watch(game, home, arguments[0])
            if watch not in game.watched:
                game.watched[watch] = _declare(game, home, watch, span)
                game.declarations.classes.append(game.watched[watch])
            trigger.annotation = tree.Known(span, game.watched[watch])


def _watch(game: Game, home: Home, node: tree.Expr) -> Watch:
    names: list[tree.Attribute] = []
    while not isinstance(owner := home.resolve(node), ClassDecl):
        if not isinstance(node, tree.Attribute):
            break
        names, node = [node, *names], node.owner
    if not names or not isinstance(owner, ClassDecl):
        raise Refusal(node.span, "`Changed` watches a field of a component or a singleton", _FORM)
    if owner.traits.role not in (*ON_ENTITIES, "singleton") or owner.traits.local:
        message = f"`{owner.name}` is not a component or a singleton of the match"
        raise Refusal(node.span, message, "keep the last value, and compare it yourself")
    kind = sorts.written(Setting(game.program, home), node)
    path: Path = ()
    for name in names:
        path += (_index_of(type_at(kind, path), name),)
    _check_comparable(kind, path, names[-1].span)
    return Watch(owner, path)


def _index_of(holder: types.Type, name: tree.Attribute) -> int:
    is_struct = isinstance(holder, types.Class) and holder.parts and not sorts.is_text(holder)
    fields = holder.fields if isinstance(holder, types.Class) and is_struct else []
    known = [each.name for each in fields]
    spellings = [name.name] if sorts.is_game_type(holder) else Home.language.spellings(name.name)
    for spelling in spellings:
        if spelling in known:
            return known.index(spelling)
    message = f"`{name.owner.span.text}` has no field `{name.name}`"
    raise Refusal(name.span, message, did_you_mean(name.name, known))


def _check_comparable(kind: types.Type, path: Path, span: Span) -> None:
    watched = type_at(kind, path)
    arrays = (each for each in sorts.types_within(watched) if isinstance(each, types.Fixed))
    if types.holds_cells(watched) or any(arrays):
        fix = "watch a number that counts its changes"
        raise Refusal(span, f"`{span.text}` is or holds text, an array or a collection", fix)
    if any(each.options.get("local") for each in fields_along(kind, path)):
        raise Refusal(span, f"`{span.text}` is local, so the match cannot watch it")


def _declare(game: Game, home: Home, watch: Watch, span: Span) -> ClassDecl:
    names = [each.name for each in fields_along(game.program.class_type(watch.owner), watch.path)]
    name, symbol = (
        f"Changed<{'.'.join([owner, *names])}>" for owner in (watch.owner.name, watch.owner.symbol)
    )
    body, kind = RecordBody(), tide.FieldType(span, tree.Known(span, watch.owner), watch.path)
    old = FieldDecl("old", span, kind, tide.Initial(span, None), {"watch": watch})
    body.declared += [old, replace(old, name="value")]
    traits = Traits(role="event", built_in=True, dataclass=True, own_names=True, zeroed=True)
    return ClassDecl(name, symbol, lambda: span, home, Storage.VALUE, body, traits)
