"""A whole checked program, as the back ends receive it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import TypeVar

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Layout
from tidemill.compiler.ir.stable_names import stable_name
from tidemill.engine.core.primitives.reflect import Needs

T = TypeVar("T")
U = TypeVar("U")


@dataclass
class Safepoints:
    """Where a game may stop to sweep its scratch arena."""

    sweep: ir.Function
    routines: set[ir.Function]  # What the engine calls to run each one.
    loops: set[ir.Node] = field(default_factory=set)  # At the top of each round of these.
    entries: set[ir.Function] = field(default_factory=set)  # At the start of these.
    sweeping: set[ir.Function] = field(default_factory=set)  # All that may reach one.
    holding: set[ir.Function] = field(default_factory=set)  # No sweep may happen within these.


@dataclass
class Checked:
    """Every function that the roots reach, with what their types need at run time."""

    layout: Layout
    type_info: types.Class
    note_frame: ir.Function  # Adds a line to a traceback.
    calls: dict[ir.Function, list[ir.Function]] = field(default_factory=dict)
    failing: set[ir.Function] = field(default_factory=set)
    subclasses: dict[types.Type, list[types.Class]] = field(default_factory=dict)
    restorers: dict[types.Type, ir.Function] = field(default_factory=dict)
    defaults: dict[types.Field, ir.Function] = field(default_factory=dict)  # For `Part.default`.
    needs: dict[types.Field, Needs] = field(default_factory=dict)  # `Part.needs`, if anything.
    unset: set[tuple[types.Type, types.Field]] = field(default_factory=set)  # `Part.may_be_unset`.
    safepoints: Safepoints | None = None  # Only a game has them.
    roots: list[ir.Data] = field(default_factory=list)  # Of the data image. Others are code.
    listings: set[str] | None = None  # For part of a game: the symbols of the whole image's.


def type_key(kind: types.Type) -> int:
    """Return the number that names a type in every object file: its `TypeInfo.key`."""
    return int.from_bytes(
        blake2b(stable_name(kind.symbol).encode(), digest_size=8).digest(), "little"
    )


def fields_demanded(functions: Iterable[ir.Function]) -> set[tuple[types.Class, str]]:
    """Find the `on_demand` fields that some functions name, each with the class that has it."""
    return {demanded for each in functions for demanded in each.fact(_demanded_by)}


def _demanded_by(function: ir.Function) -> set[tuple[types.Class, str]]:
    places = {(use.owner.type, use.index) for use in function.nodes_of(ir.Field)}
    cells = ((k, at) for k, at in places if isinstance(k, types.Class) and types.is_cell(k))
    fields = (kind.fields[index] for kind, index in cells)
    return {(each.owner, each.name) for each in fields if each.options.get("on_demand")}


def reachable(starts: Iterable[T], edges: Mapping[T, Iterable[T]]) -> set[T]:
    """Return some nodes of a graph, and all that they lead to."""
    found = set(starts)
    pending = list(found)
    while pending:
        fresh = set(edges.get(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return found


def reversed_edges(edges: Mapping[T, Iterable[U]]) -> dict[U, list[T]]:
    callers: dict[U, list[T]] = {}
    for caller, callees in edges.items():
        for callee in callees:
            callers.setdefault(callee, []).append(caller)
    return callers


def cycle_breakers(edges: Mapping[ir.Function, Iterable[ir.Function]]) -> set[ir.Function]:
    """Return functions of which every cycle of calls has at least one."""
    breakers: set[ir.Function] = set()
    open_path: dict[ir.Function, Iterator[ir.Function]] = {}
    seen: set[ir.Function] = set()
    for root in edges:
        if root not in seen:
            seen.add(root)
            open_path[root] = iter(edges[root])
        while open_path:
            callee = next(open_path[next(reversed(open_path))], None)
            if callee is None:
                open_path.popitem()
            elif callee in open_path:
                breakers.add(callee)
            elif callee not in seen:
                seen.add(callee)
                open_path[callee] = iter(edges.get(callee, ()))
    return breakers
