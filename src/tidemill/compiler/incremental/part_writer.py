"""Writing one part of a program after another as LLVM IR, and each function only once."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from tidemill.compiler.backend.llvm.linkage import Graph, uses_in
from tidemill.compiler.backend.llvm.module import ModuleWriter
from tidemill.compiler.backend.llvm.spelling import global_name
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import ENTRY_PREFIX, REVISE
from tidemill.compiler.build import lower
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.checked import Checked
from tidemill.compiler.passes.safepoints import place_safepoints
from tidemill.compiler.pipeline import Assembly
from tidemill.compiler.syntax.source import Line, Span


class PartWriter(ModuleWriter):
    """It leaves each function's body as it found it, for the passes of the next part."""

    def __init__(self, checked: Checked, triple: str) -> None:
        super().__init__(checked, triple)
        self.uses_of = cache(uses_in)
        self._lowered: dict[ir.Function, tuple[ir.Version, ir.Version]] = {}  # Before, and after.
        self._terms: dict[ir.Function, object] = {}  # What each one's text was written on.
        self._first_spans: dict[str, Span] = {}

    def write_part(self, checked: Checked, entry: ir.Function) -> Graph:
        """Write what is new or outdated, and return all that an entry reaches."""
        self.checked = checked
        self.data.resume(checked)
        with self._lowering():
            assert checked.safepoints
            place_safepoints(checked, checked.safepoints)
            terms = {function: self._terms_of(function) for function in checked.calls}
            for function in (f for f, now in terms.items() if self._terms.get(f, now) != now):
                self._forget_lines(function)
                self._pending += [function] * (function in self.names)
            self._terms |= terms
            self._write_entry(REVISE, entry)
            self._write_pending()
        self._finish()
        return self.graph_from(REVISE)

    def _terms_of(self, function: ir.Function) -> object:
        """Give all that a function's text depends on, which other functions have a say in."""
        points = self.checked.safepoints
        assert points
        return (
            id(function.body),  # `_lowered` keeps it alive.
            frozenset(function.attributes),
            (function in points.holding, function in points.entries),
            points.loops.intersection(function.nodes_of(ir.Loop)),
            self.checked.failing.intersection((function, *function.callees)),
        )

    @contextmanager
    def _lowering(self) -> Iterator[None]:
        found = {each: each.version for each in self.checked.calls if each.body is not None}
        known = {f for f in found if f in self._lowered and self._lowered[f][0] is found[f]}
        for function in known:
            function.version = self._lowered[function][1]
        lower(function for function in found if function not in known)
        yield
        for function, before in found.items():
            self._lowered[function] = before, function.version
            function.version = before

    def graph_from(self, *entries: str) -> Graph:
        """Return the part of the module that some entries reach."""
        written = self._written.definitions
        found = {name: written[name] for name in (global_name(ENTRY_PREFIX + e) for e in entries)}
        pending = list(found.values())
        for definition in pending:
            fresh = {u for u, _ in self.uses_of(definition.body) if u in written and u not in found}
            found |= {name: written[name] for name in fresh}
            pending += map(written.__getitem__, fresh)
        in_order = {name: each for name, each in written.items() if name in found}
        return Graph(replace(self._written, definitions=in_order), self.uses_of)

    def line_in(self, function: ir.Function, span: Span) -> tuple[str, int]:
        name, past = super().line_in(function, span)
        self._first_spans.setdefault(name, span)
        return name, past

    def current_line(self, variable: str) -> Line:
        return self._first_spans[variable].place

    def forget(self, functions: Collection[ir.Function]) -> None:
        """Give up the names of some functions, which nothing that is left may use."""
        for function in functions:
            self._lowered.pop(function, None)
            self._terms.pop(function, None)
            self._written.definitions.pop(self.names.pop(function, ""), None)
            self._forget_lines(function)

    def _forget_lines(self, function: ir.Function) -> None:
        for name in self._line_names.pop(function, {}).values():
            del self.first_lines[name], self._first_spans[name], self._written.definitions[name]


def writer_of(unit: Assembly, target: Target) -> PartWriter:
    found: PartWriter = unit.program.memo(
        PartWriter, lambda: PartWriter(unit.checked, target.triple)
    )
    return found
