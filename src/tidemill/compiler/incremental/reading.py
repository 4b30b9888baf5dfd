"""What each checked function read, gathered for all that some roots reach."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tidemill.compiler.check.core.model.learning import ERROR_ARGUMENTS, key_in
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations.awaiting import is_async
from tidemill.compiler.check.core.stored import dispatch
from tidemill.compiler.game.model.registry import Key, Selection, registry_of
from tidemill.compiler.incremental.record import ERRORS, LAZY, STORED, TASKS, Record
from tidemill.compiler.incremental.shapes import Named, Shapes
from tidemill.compiler.incremental.source.edits import is_prefab
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import fields_demanded, reachable
from tidemill.compiler.pipeline import Assembly
from tidemill.compiler.syntax.source import Line

LINKS = "links "
# The host never asks whether a game links these packages of the engine.
_UNREMARKED = tuple(
    f"tidemill.engine.{name}." for name in ("core", "library", "math", "grids", "world", "kit")
)


def name_of(key: Key) -> str:
    """Name something that the registry numbers, alike in every build."""
    if isinstance(key, types.Type):
        return key.symbol
    return repr(key if isinstance(key, str) else [getattr(each, "symbol", each) for each in key])


def is_bundle(name: str) -> bool:
    return name.startswith("['") or name == "[]"


def is_games(function: ir.Function) -> bool:
    return function.decl is not None and not function.decl.home.trusted


def is_shaded(function: ir.Function) -> bool:
    """Say whether a function, and all that it calls, is also compiled for the GPU."""
    return function.decl is not None and bool(function.decl.traits.shaded)


def line_of(function: ir.Function) -> Line:
    assert function.decl
    return function.decl.node.span.place


def is_steady(symbol: str) -> bool:
    """Say whether a symbol names one thing, whatever else has been checked."""
    return "#" not in symbol and "<" not in symbol


def types_in(function: ir.Function) -> set[types.Type]:
    kinds = {node.type for node in function.nodes if isinstance(node, ir.Expr)}
    kinds.update(node.subject for node in function.references if isinstance(node, ir.InfoOf))
    return kinds.union([function.result], (each.type for each in function.parameters))


def _lazy_uses(program: Program) -> dict[Named, list[str]]:
    """Say what each lazy subclass is used as. Its number among its like goes into hashes."""
    found: dict[Named, list[str]] = {}
    for key, known in program.memos().items():
        is_list = type(key) is tuple and key[0] == "lazy_subclasses"
        for number, kind in enumerate(known if is_list else ()):
            if kind.traits.lazy_subclass:
                found.setdefault(kind, []).append(f"uses {kind.symbol} as subclass {number}")
    return found


class Reads(NamedTuple):
    """Of one function alone, or of several."""

    lines: set[Line]
    kinds: set[Named]
    ties: set[str]
    footprint: set[str]
    roots: set[str]  # The labels of those of the data image.


class Reader:
    """It must be used before generators are inlined.

    For a part, `rest` is the record of the whole game.
    """

    def __init__(self, unit: Assembly, shapes: Shapes, rest: Record | None) -> None:
        self._program, self._calls, self._shapes = unit.program, unit.checked.calls, shapes
        self.cells: dict[str, ir.Data] = {}  # The constants with an identity that were met.
        self._lazy = _lazy_uses(unit.program)
        self._has_lazy = bool(self._lazy or (rest and LAZY in rest.ties()))
        self.storable = shapes.cells_under(shapes.numbered).union(rest.storable if rest else ())
        self.copyable = self._copyable()
        self.unstorable = shapes.cells_under(each.type for each in self.copyable)
        self.prefab_files = [(path, 1) for path in filter(is_prefab, unit.declarations.texts)]
        self._own, self._ties_of = cache(self._read), cache(shapes.ties)

    def _copyable(self) -> set[ir.Data]:
        """Find the constants that no world can hold, so that nothing could tell one from its copy.

        The classes of the others count as `storable` too.
        """
        number_of = self._program.python.capture.number_of
        nodes = (node for function in self._calls for node in function.references)
        found = {n for n in nodes if isinstance(n, ir.Data) and number_of(n.source) is not None}
        classes = {kind: self._shapes.cells_under([kind]) for kind in {each.type for each in found}}
        while held := {n for n in found if n.root is not None or classes[n.type] & self.storable}:
            self.storable.update(*(classes[each.type] for each in held))
            found -= held
        return found

    def reached(self, roots: Iterable[ir.Function]) -> list[ir.Function]:
        """List what some functions reach, in the order that checking them alone would."""
        found, pending = dict[ir.Function, None](), list(roots)[::-1]
        while pending:
            if (function := pending.pop()) not in found:
                found[function] = None
                pending += reversed(self._calls.get(function) or function.callees)
        return list(found)

    def of(self, functions: Sequence[ir.Function], kinds: Iterable[Named] = ()) -> Reads:
        found = Reads(set(), set(kinds), set(), set(), set())
        for own in map(self._own, functions):
            for whole, part in zip(found, own):
                whole.update(part)  # type: ignore[attr-defined]
        found.ties.update(*map(self._ties_of, found.kinds))
        found.ties.update([ERRORS] * (ERROR_ARGUMENTS in self._program.learnt.types))
        if lazy := found.kinds & self._lazy.keys():
            found.ties.add(LAZY)
            found.footprint.update(use for each in lazy for use in self._lazy[each])
        return found

    def numbered_by(self, functions: Iterable[ir.Function]) -> list[Key]:
        asked = registry_of(self._program).asked
        keys = (key for each in functions for key in asked.get(each, ()))
        return [key for key in keys if not isinstance(key, Selection)]

    def _read(self, function: ir.Function) -> Reads:
        found = Reads(set(), set(), set(self._ties(function)), set(), set())
        for node in function.references:
            if isinstance(node, ir.Data):
                self._note_constant(node, found)
        found.kinds.update(*map(self._shapes.within, function.fact(types_in)))
        if is_games(function):
            found.lines.add(line_of(function))
        elif "prefab" in function.attributes:
            found.lines.update(self.prefab_files)
        found.footprint.update(self._footprint(function))
        return found

    def _note_constant(self, node: ir.Data, found: Reads) -> None:
        number = self._program.python.capture.number_of(node.source)
        if number is not None and node not in self.copyable:
            self.cells[label := f"has constant {number}: {node.type.symbol}"] = node
            found.footprint.add(label)
            found.roots.update([label] * (node.root is not None))

    def _footprint(self, function: ir.Function) -> Iterator[str]:
        yield from (f"demands {kind.symbol} {name}" for kind, name in fields_demanded([function]))
        for key, changes in self._program.variable_uses.get(function, ()):
            yield f"{'changes' if changes else 'names'} the variable {key}"
        if (decl := function.decl) is None:
            return
        if is_shaded(function):
            yield f"shades {function.symbol}"
        if function.linkage == "shared" and not decl.home.name.startswith(_UNREMARKED):
            yield LINKS + decl.home.name
        if decl.name == "ask_to_start_prefab":
            yield "starts a prefab"

    def _ties(self, function: ir.Function) -> Iterator[str]:
        """Yield what makes a function's code depend on code that does not call it."""
        if function.decl and function.decl.traits.late and self._has_lazy:
            yield LAZY
        if is_shaded(function) and not is_steady(function.symbol):
            yield "shaders"
        if dispatch.involves(self._program, function):
            yield STORED
        if is_async(function):
            yield TASKS
        if self._shapes.learnt and (name := key_in(function, None)[0]) in self._shapes.learnt:
            yield f"function {name}"
        if "counted" in function.attributes:  # The first of a cycle to be met counts its depth.
            calls = self._calls
            cycle = [f for f in reachable([function], calls) if function in reachable([f], calls)]
            if len(cycle) > 1 and (own := [f.decl.symbol for f in cycle if f.decl and is_games(f)]):
                yield f"cycle {min(own)}"
