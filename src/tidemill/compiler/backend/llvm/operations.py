"""Each `ir.Prim` and `ir.Convert`, on operands that are already written."""

from collections.abc import Sequence

from tidemill.compiler.backend.llvm.memory import Memory
from tidemill.compiler.backend.llvm.spelling import scalar_of, spell, suffix
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, FLOAT, Type
from tidemill.engine.library.index import SYMBOLS

# The instruction for signed integers, unsigned integers and floats.
ARITHMETIC = {
    Op.ADD: ("add", "add", "fadd"),
    Op.SUB: ("sub", "sub", "fsub"),
    Op.MUL: ("mul", "mul", "fmul"),
    Op.DIV: ("sdiv", "udiv", "fdiv"),
    Op.REM: ("srem", "urem", ""),
    Op.AND: ("and", "and", ""),
    Op.OR: ("or", "or", ""),
    Op.XOR: ("xor", "xor", ""),
    Op.SHL: ("shl", "shl", ""),
    Op.SHR: ("ashr", "lshr", ""),
}
COMPARISONS = {
    Op.EQ: ("icmp eq", "icmp eq", "fcmp oeq"),
    Op.NE: ("icmp ne", "icmp ne", "fcmp une"),
    Op.LT: ("icmp slt", "icmp ult", "fcmp olt"),
    Op.LE: ("icmp sle", "icmp ule", "fcmp ole"),
    Op.GT: ("icmp sgt", "icmp ugt", "fcmp ogt"),
    Op.GE: ("icmp sge", "icmp uge", "fcmp oge"),
}
INTRINSICS = {
    Op.SQUARE_ROOT: ("", "", "sqrt"),
    Op.ROUND_DOWN: ("", "", "floor"),
    Op.ROUND_UP: ("", "", "ceil"),
    Op.ROUND_IN: ("", "", "trunc"),
    Op.ROUND_EVEN: ("", "", "roundeven"),
    Op.WITH_SIGN: ("", "", "copysign"),
    Op.MAGNITUDE: ("abs", "", "fabs"),
    Op.COUNT_ONES: ("ctpop", "ctpop", ""),
    Op.LEADING_ZEROS: ("ctlz", "ctlz", ""),
    Op.TRAILING_ZEROS: ("cttz", "cttz", ""),
    Op.SATURATING_ADD: ("sadd.sat", "uadd.sat", ""),
    Op.SATURATING_SUBTRACT: ("ssub.sat", "usub.sat", ""),
}
_TAKES_A_FLAG = ("abs", "ctlz", "cttz")  # False makes them defined for every input.
_SPIN_HINTS = {
    "aarch64": ("aarch64.hint", [("i32", "1")]),
    "arm64": ("aarch64.hint", [("i32", "1")]),
    "x86_64": ("x86.sse2.pause", []),
}


def _family(kind: Type) -> int:
    scalar = scalar_of(kind)
    if isinstance(scalar, types.Float):
        return 2
    return 0 if isinstance(scalar, types.Int) and scalar.signed else 1


def _mask(kind: Type) -> str:
    return f"<{kind.count} x i1>" if isinstance(kind, types.Lanes) else "i1"


def _filled(kind: Type, value: int) -> str:
    if isinstance(kind, types.Lanes):
        return f"splat ({'i1' if kind.item is BOOL else spell(kind.item)} {value})"
    return str(value)


# Bytes that recursion may take of a thread's 8 MiB, or of the 2,000,000 that it has on Windows.
STACK_ROOM, WINDOWS_STACK_ROOM = 6 << 20, 1_500_000


class Operations(Memory):
    def compare(self, operation: Op, kind: Type, a: str, b: str) -> str:
        """Return an `i1`, or a mask."""
        return self.compute(f"{COMPARISONS[operation][_family(kind)]} {spell(kind)} {a}, {b}")

    def select(self, mask: str, condition: str, kind: Type, a: str, b: str) -> str:
        return self.compute(f"select {mask} {condition}, {spell(kind)} {a}, {spell(kind)} {b}")

    def convert(self, value: str, given: Type, kind: Type) -> str:
        source, target = scalar_of(given), scalar_of(kind)
        old, new = (getattr(each, "bits", 8) for each in (source, target))
        old = 1 if isinstance(given, types.Lanes) and source is BOOL else old
        signed = "u" if _family(given) == 1 else "s"
        if isinstance(source, types.Float) and not isinstance(target, types.Float):
            if new < 32 and not isinstance(kind, types.Lanes):
                return self.convert(self.convert(value, given, types.INT32), types.INT32, kind)
            name = f"fpto{'u' if _family(kind) else 's'}i.sat.{suffix(kind)}.{suffix(given)}"
            return self.intrinsic(name, spell(kind), [(spell(given), value)])
        if isinstance(target, types.Float) and not isinstance(source, types.Float):
            instruction = f"{signed}itofp"
        elif old == new:
            return value
        elif isinstance(target, types.Float):
            instruction = "fpext" if new > old else "fptrunc"
        else:
            instruction = "trunc" if new < old else "sext" if signed == "s" else "zext"
        return self.compute(f"{instruction} {spell(given)} {value} to {spell(kind)}")

    def operate(self, node: ir.Prim, values: Sequence[str]) -> str:
        name, kind = node.operation, node.type
        first = node.operands[0].type if node.operands else kind
        if name in ARITHMETIC:
            return self.compute(
                f"{ARITHMETIC[name][_family(kind)]} {spell(kind)} {values[0]}, {values[1]}"
            )
        if name in COMPARISONS:
            return self.compare(name, first, *values)
        if name in INTRINSICS:
            intrinsic = INTRINSICS[name][_family(kind)]
            arguments = [(spell(kind), value) for value in values] + [("i1", "false")] * (
                intrinsic in _TAKES_A_FLAG
            )
            return (
                self.intrinsic(f"{intrinsic}.{suffix(kind)}", spell(kind), arguments)
                if intrinsic
                else values[0]
            )
        match name:
            case Op.RETYPE:
                return values[0]
            case Op.OFFSET:
                assert isinstance(kind, types.Pointer)
                return self.compute(
                    f"getelementptr {spell(kind.target)}, ptr {values[0]}, i64 {values[1]}"
                )
            case Op.NEG:
                head = (
                    f"fneg {spell(kind)}"
                    if _family(kind) == 2
                    else f"sub {spell(kind)} zeroinitializer,"
                )
                return self.compute(f"{head} {values[0]}")
            case Op.NOT:
                return self.compute(f"xor {spell(kind)} {values[0]}, {_filled(kind, -1)}")
            case Op.LEAST | Op.GREATEST:
                test = self.compare(Op.LT if name is Op.LEAST else Op.GT, kind, *values)
                return self.select(_mask(kind), test, kind, *values)
            case Op.TOTAL_DIV | Op.TOTAL_REM:
                return self._total_division(name, kind, *values)
            case Op.ADD_OVERFLOWS | Op.SUB_OVERFLOWS | Op.MUL_OVERFLOWS:
                return self._overflows(name, first, *values)
            case Op.BIT_CAST:
                cast = (
                    "ptrtoint"
                    if types.is_address(first)
                    else "inttoptr"
                    if types.is_address(kind)
                    else "bitcast"
                )
                return self.compute(f"{cast} {spell(first)} {values[0]} to {spell(kind)}")
            case Op.INSTANCE_SIZE:
                assert isinstance(first, types.Class)
                return str(self.layout.instance(first).size)
            case _ if isinstance(kind, types.Lanes) or isinstance(first, types.Lanes):
                return self._on_lanes(node, first, values)
            case _:
                return self._on_memory(name, node, values)

    def _overflows(self, name: Op, kind: Type, a: str, b: str) -> str:
        lacks_wide_product = isinstance(kind, types.Lanes) or "wasm" in self.module.triple
        if name is Op.MUL_OVERFLOWS and lacks_wide_product:
            return self._product_overflows(kind, a, b)
        pair, operands = f"{{{spell(kind)}, {_mask(kind)}}}", [(spell(kind), a), (spell(kind), b)]
        both = self.intrinsic(f"s{name[:3]}.with.overflow.{suffix(kind)}", pair, operands)
        return self.compute(f"extractvalue {pair} {both}, 1")

    def _product_overflows(self, kind: Type, a: str, b: str) -> str:
        """A product that wrapped is at least 2**64 from the true one, which floats can see."""
        is_lanes = isinstance(kind, types.Lanes)
        real = types.lanes_of(FLOAT, kind.count) if isinstance(kind, types.Lanes) else FLOAT
        wrapped = self.compute(f"mul {spell(kind)} {a}, {b}")
        x, y, found = (self.convert(each, kind, real) for each in (a, b, wrapped))
        exact = self.compute(f"fmul {spell(real)} {x}, {y}")
        gap = self.compute(f"fsub {spell(real)} {exact}, {found}")
        size = self.intrinsic(f"fabs.{suffix(real)}", spell(real), [(spell(real), gap)])
        return self.compare(Op.GT, real, size, "splat (double 1.0e18)" if is_lanes else "1.0e18")

    def _total_division(self, name: Op, kind: Type, a: str, b: str) -> str:
        """Divide so that nothing traps: by 0 gives 0, and the lowest integer by -1 wraps."""
        by_zero, by_minus_one = (self.compare(Op.EQ, kind, b, _filled(kind, n)) for n in (0, -1))
        unsafe = self.compute(f"or {_mask(kind)} {by_zero}, {by_minus_one}")
        divisor = self.select(_mask(kind), unsafe, kind, _filled(kind, 1), b)
        if name is Op.TOTAL_REM:
            return self.compute(f"srem {spell(kind)} {a}, {divisor}")
        quotient = self.compute(f"sdiv {spell(kind)} {a}, {divisor}")
        return self.select(
            _mask(kind), unsafe, kind, self.compute(f"mul {spell(kind)} {a}, {b}"), quotient
        )

    def _on_lanes(self, node: ir.Prim, first: Type, values: Sequence[str]) -> str:
        kind, given = spell(node.type), spell(first)
        match node.operation:
            case Op.SPLAT:
                assert isinstance(node.type, types.Lanes)
                one = self.compute(f"insertelement {kind} poison, {given} {values[0]}, i32 0")
                firsts = f"<{node.type.count} x i32> zeroinitializer"
                return self.compute(f"shufflevector {kind} {one}, {kind} poison, {firsts}")
            case Op.SELECT:
                return self.select(given, values[0], node.type, *values[1:])
            case Op.SHUFFLE:
                picks = f"{spell(node.operands[2].type)} {values[2]}"
                return self.compute(
                    f"shufflevector {given} {values[0]}, {given} {values[1]}, {picks}"
                )
            case Op.KEEP_WIDE:
                return self._fenced(node.type, values[0])
            case Op.LANE_BITS:
                assert isinstance(first, types.Lanes)
                bits = self.compute(f"bitcast {given} {values[0]} to i{first.count}")
                return self.compute(f"zext i{first.count} {bits} to i64")
            case name:
                reduction = {Op.ANY_LANE: "or", Op.ALL_LANES: "and", Op.LANE_SUM: "add"}[name]
                result = "i1" if node.type is BOOL else kind
                return self.intrinsic(
                    f"vector.reduce.{reduction}.{suffix(first)}", result, [(given, values[0])]
                )

    def _fenced(self, kind: Type, value: str) -> str:
        """Only for NEON does LLVM hold masks in narrow lanes, and widen them at each use."""
        if not self.module.triple.startswith(("aarch64", "arm64")):
            return value
        assert isinstance(kind, types.Lanes)
        floats = f"<{kind.count} x float>"
        cast = self.compute(f"bitcast {spell(kind)} {value} to {floats}")
        fenced = self.intrinsic(f"arithmetic.fence.v{kind.count}f32", floats, [(floats, cast)])
        is_known = self.intrinsic(f"is.constant.{suffix(kind)}", "i1", [(spell(kind), value)])
        hidden = self.compute(f"bitcast {floats} {fenced} to {spell(kind)}")
        return self.select("i1", is_known, kind, value, hidden)

    def _out_of_stack(self) -> str:
        """Test the stack itself, since what LLVM inlines and spills is in no count of variables."""
        room = WINDOWS_STACK_ROOM if "windows" in self.module.triple else STACK_ROOM
        pointer, tag = self.layout.pointer_size, self.module.tag
        depth, end = self.shifted("%context", pointer), self.shifted("%context", pointer + 8)
        here = self.intrinsic("frameaddress.p0", "ptr", [("i32", "0")])
        outer = self.compute(f"load i32, ptr {depth}, !tbaa {tag('depth')}")
        is_first = self.compute(f"icmp eq i32 {outer}, 0")
        fresh = self.compute(f"getelementptr i8, ptr {here}, i32 {-room}")
        kept = self.compute(f"load ptr, ptr {end}, !tbaa {tag('stack_end')}")
        limit = self.compute(f"select i1 {is_first}, ptr {fresh}, ptr {kept}")
        self.emit(f"store ptr {limit}, ptr {end}, !tbaa {tag('stack_end')}")
        return self.compute(f"icmp ult ptr {here}, {limit}")

    def _on_memory(self, name: Op, node: ir.Prim, values: Sequence[str]) -> str:
        pointer = self.layout.pointer_size
        match name:
            case Op.CONTEXT:
                return "%context"
            case Op.CLASS_KEY:
                tag = self.module.tag(f"{SYMBOLS['Header']}.0")  # That of its first field.
                info = self.compute(f"load ptr, ptr {values[0]}, !tbaa {tag}")
                return self.compute(
                    f"load i64, ptr {info}, !invariant.load {self.module.node('!{}')}"
                )
            case Op.TAKE_FAILURE:
                failure = self.compute("load ptr, ptr %context")
                self.emit("store ptr null, ptr %context")
                return failure
            case Op.PUT_FAILURE:
                self.emit(f"store ptr {values[0]}, ptr %context")
            case Op.DEEPEN:
                depth, tag = self.shifted("%context", pointer), self.module.tag("depth")
                deeper = self.compute(
                    f"add i32 {self.compute(f'load i32, ptr {depth}, !tbaa {tag}')}, {values[0]}"
                )
                self.emit(f"store i32 {deeper}, ptr {depth}, !tbaa {tag}")
                return deeper
            case Op.OUT_OF_STACK:
                return self._out_of_stack()
            case Op.INTERRUPTED:
                flag, tag = self.shifted("%context", pointer + 4), self.module.tag("interrupted")
                return self.compute(
                    f"icmp ne i32 {self.compute(f'load volatile i32, ptr {flag}, !tbaa {tag}')}, 0"
                )
            case Op.COPY_BYTES | Op.MOVE_BYTES:
                self.move("memcpy" if name is Op.COPY_BYTES else "memmove", *values)
            case Op.FILL_BYTES:
                self.fill(*values)
            case Op.PREFETCH:
                self.intrinsic(
                    "prefetch.p0",
                    "void",
                    [("ptr", values[0]), ("i32", "0"), ("i32", "3"), ("i32", "1")],
                )
            case Op.HOLD_LOADS:  # No instruction, but LLVM moves no load past it.
                self.intrinsic("sideeffect", "void", [])
            case Op.SPILL_REGISTERS:
                if not self.module.triple.startswith("wasm"):
                    self.intrinsic("eh.unwind.init", "void", [])
            case Op.SPIN_HINT:
                if hint := _SPIN_HINTS.get(self.module.triple.partition("-")[0]):
                    self.intrinsic(hint[0], "void", hint[1])
            case _:
                return self._atomic(name, node, values)
        return "zeroinitializer"

    def _atomic(self, name: Op, node: ir.Prim, values: Sequence[str]) -> str:
        number = node.type if name is Op.ATOMIC_LOAD else node.operands[1].type
        kind, ordering = spell(number), f"seq_cst, align {self.layout.size(number)}"
        if name is Op.ATOMIC_LOAD:
            return self.compute(f"load atomic {kind}, ptr {values[0]} {ordering}")
        if name is Op.ATOMIC_STORE:
            self.emit(f"store atomic {kind} {values[1]}, ptr {values[0]} {ordering}")
            return "zeroinitializer"
        change = {Op.ATOMIC_ADD: "add", Op.ATOMIC_SWAP: "xchg"}[name]
        return self.compute(f"atomicrmw {change} ptr {values[0]}, {kind} {values[1]} {ordering}")
