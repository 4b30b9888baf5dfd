"""Flat expressions, as vectors with a lane for each row.

A `bool` becomes a mask: 32 bits in each lane, all set or all clear.
"""

from collections.abc import Callable

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, INT, INT32, UINT8, UINT32, UINT64, Type
from tidemill.compiler.passes.lanes.divergence import Divergence
from tidemill.compiler.passes.lanes.flat import ARITHMETIC, COMPARISONS, is_column
from tidemill.compiler.passes.lanes.trees import Unsuitable, is_number


def operate(operation: Op, *operands: ir.Expr) -> ir.Expr:
    return ir.Prim(operands[-1].type, operation, operands)


class Vectors:
    """`active` is the mask of the rows that are running. `emit` takes what must run first."""

    def __init__(
        self, divergence: Divergence, row: ir.Local, count: int, emit: Callable[[ir.Stmt], None]
    ) -> None:
        self.divergence = divergence
        self.row = row
        self.count = count
        self.emit = emit
        self.mask = self.lanes(BOOL)
        self.active = ir.Local(self.mask)
        self._variables: dict[ir.Local, ir.Local] = {}

    def lanes(self, kind: Type) -> types.Lanes:
        if not is_number(kind):
            raise Unsuitable
        item = kind.storage if isinstance(kind, types.Enum) else INT32 if kind is BOOL else kind
        return types.lanes_of(item, self.count)

    def select(self, mask: ir.Expr, chosen: ir.Expr, other: ir.Expr) -> ir.Expr:
        kind = chosen.type
        assert isinstance(kind, types.Lanes)
        if getattr(kind.item, "bits", 0) != INT32.bits:
            return operate(Op.SELECT, self._narrowed(mask), chosen, other)
        mask = self.let(mask)
        parts = zip((mask, operate(Op.NOT, mask)), (chosen, other))
        kept = (operate(Op.AND, bits, ir.Prim(self.mask, Op.BIT_CAST, [v])) for bits, v in parts)
        return ir.Prim(kind, Op.BIT_CAST, [operate(Op.OR, *kept)])

    def any_of(self, mask: ir.Expr) -> ir.Expr:
        return ir.Prim(BOOL, Op.ANY_LANE, [self._narrowed(mask)])

    def bits_of(self, mask: ir.Expr) -> ir.Expr:
        return ir.Prim(INT, Op.LANE_BITS, [self._narrowed(mask)])

    def stored(self, value: ir.Expr) -> ir.Expr:
        """Return a value's lanes as numbers, as its column holds them."""
        made = self.of(value)
        return ir.Convert(self.lanes(UINT8), operate(Op.NEG, made)) if value.type is BOOL else made

    def _narrowed(self, mask: ir.Expr) -> ir.Expr:
        return ir.Prim(types.lanes_of(BOOL, self.count), Op.LT, [mask, ir.Const(self.mask)])

    def _compare(self, relation: Op, a: ir.Expr, b: ir.Expr) -> ir.Expr:
        holds = ir.Prim(types.lanes_of(BOOL, self.count), relation, [a, b])
        return operate(Op.KEEP_WIDE, operate(Op.NEG, ir.Convert(self.mask, holds)))

    def let(self, value: ir.Expr) -> ir.Expr:
        held = ir.Local(value.type)
        self.emit(ir.Assign(held, value))
        return held

    def variable(self, scalar: ir.Local) -> ir.Local:
        """Return what holds a flat variable. One that is the same for all rows stays as it is."""
        if scalar not in self.divergence.varying:
            return scalar
        return self._variables.setdefault(scalar, ir.Local(self.lanes(scalar.type)))

    def column(self, place: ir.Deref) -> ir.Expr:
        """Return the place of these rows in a column, with a byte for each `bool`."""
        kind = self.lanes(UINT8 if place.type is BOOL else place.type)
        return ir.Deref(kind, ir.Prim(types.pointer_to(kind), Op.RETYPE, [place.pointer]))

    def of(self, value: ir.Expr) -> ir.Expr:
        kind = self.lanes(value.type)
        if not self.divergence.varies(value):
            return self._built(value.type, lambda lanes: ir.Prim(lanes, Op.SPLAT, [_stored(value)]))
        match value:
            case ir.Local():
                return self.variable(value)
            case ir.Convert(value=ir.Expr(type=types.Float()), type=types.Int(bits=8 | 16)):
                # A number saturates at 32 bits and then wraps, where lanes would saturate at once.
                return ir.Convert(kind, self.of(ir.Convert(types.INT32, value.value)))
            case ir.Convert():
                number = self.stored(value.value)
                return self._built(value.type, lambda lanes: ir.Convert(lanes, number))
            case ir.Prim(operation=Op.SELECT):
                return self.select(*map(self.of, value.operands))
            case ir.Prim() if value.operation in COMPARISONS:
                return self._compare(value.operation, *map(self.stored, value.operands))
            case ir.Prim(type=types.BOOL, operation=Op.LEAST | Op.GREATEST | Op.BIT_CAST):
                numbers = [self.stored(each) for each in value.operands]
                return self._built(BOOL, lambda lanes: ir.Prim(lanes, value.operation, numbers))
            case ir.Prim(operation=Op.BIT_CAST, operands=[operand]):
                return ir.Prim(kind, Op.BIT_CAST, [self.stored(operand)])
            case ir.Prim(operation=Op.UNLIKELY | Op.RETYPE):
                return self.of(value.operands[0])
            case ir.Prim(operation=Op.DIV | Op.REM, type=types.Int()):
                return self._divide(value)
            case ir.Prim(operation=Op.MUL, type=types.UINT64):
                return self._multiply(value)
            case ir.Prim() if value.operation in ARITHMETIC:
                return ir.Prim(kind, value.operation, [self.of(each) for each in value.operands])
            case ir.Deref() if is_column(value, self.row):
                return self._built(value.type, lambda _: self.column(value))
            case ir.Field() | ir.Element():
                return self._gather(value)
            case _:
                raise Unsuitable

    def _built(self, kind: Type, build: Callable[[Type], ir.Expr]) -> ir.Expr:
        """Make lanes from what memory holds, where a `bool` is a byte and not a mask."""
        made = build(self.lanes(UINT8 if kind is BOOL else kind))
        return self._compare(Op.NE, made, ir.Const(made.type)) if kind is BOOL else made

    def _gather(self, place: ir.Expr) -> ir.Expr:
        """Load an item for each row. One that is not running takes the first."""
        indexes: dict[ir.Expr, ir.Expr] = {}

        def in_lane(part: ir.Expr, lane: int) -> ir.Expr:
            if not self.divergence.varies(part):
                return part
            if isinstance(part, ir.Field | ir.Element) and not types.is_address(part.type):
                return ir.rebuilt(part, lambda inner: in_lane(inner, lane))
            if not isinstance(part, ir.Local) or part.type is not types.INT:
                raise Unsuitable
            if part not in indexes:
                wanted = self.of(part)
                indexes[part] = self.let(self.select(self.active, wanted, ir.Const(wanted.type)))
            return ir.Element(types.INT, indexes[part], ir.integer(lane))

        items = [_stored(in_lane(place, lane)) for lane in range(self.count)]
        return self._built(place.type, lambda lanes: ir.Make(lanes, items))

    def _divide(self, node: ir.Prim) -> ir.Expr:
        """A row that is not running may have any divisor, and must not trap."""
        a, b = map(self.of, node.operands)
        if isinstance(node.type, types.Int) and node.type.signed:
            return operate(Op.TOTAL_DIV if node.operation is Op.DIV else Op.TOTAL_REM, a, b)
        return operate(
            node.operation, a, operate(Op.GREATEST, b, self.of(ir.integer(1, node.type)))
        )

    def _multiply(self, node: ir.Prim) -> ir.Expr:
        """Multiply by halves, as NEON has no 64-bit product and LLVM would go lane by lane."""
        wide, narrow = self.lanes(UINT64), self.lanes(UINT32)
        half = self.of(ir.integer(32, UINT64))
        a, b = (self.let(ir.Convert(wide, self.of(each))) for each in node.operands)
        low_a, low_b = (ir.Convert(narrow, each) for each in (a, b))
        high_a, high_b = (ir.Convert(narrow, operate(Op.SHR, each, half)) for each in (a, b))
        middle = operate(Op.ADD, operate(Op.MUL, low_a, high_b), operate(Op.MUL, high_a, low_b))
        low = operate(Op.MUL, ir.Convert(wide, low_a), ir.Convert(wide, low_b))
        return operate(Op.ADD, low, operate(Op.SHL, ir.Convert(wide, middle), half))


def _stored(value: ir.Expr) -> ir.Expr:
    return ir.Convert(UINT8, value) if value.type is BOOL else value
