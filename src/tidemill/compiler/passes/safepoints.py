"""Choosing where a game may stop to free its garbage. See `engine/core/memory/sweeping.py`.

Code can run for long only in a loop, by recursion, or as a routine that the engine calls often. So
each of those gets a safepoint if it may allocate, and one that allocates nothing stays as it is.
Missing a safepoint only delays a sweep, so it is enough to guess what linked functions allocate.

The engine also calls the game back for defaults, `__restored__` and the like, while it holds cells
where no sweep would find them. Those functions hold sweeps off.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import Checked, Safepoints, reachable, reversed_edges
from tidemill.engine.library.index import SYMBOLS

_TELLING = {ir.Call, ir.Each, ir.CodeOf, ir.Try, ir.If, ir.Loop}


class _Calls(NamedTuple):
    callees: set[ir.Function]
    is_opaque: bool

    def allocate(self, allocating: set[ir.Function]) -> bool:
        return self.is_opaque or not allocating.isdisjoint(self.callees)


def place_safepoints(checked: Checked, found: Safepoints) -> None:
    """Fill in the safepoints of a game whose generators have been inlined."""
    callers = reversed_edges({each: each.callees for each in checked.calls})
    allocating = _allocating(checked)
    for function in checked.calls:
        loops = function.fact(_loops) if _may_allocate(function, allocating) else {}
        stops = [loop for loop, calls in loops.items() if calls.allocate(allocating)]
        found.loops.update(stops)
        repeats = "counted" in function.attributes or function in found.routines
        if repeats and function in allocating:
            found.entries.add(function)
        if stops or function in found.entries:
            found.sweeping.add(function)
    indirect = (each for each in checked.calls if each.fact(_calls_indirectly))
    found.sweeping = reachable([*found.sweeping, *indirect], callers)
    nodes = (node for function in checked.calls for node in function.references)
    called_back = {node.function for node in nodes if isinstance(node, ir.CodeOf)}
    called_back |= {*checked.restorers.values(), *checked.defaults.values()}
    found.holding = (called_back & found.sweeping) - found.routines
    checked.failing.add(found.sweep)  # As every linked function is taken to.


def first_allocation(checked: Checked, function: ir.Function) -> ir.Node | None:
    """Find where a function may allocate, itself or through a call, other than to raise."""
    allocating = _allocating(checked)
    nodes = _unfailing(function.nodes)
    return next((n for n in nodes if _is_opaque(n) or ir.callee_of(n) in allocating), None)


def _allocating(checked: Checked) -> set[ir.Function]:
    """Return the functions that may allocate and then carry on."""
    sources, callees = [], {}
    for function in (each for each in checked.calls if each.result is not types.NEVER):
        callees[function], is_opaque = function.fact(_unfailing_calls)
        if is_opaque or function.fact(_is_source):
            sources.append(function)
    return reachable(sources, reversed_edges(callees))


def _is_source(function: ir.Function) -> bool:
    if function.body is not None:
        return bool(function.decl and function.decl.symbol == SYMBOLS["allocate"])
    traits = function.decl.traits if function.decl else None
    given = () if traits and traits.only_result and not traits.changes else function.parameters
    changed = (each.type for each in given if not each.type.traits.text)
    kinds = map(types.unreferenced, (function.result, *changed))
    return any(map(types.holds_cells, kinds))


def _is_indirect(node: ir.Node) -> bool:
    return isinstance(node, ir.Call) and isinstance(node.callee, ir.Expr)


def _is_opaque(node: ir.Node) -> bool:
    """Say whether a node may allocate in a way that `_unfailing` does not show."""
    return _is_indirect(node) or (isinstance(node, ir.Try) and not _only_raises(node.handler))


def _may_allocate(function: ir.Function, allocating: set[ir.Function]) -> bool:
    """Rule out, with no walk, most functions of which no loop allocates."""
    return not allocating.isdisjoint(function.callees) or function.fact(_may_be_opaque)


def _may_be_opaque(function: ir.Function) -> bool:
    return _calls_indirectly(function) or bool(function.nodes_of(ir.Try))


def _calls_indirectly(function: ir.Function) -> bool:
    return any(map(_is_indirect, function.references))


def _loops(function: ir.Function) -> dict[ir.Loop, _Calls]:
    """Find what each loop calls. Inner ones come first, so that no node is visited twice."""
    within: dict[ir.Node, list[ir.Node]] = {}
    loops = function.nodes_of(ir.Loop)
    for loop in reversed(loops):
        own = _unfailing(ir.walk(loop.body, ir.Loop))
        within[loop] = [node for each in own for node in within.get(each, (each,))]
    return {loop: _calls_of(within[loop]) for loop in loops}


def _calls_of(nodes: Sequence[ir.Node]) -> _Calls:
    return _Calls({*filter(None, map(ir.callee_of, nodes))}, any(map(_is_opaque, nodes)))


def _unfailing_calls(function: ir.Function) -> _Calls:
    return _calls_of([node for node in _unfailing(function.nodes) if type(node) is not ir.CodeOf])


def _unfailing(nodes: Iterable[ir.Node]) -> list[ir.Node]:
    """Pick from a walk the calls, addresses, handlers and loops that are not only for raising."""
    found = [node for node in nodes if type(node) in _TELLING]
    branches = [node for node in found if type(node) is ir.If]
    sides = (side for each in branches for side in (each.body, each.otherwise))
    left_out = set[ir.Node](branches).union(*map(ir.walk, filter(_only_raises, sides)))
    return [node for node in found if node not in left_out]


def _only_raises(steps: Sequence[ir.Stmt]) -> bool:
    last = steps[-1] if steps else None
    never_ends = isinstance(last, ir.Do) and last.value.type is types.NEVER
    if not (never_ends or isinstance(last, ir.Fail)):
        return False
    nodes = ir.walk(steps)
    inner = {node.label for node in nodes if isinstance(node, ir.Loop | ir.Block)}
    leaves = any(isinstance(node, ir.Leave) and node.label not in inner for node in nodes)
    return not leaves and not any(isinstance(node, ir.Return) for node in nodes)
