"""References to places, and evaluating a place's address once."""

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type


def pinned(body: Builder, place: ir.Expr, steps: list[ir.Stmt], writing: bool = False) -> ir.Expr:
    """Evaluate a place's addresses and indexes once. For `writing`, touch the cell it is in."""
    match place:
        case ir.Then():
            steps += place.steps
            return pinned(body, place.value, steps, writing)
        case ir.Deref():
            return ir.Deref(place.type, _steady(body, place.pointer, steps))
        case ir.Field(owner=owner) | ir.Element(owner=owner):
            if isinstance(owner.type, types.Class) and owner.type.by_address:
                owner = _steady(body, owner, steps)
            else:
                owner = pinned(body, owner, steps, writing)
            decl = body.function.decl
            touches = writing and types.is_cell(owner.type) and not (decl and decl.traits.unguarded)
            if isinstance(place, ir.Field):
                if touches:
                    steps.append(ir.Do(body.hook("touch", [owner], body.span)))
                return ir.Field(place.type, owner, place.index)
            index = body.let(place.index, steps)
            if touches:
                steps.append(ir.Do(body.hook("touch_item", [owner, index], body.span)))
            return ir.Element(place.type, owner, index)
        case _:
            return place if isinstance(place, ir.Local) else body.let(place, steps)


def _steady(body: Builder, address: ir.Expr, steps: list[ir.Stmt]) -> ir.Expr:
    """Evaluate a value once, unless it is a parameter, which effect analysis follows best as is."""
    return address if address in body.function.parameters else body.let(address, steps)


def reference(body: Builder, value: ir.Expr) -> ir.Expr:
    """Return a reference to a place, or to a copy on the stack of any other value."""
    kind = types.reference_to(value.type)
    if isinstance(value, ir.Deref) and value.pointer.type is kind:
        return value.pointer
    return ir.AddressOf(kind, value) if is_fresh(value) or is_plain(value) else _lent(body, value)


def _lent(body: Builder, place: ir.Expr) -> ir.Expr:
    steps: list[ir.Stmt] = []
    held = pinned(body, place, steps, writing=True)
    return ir.then(steps, ir.AddressOf(types.reference_to(place.type), held))


def is_plain(place: ir.Expr) -> bool:
    """Say whether a place is outside every cell."""
    while isinstance(place, ir.Field | ir.Element | ir.Then):
        place = place.value if isinstance(place, ir.Then) else place.owner
        if types.is_cell(place.type):
            return False
    return True


def _is_temporary(place: ir.Expr) -> bool:
    while isinstance(place, ir.Then):
        place = place.value
    return isinstance(place, ir.Local) and not place.name


def is_fresh(value: ir.Expr) -> bool:
    """Say whether a record was just made, so that no other name can be sharing it."""
    return not isinstance(value.type, types.Reference) and (
        _is_temporary(value) or not ir.is_place(value)
    )


def boxed(body: Builder, value: ir.Expr, copies: str = "") -> ir.Expr:
    """Copy a value to the scratch arena, where it outlives this function, and refer to it."""
    steps: list[ir.Stmt] = []
    held = body.let(value, steps)
    header = body.program.layout.header_size
    size = ir.integer(header + body.program.layout.size(value.type))
    cell = body.hook("allocate", [ir.Const(info_type(body)), size], body.span)
    start = ir.Prim(types.BYTES, Op.OFFSET, [cell, ir.integer(header)])
    place = ir.Deref(value.type, body.let(ops.retype(start, types.pointer_to(value.type)), steps))
    steps.append(ir.Assign(place, held))
    return ir.then(steps, ir.AddressOf(types.reference_to(value.type), place, copies))


def info_type(body: Builder) -> Type:
    """Return `Ptr[TypeInfo]`."""
    return types.pointer_to(body.program.hook_type("TypeInfo"))
