"""Short ways to write the typed program, for the code that is generated around a game's."""

import struct
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.game.model.roles import Path
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type


def call(body: Builder, hook: str, *arguments: ir.Expr | int | bool) -> ir.Expr:
    """Call one of the engine's `HOOKS`."""
    return body.hook(hook, [constant(each) for each in arguments])


def do(body: Builder, hook: str, *arguments: ir.Expr | int | bool) -> None:
    body.emit(ir.Do(call(body, hook, *arguments)))


def constant(value: ir.Expr | int | float | bool) -> ir.Expr:
    if isinstance(value, ir.Expr):
        return value
    kinds = {bool: types.BOOL, float: types.FLOAT32}
    return ir.Const(kinds.get(type(value), types.INT), value)


def member(owner: ir.Expr, name: str) -> ir.Expr:
    """Select a field by its name."""
    kind = types.unreferenced(owner.type)
    assert isinstance(kind, types.Class)
    index = kind.field_index(name)
    assert index is not None
    return ir.field_of(owner, index)


def assign(body: Builder, owner: ir.Expr, **values: ir.Expr | int | float | bool) -> None:
    """Set those fields of a new native object that are not to be zero."""
    for name, value in values.items():
        if value:
            place = member(owner, name)
            body.emit(ir.Assign(place, body.coerce(constant(value), place.type)))


def part_at(value: ir.Expr, path: Path) -> ir.Expr:
    return reduce(ir.field_of, path, value)


def pointing_at(address: ir.Expr, kind: Type) -> ir.Expr:
    return ops.retype(address, types.pointer_to(kind))


def place_at(address: ir.Expr, kind: Type) -> ir.Expr:
    """Return the value whose plain bytes are at an address."""
    return ir.Deref(kind, pointing_at(address, kind))


def offset(pointer: ir.Expr, count: ir.Expr) -> ir.Expr:
    return ir.Prim(pointer.type, Op.OFFSET, [pointer, count])


def arithmetic(operation: Op, left: ir.Expr, right: ir.Expr | int) -> ir.Expr:
    return ir.Prim(left.type, operation, [left, constant(right)])


def compare(relation: Op, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    return ir.Prim(types.BOOL, relation, [left, right])


def row_reference(kind: Type, block: ir.Expr, stride: ir.Expr, row: ir.Expr) -> ir.Expr:
    """Refer to a row of a table's block."""
    narrow = [ir.Convert(types.INT32, number) for number in (stride, row)]
    return ir.Make(types.reference_to(kind), [block, *narrow])


def passed_as(place: ir.Expr, kind: Type) -> ir.Expr:
    """Give a place to a parameter that takes either its value or a reference to it."""
    if not isinstance(kind, types.Reference):
        return place
    if isinstance(place, ir.Deref) and place.pointer.type is kind:
        return place.pointer
    return ir.AddressOf(kind, place)


def count_up(
    body: Builder,
    row: ir.Local,
    begin: ir.Expr,
    end: ir.Expr,
    build: Callable[[], None],
    hints: Sequence[str] = (),
) -> None:
    """Emit a loop of `row` over a range, around what `build` emits."""
    label = ir.Label()
    with body.collect() as steps:
        build()
    leave = ir.If(compare(Op.GE, row, end), [ir.Leave(label)])
    step = ir.Assign(row, arithmetic(Op.ADD, row, 1))
    body.emit(ir.Assign(row, begin), ir.Loop(label, [leave, *steps, step], hints))


def words(body: Builder, numbers: Iterable[int]) -> ir.Expr:
    """Return a constant `Array[int32]`."""
    items = list(numbers)
    return _array(body, types.INT32, len(items), struct.pack(f"<{len(items)}i", *items))


def terminated(body: Builder, text: str) -> ir.Expr:
    """Return a constant `Array[uint8]` of UTF-8 that ends in a zero byte."""
    data = text.encode() + b"\0"
    return _array(body, types.UINT8, len(data), data)


def _array(body: Builder, item: Type, count: int, data: bytes) -> ir.Expr:
    kind = body.program.hook_type("array", item)
    size = ir.integer(count, types.INT32)
    made: ir.Expr = body.program.memo((kind, data), lambda: ir.Data(kind, [size, size], data))
    return made


def code_of(function: ir.Function) -> ir.Expr:
    kind = types.code_of([each.type for each in function.parameters], function.result)
    return ir.CodeOf(kind, function)


def call_function(function: ir.Function, arguments: Sequence[ir.Expr]) -> ir.Expr:
    return ir.Call(function.result, function, arguments)
