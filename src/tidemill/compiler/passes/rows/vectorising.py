"""Choosing how a row loop becomes a vector loop: by LLVM, with some help, or in lanes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type
from tidemill.compiler.passes.lanes.flat import DIVISIONS, is_pure
from tidemill.compiler.passes.lanes.flattening import Flattener
from tidemill.compiler.passes.lanes.gain import is_wasteful
from tidemill.compiler.passes.lanes.structuring import structured
from tidemill.compiler.passes.lanes.trees import Unsuitable
from tidemill.engine.world.storage.runner import STRIP

MOST_NODES = 4000  # Of a loop's body with all its calls inlined.
ROLLED = "unroll.disable"
INTERLEAVE = "interleave.count, i32 2"  # Two vectors at a time hide the latency of selects.
SCALAR = ("vectorize.width, i32 1", "interleave.count, i32 1")
# For wasm, LLVM would take four rows at a time, and pack and store their flags each time.
WHOLE_STRIP = f"vectorize.width, i32 {STRIP}"


def needs_lanes(body: ir.Function, columns: Iterable[Type], writes_shared: bool) -> bool:
    """Say whether LLVM would leave the loop around a body scalar."""
    branches = 0
    for function in _reached(body):
        if function.body is None or any(map(_is_obstacle, function.nodes)):
            return True
        branches += sum(isinstance(node, ir.If) for node in function.nodes)
    # On integers, LLVM takes each branch to be free and half as likely. It does find sums.
    return branches > 1 and not (writes_shared or _are_floats(columns))


def is_straight(program: Program, body: ir.Function) -> bool:
    """Say whether a body is only branches and arithmetic that suits vectors, and so cannot fail."""
    arguments = [
        ir.AddressOf(each.type, ir.Local(each.type.target))
        if isinstance(each.type, types.Reference | types.Pointer)
        else ir.Local(each.type)
        for each in body.parameters
    ]
    flat = Flattener(program, ir.Local(types.INT), {}, may_load=False)
    try:
        flat.run([ir.Do(ir.Call(body.result, body, arguments))])
    except Unsuitable:
        return False
    return not is_wasteful(structured(flat.out), lambda _: True) and not any(
        isinstance(node, ir.Fail | ir.Loop | ir.Call | ir.Element) or _is_wide_product(node)
        for node in ir.walk(flat.out)
    )


def lane_count(bits: int) -> int:
    """Take two vectors of rows, to hide latency."""
    return bits // 32 * 2


class LoopChoices(NamedTuple):
    """How to write a loop that is left to LLVM."""

    hints: Sequence[str] = (ROLLED,)
    scans_flags: bool = False  # After each strip. Otherwise the engine does, after the range.


def prepare_loop(
    program: Program, body: ir.Function, columns: Iterable[Type], flags: bool, in_strips: bool
) -> LoopChoices:
    """Inline what a body calls, if that may let LLVM vectorise it, and choose its loop's form.

    Scanning flags takes no time in a loop that waits for its prefetches. Wasm has none, so there
    it would hold back the loads of the next strips.
    """
    inlined = _inlinable(body)
    for function in inlined:
        function.attributes.add("alwaysinline")
    has_floats = any(isinstance(kind, types.Float) for kind in columns)
    flags_strips, is_wasm = flags and in_strips, program.layout.is_wasm
    hints = [ROLLED]
    if any(_is_wide_product(node) for function in inlined for node in function.nodes):
        hints += SCALAR
    elif flags_strips and is_wasm:
        hints.append(WHOLE_STRIP)
    elif inlined and (_are_floats(columns) or (has_floats and not flags)):
        hints.append(INTERLEAVE)
    return LoopChoices(hints, scans_flags=flags_strips and not is_wasm)


def _inlinable(body: ir.Function) -> list[ir.Function]:
    """List a body and what it calls, or nothing if they are too much for a vector loop."""
    found, size = [], 0
    for function in _reached(body):
        if function.result is types.NEVER or "cold" in function.attributes or is_pure(function):
            continue
        size += len(function.nodes)
        has_loop = any(isinstance(node, ir.Loop | ir.Each) for node in function.nodes)
        if function.body is None or has_loop or size > MOST_NODES:
            return []
        found.append(function)
    return found


def _reached(body: ir.Function) -> Iterator[ir.Function]:
    """Yield a function and, once for each call, all that it calls on its usual paths."""
    pending = [body]
    for function in pending:
        yield function
        if function.result is not types.NEVER and "cold" not in function.attributes:
            pending += filter(None, map(ir.callee_of, function.references))
        if len(pending) > MOST_NODES:
            return


def _is_obstacle(node: ir.Node) -> bool:
    if isinstance(node, ir.Prim):
        is_division = node.operation in DIVISIONS
        return _is_wide_product(node) or (is_division and isinstance(node.type, types.Int))
    return isinstance(node, ir.Loop | ir.Each | ir.Element | ir.Fail)


def _is_wide_product(node: ir.Node) -> bool:
    """Recognise the step of a hash or a generator, which LLVM would vectorise at a loss."""
    return isinstance(node, ir.Prim) and node.operation is Op.MUL and node.type is types.UINT64


def _are_floats(columns: Iterable[Type]) -> bool:
    return all(isinstance(kind, types.Float) for kind in columns)
