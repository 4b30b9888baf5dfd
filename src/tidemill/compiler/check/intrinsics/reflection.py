"""The meanings of `engine.core.primitives.reflect`."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.open_types import arguments_of
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.operations import construction, functions, members
from tidemill.compiler.check.core.values import constants, iteration, references
from tidemill.compiler.check.intrinsics import attributes
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.reflection import kind_of
from tidemill.compiler.ir.types import BOOL, Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.engine.core.primitives.marks import Traits


def _subject(site: Site, index: int = 0) -> Type:
    """A record's reference stands for the record."""
    return types.unreferenced(site.type(index))


def _tuple(items: Sequence[ir.Expr]) -> ir.Expr:
    return ir.Make(types.tuple_of(item.type for item in items), items)


def _fields(kind: Type) -> list[types.Field]:
    return kind.fields if isinstance(kind, types.Class) else []


def _parts(site: Site, value: ir.Expr, steps: list[ir.Stmt]) -> list[ir.Expr]:
    kind = types.unreferenced(value.type)
    held = references.pinned(site.body, value, steps) if not types.is_address(kind) else value
    held = held if isinstance(held, ir.Local) or ir.is_place(held) else site.body.let(held, steps)
    if isinstance(kind, types.Class):
        return [members.read_field(site.body, held, i, site.span) for i in range(len(kind.fields))]
    return [ir.field_of(held, index) for index in range(len(kind.parts))]


@implements("is_compiled")
def _is_compiled(site: Site) -> ir.Expr:
    return ir.TRUE


@implements("type_info")
def _type_info(site: Site) -> ir.Expr:
    return ir.InfoOf(references.info_type(site.body), site.type(0))


@implements("kind_of")
def _kind_of(site: Site) -> ir.Expr:
    return constants.capture(site.body, kind_of(_subject(site)), None, site.span)


@implements("is_type")
def _is_type(site: Site) -> ir.Expr:
    return ir.Const(types.BOOL, site.type(0) is not site.value(0).type)


@implements("type_name")
def _type_name(site: Site) -> ir.Expr:
    kind = _subject(site)
    if isinstance(kind, types.Class) and kind.arguments:
        return site.body.text(kind.decl.home.language.spell(kind.name))
    return site.body.text(kind.name)


@implements("qualified_name")
def _qualified_name(site: Site) -> ir.Expr:
    return site.body.text(classes.qualified_name(_subject(site)))


@implements("same_type")
def _same_type(site: Site) -> ir.Expr:
    return ir.Const(BOOL, _subject(site) is _subject(site, 1))


@implements("item_type")
def _item_type(site: Site) -> ir.Expr:
    return ops.type_value(
        iteration.item_type(
            site.body,
            site.value(0).type if kinds.is_iterable(site.value(0).type) else site.type(0),
            site.span,
        )
    )


@implements("holds_cells")
def _holds_cells(site: Site) -> ir.Expr:
    return ir.Const(BOOL, types.holds_cells(_subject(site)))


@implements("may_change")
def _may_change(site: Site) -> ir.Expr:
    return ir.Const(BOOL, classes.may_change(site.type(0)))


@implements("has_member")
def _has_member(site: Site) -> ir.Expr:
    kind, name = _subject(site), site.constant(1)
    return ir.Const(
        BOOL, any(f.name == name for f in _fields(kind)) or bool(classes.member(kind, name))
    )


@implements("reaches_member")
def _reaches_member(site: Site) -> ir.Expr:
    pending, seen, name = [_subject(site)], set[types.Type](), site.constant(1)
    while pending:
        if (kind := types.unreferenced(pending.pop())) not in seen:
            if classes.member(kind, name):
                return ir.TRUE
            seen.add(kind)
            pending += [*arguments_of(kind), *(field.type for field in _fields(kind))]
            pending += classes.subclasses(site.body.program, kind)
    return ir.FALSE


def _named_trait(site: Site, traits: Traits) -> object:
    """Return the trait that the second argument names, or `False` if it is not set."""
    name = str(site.constant(1))
    if name not in Traits.__annotations__:
        raise Refusal(site.span, f"there is no trait `{name}`", "declare it in `Traits`")
    return getattr(traits, name) or False


@implements("trait")
def _trait(site: Site) -> ir.Expr:
    return constants.capture(site.body, _named_trait(site, _subject(site).traits), None, site.span)


@implements("is_marked")
def _is_marked(site: Site) -> ir.Expr:
    kind = _subject(site)
    decl = getattr(kind, "meaning", None)
    traits = decl.traits if isinstance(decl, FunctionDecl) else kind.traits
    return ir.Const(BOOL, _named_trait(site, traits) == site.constant(2))


def _function(site: Site) -> ir.Function:
    decl = getattr(site.value(0).type, "meaning", None)
    if not isinstance(decl, FunctionDecl):
        raise Refusal(site.span, f"`{site.name}` needs the name of a function")
    return functions.plain_instance(site.body.program, decl)


@implements("parameter_types")
def _parameter_types(site: Site) -> ir.Expr:
    kinds = (types.unreferenced(parameter.type) for parameter in _function(site).parameters)
    return _tuple([ops.type_value(kind) for kind in kinds])


@implements("takes")
def _takes(site: Site) -> ir.Expr:
    node = getattr(getattr(site.value(0).type, "meaning", None), "node", None)
    if node is None:
        raise Refusal(site.span, "only a function or a lambda can be used here")
    required = sum(parameter.default is None for parameter in node.parameters)
    return ir.Const(BOOL, site.constant(1) in range(required, len(node.parameters) + 1))


@implements("result_type")
def _result_type(site: Site) -> ir.Expr:
    return ops.type_value(types.unreferenced(_function(site).result))


@implements("parts")
def _all_parts(site: Site) -> ir.Expr:
    steps: list[ir.Stmt] = []
    found = _parts(site, whole := site.value(0), steps)
    if types.is_cell(whole.type):  # To pass on a record in its place would count as changing it.
        found = [site.body.let(p, steps) if types.is_record(p.type) else p for p in found]
    return ir.then(steps, _tuple(found))


@implements("part_names")
def _part_names(site: Site) -> ir.Expr:
    return _tuple([site.body.text(field.name) for field in _fields(_subject(site))])


@implements("attribute_names")
def _attribute_names(site: Site) -> ir.Expr:
    names = attributes.readable(site.body, site.value(0), site.span)
    return _tuple([site.body.text(name) for name in names])


@implements("part_offset")
def _part_offset(site: Site) -> ir.Expr:
    return ir.integer(site.body.program.layout.of(_subject(site)).offsets[site.constant(1)])


@implements("names_part")
def _names_part(site: Site) -> ir.Expr:
    program, root, kind = site.body.program, _function(site), _subject(site, 1)

    def named_fields() -> set[tuple[Type, int]]:
        reached = [root]
        for function in reached:
            program.check(function)
            reached += [callee for callee in function.callees if callee not in reached]
        fields = (node for each in reached for node in each.nodes if isinstance(node, ir.Field))
        return {(types.unreferenced(node.owner.type), node.index) for node in fields}

    named = program.memo(("named_fields", root), named_fields)
    return ir.Const(BOOL, isinstance(kind, types.Tuple) or (kind, site.constant(2)) in named)


@implements("part_option")
def _part_option(site: Site) -> ir.Expr:
    fields = _fields(_subject(site))
    option = fields[site.constant(1)].options.get(site.constant(2)) if fields else None
    return (
        option
        if isinstance(option, ir.Expr)
        else constants.capture(site.body, option, None, site.span)
    )


@implements("part_default")
def _part_default(site: Site) -> ir.Expr:
    field = _fields(_subject(site))[site.constant(1)]
    if not (field.decl and field.decl.default):
        return ir.NOTHING
    return construction.default_value(site.body, field, site.span)


@implements("part_types")
def _part_types(site: Site) -> ir.Expr:
    kind = _subject(site)
    kinds = (
        kind.members
        if isinstance(kind, types.Union)
        else [f.type for f in _fields(kind)] or kind.parts
    )
    return _tuple([ops.type_value(each) for each in kinds])


@implements("set_part")
def _set_part(site: Site) -> ir.Expr:
    steps: list[ir.Stmt] = []
    place = ir.field_of(site.value(0), site.constant(1))
    value = site.body.let(site.typed(2, place.type), steps)
    steps.append(
        ir.Assign(references.pinned(site.body, place, steps, writing=True), value, site.span)
    )
    return ir.then(steps, ir.NOTHING)


@implements("map_parts")
def _map_parts(site: Site) -> ir.Expr:
    body, steps = site.body, list[ir.Stmt]()
    function, values = body.let(site.value(0), steps), site.values(1)
    rows = zip(*(_parts(site, value, steps) for value in values))
    results = [
        body.coerce(body.call(function, row, site.span), row[0].type, site.span) for row in rows
    ]
    kind = types.unreferenced(values[0].type)
    if isinstance(kind, types.Class):
        return ir.then(steps, construction.allocated(body, kind, results, site.span))
    return ir.then(steps, ir.Make(kind, results))


@implements("blank")
def _blank(site: Site) -> ir.Expr:
    kind = _subject(site)
    if not isinstance(kind, types.Class) or not kind.by_address:
        return ir.Const(kind)
    return construction.allocated(
        site.body, kind, [ir.Const(f.type) for f in kind.fields], site.span
    )


@implements("refuse")
def _refuse(site: Site) -> ir.Expr:
    text = "".join(str(site.constant(index)) for index in range(len(site.arguments)))
    message, _, fix = text.partition("\n")
    raise Refusal(site.span, message, fix)


@implements("unroll", "cases")
def _loop_only(site: Site) -> ir.Expr:
    raise Refusal(site.span, f"`{site.name}` belongs in a `for`")
