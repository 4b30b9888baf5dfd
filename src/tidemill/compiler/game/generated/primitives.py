"""The meanings of `engine.world.api.primitives`."""

from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.values.references import info_type
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import (
    ON_ENTITIES,
    class_traits,
    holds_only_text,
    is_local,
    queried,
    role_of,
    subject_of,
)
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import BOOL, INT, NONE, Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.symbols import PYTHON


def _require(site: Site, kind: Type, role: str) -> None:
    if isinstance(kind, types.Union) and NONE not in kind.members:
        for member in kind.members:
            _require(site, subject_of(member), role)
        message = f"this needs one class of {role}, but it may be `{kind}`"
        raise Refusal(site.span, message, "choose with `if` or `match`, and make a call for each")
    actual = role_of(kind)
    if actual != role and not (role == "component" and actual in ON_ENTITIES):
        article = "an" if role == "event" else "a"
        fix = (
            f"it is declared with `{actual}`"
            if actual
            else f"declare its class as {article} {role}"
        )
        raise Refusal(site.span, f"`{kind}` is not {article} {role}", fix)


@implements("number_of")
def _number_of(site: Site) -> ir.Expr:
    kind = subject_of(site.value(0).type)
    _require(site, kind, site.constant(1))
    return ir.integer(registry_of(site.body.program).number(kind))


@implements("bundle_of")
def _bundle_of(site: Site) -> ir.Expr:
    given, action = site.value(0).type.parts, site.constant(1)
    kinds = tuple(map(subject_of, given))
    for index, kind in enumerate(kinds):
        may_be_scene = action == "create" and role_of(kind) == "scene"
        is_scene = (action == "load" or may_be_scene) and index == 0
        _require(site, kind, "scene" if is_scene else "component")
        if role_of(kind) == "scene" and not is_scene:
            fix = "load it with `Scene.load`, and end it with `Scene.unload`"
            raise Refusal(site.span, f"`{kind}` is a scene, so `{action}` cannot take it", fix)
        if isinstance(given[index], types.Static) != (action == "remove"):
            wanted, form = ("classes", "") if action == "remove" else ("values", "()")
            raise Refusal(site.span, f"`{action}` takes {wanted}", f"write `{kind}{form}`")
        if kind in kinds[:index]:
            raise Refusal(site.span, f"`{kind}` is named twice", "an entity has one of each")
        if action == "local Spawn" and class_traits(kind).hierarchy and not is_local(kind):
            raise Refusal(
                site.span, f"a local entity cannot have a `{kind}`", "use `LocalTransform`"
            )
        if action != "local Spawn" and is_local(kind) != is_local(kinds[0]):
            message = f"`{kinds[0]}` and `{kind}` belong to different worlds"
            raise Refusal(site.span, message, "use `field(local=True)` in the match's component")
    if action == "load" and not kinds:
        raise Refusal(site.span, "`Scene.load` needs a scene", "pass one, as in `Level()`")
    return ir.integer(registry_of(site.body.program).bundle(kinds))


@implements("handle_of")
def _handle_of(site: Site) -> ir.Expr:
    entity, subject = site.value(0), subject_of(site.value(1).type)
    if not class_traits(entity.type).handle:
        is_optional = NONE in types.members_of(entity.type)
        fix = "test that it is not `None` first" if is_optional else "pass an entity's handle"
        raise Refusal(site.span, f"this needs an `Entity`, not `{entity.type}`", fix)
    if is_local(entity.type) != is_local(subject):
        message = f"`{subject}` and this `{entity.type}` belong to different worlds"
        raise Refusal(site.span, message, "use an entity of the same world")
    return ir.field_of(entity, 0)


@implements("is_local")
def _is_local(site: Site) -> ir.Expr:
    return ir.Const(BOOL, is_local(site.value(0).type))


@implements("copied")
def _copied(site: Site) -> ir.Expr:
    body, steps = site.body, list[ir.Stmt]()
    given = body.let(site.value(0), steps)
    is_several = isinstance(given.type, types.Tuple)
    values = (
        [ir.field_of(given, i) for i in range(len(given.type.parts))] if is_several else [given]
    )
    copies = []
    for value in values:
        kind = types.unreferenced(value.type)
        if isinstance(kind, types.Static):
            raise Refusal(
                site.span, f"this is the class `{subject_of(kind)}`", "call it for a value"
            )
        copies.append(body.coerce(value, kind, site.span))
    made = ir.Local(types.tuple_of(copy.type for copy in copies))
    steps.append(ir.Assign(made, ir.Make(made.type, copies)))
    if not holds_only_text(made.type):
        address = build.pointing_at(ir.AddressOf(types.pointer_to(made.type), made), types.UINT8)
        info = ir.InfoOf(info_type(body), made.type)
        if any(map(_shares_objects, made.type.parts)):
            world = ir.Const(BOOL, is_local(made.type))
            steps.append(ir.Do(build.call(body, "share_objects", address, info, world)))
        else:
            steps.append(ir.Do(build.call(body, "copy_objects", address, info)))
    return ir.then(steps, made)


def _shares_objects(kind: types.Type) -> bool:
    """A Python game's classes refer to their objects, where Tide's hold values."""
    home = kind.decl.home if isinstance(kind, types.Class) else None
    return home is not None and home.language is PYTHON and not home.trusted


@implements("put")
def _put(site: Site) -> ir.Expr:
    value = site.value(1)
    return ir.then([ir.Assign(build.place_at(site.value(0), value.type), value)], ir.NOTHING)


@implements("stored")
def _stored(site: Site) -> ir.Expr:
    block, stride, row = site.value(1), site.typed(2, INT), site.typed(3, INT)
    return build.row_reference(subject_of(site.type(0)), block, stride, row)


@implements("query_kinds")
def _query_kinds(site: Site) -> ir.Expr:
    kinds = [ir.Const(types.type_of(kind)) for kind in queried(site.type(0))]
    return ir.Make(types.tuple_of(kind.type for kind in kinds), kinds)


@implements("query_row")
def _query_row(site: Site) -> ir.Expr:
    kinds, registry = queried(site.type(0)), registry_of(site.body.program)
    handle, *place = site.values(1)  # A block, a stride and a row. An array has one for each.
    is_local_query = is_local(site.type(0))
    entity = registry.program.hook_type(f"{'Local' * is_local_query}Entity")
    parts: list[ir.Expr] = [ir.Make(entity, [handle])]
    for index, kind in enumerate(kinds):
        parts.append(build.row_reference(kind, *(_for_component(each, index) for each in place)))
    return ir.Make(types.tuple_of(part.type for part in parts), parts)


def _for_component(value: ir.Expr, index: int) -> ir.Expr:
    if isinstance(value.type, types.Fixed):
        return ir.Element(value.type.item, value, ir.integer(index))
    return value
