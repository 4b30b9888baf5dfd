"""The meanings of `raw`, `instructions`, `simd` and `context` in `engine.core.primitives`."""

import zlib
from collections.abc import Sequence

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.operations import functions
from tidemill.compiler.check.core.operations.functions import instantiate
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, BYTES, INT, NONE, Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.symbols import FunctionDecl


def _alike(site: Site, values: Sequence[ir.Expr], floating: bool = False) -> list[ir.Expr]:
    """Bring numbers and lanes to one type. Narrow integers of one type stay narrow."""
    values = coercion.adapted(values)
    kind = coercion.join_all(site.body, [value.type for value in values])
    if floating and kinds.is_integer(kind):
        kind = site.body.real
    if kinds.is_number(kind):
        return [coercion.to_number(value, kind) for value in values]
    return [site.body.coerce(value, kind, site.span) for value in values]


@implements("square_root", "round_down", "round_up", "round_in", "round_even", "with_sign")
def _on_floats(site: Site) -> ir.Expr:
    values = _alike(site, site.values(), floating=True)
    return ir.Prim(values[0].type, Op(site.name), values)


@implements("magnitude", "least", "greatest", "saturating_add", "saturating_subtract")
def _on_numbers(site: Site) -> ir.Expr:
    values = _alike(site, site.values())
    return ir.Prim(values[0].type, Op(site.name), values)


@implements("quotient", "remainder")
def _divide(site: Site) -> ir.Expr:
    values = _alike(site, site.values())
    return ir.Prim(values[0].type, Op.DIV if site.name == "quotient" else Op.REM, values)


@implements("count_ones", "leading_zeros", "trailing_zeros")
def _count_bits(site: Site) -> ir.Expr:
    value = site.value(0)
    value = value if isinstance(value.type, types.Lanes) else ops.convert(value, INT)
    return ir.Prim(value.type, Op(site.name), [value])


@implements("unlikely")
def _unlikely(site: Site) -> ir.Expr:
    value = site.body.condition(site.node(0)).value
    return value if ops.known(value) is not None else ir.Prim(BOOL, Op.UNLIKELY, [value])


@implements("select")
def _select(site: Site) -> ir.Expr:
    mask, values = site.value(0), _alike(site, site.values(1))
    if isinstance(mask.type, types.Lanes) and not isinstance(values[0].type, types.Lanes):
        kind = types.lanes_of(
            values[0].type if values[0].type is not INT else types.INT32, mask.type.count
        )
        values = [site.body.coerce(value, kind, site.span) for value in values]
    return ir.Prim(values[0].type, Op.SELECT, [mask, *values])


@implements("shuffle")
def _shuffle(site: Site) -> ir.Expr:
    first, second = _alike(site, [site.value(0), site.value(1)])
    variable = site.body.find(site.node(2).span.text)
    picks = (variable and variable.latest) or site.value(2)
    source = _captured_items(picks)
    if source is None or not isinstance(first.type, types.Lanes):
        raise Refusal(site.span, "`shuffle` needs lanes and a constant tuple of indexes")
    indexes = ir.Make(
        types.lanes_of(types.INT32, len(source)), [ir.integer(n, types.INT32) for n in source]
    )
    return ir.Prim(
        types.lanes_of(first.type.item, len(source)), Op.SHUFFLE, [first, second, indexes]
    )


def _captured_items(picks: ir.Expr) -> Sequence[int] | None:
    if not isinstance(picks, ir.Make):
        return None
    if picks.parts and isinstance(picks.parts[0], ir.Data):
        return list(picks.parts[0].source)  # type: ignore[call-overload,no-any-return]
    found = [part.value or 0 for part in picks.parts if isinstance(part, ir.Const)]
    return found if len(found) == len(picks.parts) else None


@implements("any_lane", "all_lanes", "lane_bits", "lane_sum")
def _across_lanes(site: Site) -> ir.Expr:
    value = site.value(0)
    if not isinstance(value.type, types.Lanes):
        return value if site.name in ("any_lane", "all_lanes") else ops.convert(value, INT)
    kind = {"lane_bits": INT, "lane_sum": value.type.item}.get(site.name, BOOL)
    return ir.Prim(kind, Op(site.name), [value])


@implements("context")
def _context(site: Site) -> ir.Expr:
    return ir.Prim(site.body.program.hook_type("context"), Op.CONTEXT)


@implements("code_of")
def _code_of(site: Site) -> ir.Expr:
    decl = getattr(site.value(0).type, "meaning", None)
    if not isinstance(decl, FunctionDecl):
        raise Refusal(site.span, "`code_of` needs the name of a function")
    program, want = site.body.program, site.want
    if isinstance(want, types.Code) and not functions.is_prebuilt(program, decl):
        function = instantiate(program, decl, want.parameters, site.span)
    else:
        function = functions.plain_instance(program, decl)
    return ir.CodeOf(
        types.code_of((p.type for p in function.parameters), function.result), function
    )


@implements("address_of")
def _address_of(site: Site) -> ir.Expr:
    place = site.value(0)
    if isinstance(place.type, types.Reference):
        place = ir.Deref(place.type.target, place)
    return ir.AddressOf(types.pointer_to(place.type), place)


@implements("size_of")
def _size_of(site: Site) -> ir.Expr:
    return ir.integer(site.body.program.layout.size(site.type(0)))


@implements("instance_size")
def _instance_size(site: Site) -> ir.Expr:
    return ir.Prim(INT, Op.INSTANCE_SIZE, [ir.Const(site.type(0))])


@implements("zeroed")
def _zeroed(site: Site) -> ir.Expr:
    return ir.Const(site.type(0))


@implements("bit_cast")
def _bit_cast(site: Site) -> ir.Expr:
    kind, value, layout = site.type(0), site.value(1), site.body.program.layout
    if value.type is NONE:
        return ir.Const(kind)
    if types.is_address(kind) and types.is_address(value.type):
        return ops.retype(value, kind)
    if isinstance(value, ir.Const) and value.weak:
        value = ops.convert(value, _sized_like(value.type, layout.size(kind)))
    elif types.is_address(kind) or types.is_address(value.type):
        return ir.Prim(kind, Op.BIT_CAST, [value])
    if isinstance(value.type, types.Int) and isinstance(kind, types.Float | types.Lanes):
        value = ops.convert(value, _sized_like(value.type, layout.size(kind)))
    if layout.size(kind) != layout.size(value.type):
        raise Refusal(site.span, f"a `{value.type}` and a `{kind}` differ in size")
    return ir.Prim(kind, Op.BIT_CAST, [value])


def _sized_like(kind: Type, size: int) -> Type:
    """Return the number type of the same family that has `size` bytes."""
    family = (each for each in types.SCALARS.values() if type(each) is type(kind))
    return next((each for each in family if getattr(each, "bits", 0) == size * 8), kind)


def _address(site: Site, index: int) -> ir.Expr:
    value = site.value(index)
    if not types.is_address(value.type):
        raise coercion.mismatch(
            site.body, value.type, BYTES, site.node(index).span, f"`{site.name}`"
        )
    return ops.retype(value, BYTES)


@implements("copy_bytes", "move_bytes")
def _copy_bytes(site: Site) -> ir.Expr:
    return ir.Prim(NONE, Op(site.name), [_address(site, 0), _address(site, 1), site.typed(2, INT)])


@implements("fill_bytes")
def _fill_bytes(site: Site) -> ir.Expr:
    return ir.Prim(
        NONE, Op(site.name), [_address(site, 0), site.typed(1, types.UINT8), site.typed(2, INT)]
    )


@implements("prefetch")
def _prefetch(site: Site) -> ir.Expr:
    return ir.Prim(NONE, Op(site.name), [_address(site, 0)])


@implements("atomic_load", "atomic_store", "atomic_add", "atomic_swap")
def _atomic(site: Site) -> ir.Expr:
    place = site.value(0)
    if not isinstance(place.type, types.Pointer):
        raise Refusal(site.span, f"`{site.name}` needs a pointer")
    kind = place.type.target
    operands = [place] if site.name == "atomic_load" else [place, site.typed(1, kind)]
    return ir.Prim(NONE if site.name is Op.ATOMIC_STORE else kind, Op(site.name), operands)


@implements("spin_hint", "spill_registers")
def _without_operands(site: Site) -> ir.Expr:
    return ir.Prim(NONE, Op(site.name))


@implements("on_web")
def _on_web(site: Site) -> ir.Expr:
    return ir.Const(BOOL, site.body.program.layout.is_wasm)


@implements("call_site")
def _call_site(site: Site) -> ir.Expr:
    """As a default, this is checked in a body whose span is the caller's.

    Lines count from the caller's first, so an edit above it leaves its code and its widgets alone.
    """
    span = site.body.span if site.body.node is None else site.span
    callers = (each.decl for each in reversed(site.body.program.checking) if each.decl)
    caller = next((decl for decl in callers if decl.node.span.holds(span)), None)
    name, top = (caller.symbol, caller.node.span.line) if caller else ("", 0)
    place = name, span.line - top, span.column, span.end_line - top, span.end_column
    return ir.integer(zlib.crc32(f"{span.source.path}:{place}".encode()))


@implements("items")
def _array_items(site: Site) -> ir.Expr:
    array = site.value(0)
    assert isinstance(array.type, types.Class)
    [item] = array.type.arguments
    return ir.AddressOf(types.pointer_to(item), ir.Element(item, array, ir.integer(0)))
