"""The values that the engine gives to singletons, inputs and local fields."""

from collections.abc import Mapping

from tidemill.compiler.check.core.model import checker, classes
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.operations import construction
from tidemill.compiler.check.core.values import constants
from tidemill.compiler.check.core.values.references import info_type
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class, Field, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal


def default_of(body: Builder, kind: Type, given: Mapping[str, ir.Expr] | None = None) -> ir.Expr:
    """Build a class from some fields and the others' defaults, or else their zero or empty."""
    assert isinstance(kind, Class)
    if kind.decl in body.program.learnt.holders.values():
        return _module_variables(body, kind)
    span = kind.decl.span if not kind.decl.home.trusted else body.span
    values = dict(given or {})
    for field in kind.fields:
        if field.name not in values and not (field.decl and field.decl.default):
            values[field.name] = _empty(body, field.type, field)
    return construction.from_fields(body, kind, values, span)


def _module_variables(body: Builder, kind: Class) -> ir.Expr:
    """Copy what the top level left, all at once so that variables still share their objects."""
    defaults = (field.decl.default for field in kind.fields if field.decl and field.decl.default)
    made = ir.Local(kind)
    parts = [checker.default_of(body.setting, each)(None, body.span) for each in defaults]
    address = build.pointing_at(ir.AddressOf(types.pointer_to(kind), made), types.UINT8)
    copying = build.call(body, "copy_objects", address, ir.InfoOf(info_type(body), kind))
    return ir.then([ir.Assign(made, ir.Make(kind, parts)), ir.Do(copying)], made)


def local_defaults_of(body: Builder, kind: Type) -> ir.Expr:
    """Build a component whose local fields have their defaults, and whose others are zero."""

    def value(field: Field) -> ir.Expr:
        if not field.decl or not field.options.get("local"):
            return ir.Const(field.type)
        if field.decl.default:
            return construction.default_value(body, field, field.decl.span)
        return _empty(body, field.type, field)

    assert isinstance(kind, Class)
    return ir.Make(kind, [value(field) for field in kind.fields])


def _empty(body: Builder, kind: Type, field: Field) -> ir.Expr:
    if isinstance(kind, types.Tuple):
        return ir.Make(kind, [_empty(body, item, field) for item in kind.items])
    if isinstance(kind, types.Enum) and not kind.traits.zeroed:
        return ir.Const(kind, next(iter(kind.decl.numbers.values()), 0))
    if isinstance(kind, Class) and not kind.by_address and not kind.decl.home.trusted:
        return default_of(body, kind)
    if not _needs_cell(kind):
        return ir.Const(kind)
    assert field.decl
    try:
        return body.call(kind, [], field.decl.span)
    except Refusal:
        message = f"`{field.owner}.{field.name}` needs a default, since the engine makes the first"
        raise Refusal(field.decl.span, message, "give it `field(default_factory=...)`") from None


def _needs_cell(kind: Type) -> bool:
    """Say whether zero bytes would leave a null where a cell must be."""
    if isinstance(kind, types.Union):
        return _needs_cell(kind.members[0])
    inner = [kind.item] if isinstance(kind, types.Fixed) else kind.parts
    return types.is_cell(kind) or any(map(_needs_cell, inner))


def field_constant(body: Builder, field: Field, value: object) -> ir.Expr:
    """Evaluate one of a field's options, which is an expression or a live value."""
    assert field.decl
    if not isinstance(value, tree.Node):
        return constants.capture(body, value, None, field.decl.span)
    setting = classes.setting_of(body.program, field.owner)
    return checker.default_of(setting, value)(None, value.span)  # type: ignore[arg-type]
