"""What the functions of one module share: names, declarations, data and metadata."""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache

from tidemill.compiler.backend.llvm.data import DataWriter
from tidemill.compiler.backend.llvm.spelling import global_name, quoted, shortened, spell
from tidemill.compiler.backend.llvm.text import Definition, Module
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import Checked
from tidemill.compiler.syntax.source import Line, Span

LARGEST_SPREAD = 48  # Bytes.


class Globals:
    def __init__(self, checked: Checked, triple: str) -> None:
        self.checked = checked
        self.layout = checked.layout
        self.triple = triple
        self._written = Module(triple)
        self.data = DataWriter(checked, self._written.definitions, self.name_of)
        self.names: dict[ir.Function, str] = {}
        self._pending: list[ir.Function] = []
        self._declarations = self._written.declarations
        self._tags: dict[str, str] = {}
        self.first_lines: dict[str, Line] = {}  # What each variable of `line_in` is set to.
        self._line_names: dict[ir.Function, dict[Line | None, str]] = {}
        self.spread, self.field_tag = cache(self._spread), cache(_field_tag)
        self.rarely = self.node('!{!"branch_weights", i32 1, i32 2000}')

    def name_of(self, function: ir.Function) -> str:
        """Return a function's name, and see that it is defined or declared."""
        if function not in self.names:
            symbol = function.symbol
            if function.linkage == "private":
                symbol = shortened(symbol)
            self.names[function] = global_name(symbol)
            self._pending.append(function)
        return self.names[function]

    def fails(self, function: ir.Function) -> bool:
        return function in self.checked.failing

    def returned(self, result: types.Type, fails: bool) -> str:
        """Spell what a function returns."""
        if not self.layout.size(result):
            return "i1" if fails else "void"
        return f"{{{spell(result)}, i1}}" if fails else spell(result)

    def _spread(self, kind: types.Type) -> Sequence[types.Type]:
        """List a value's parts if a call passes them one by one, or else nothing."""
        return kind.parts if 0 < self.layout.size(kind) <= LARGEST_SPREAD else ()

    def passed(self, kind: types.Type) -> list[str]:
        """Spell the parameters that a value is passed as."""
        if parts := self.spread(kind):
            return [each for part in parts for each in self.passed(part)]
        return [spell(kind)] if self.layout.size(kind) else []

    def declare(self, name: str, result: str, parameters: Iterable[str]) -> None:
        self._declarations[name] = f"declare {result} {name}({', '.join(parameters)})"

    def node(self, text: str) -> str:
        """Add a metadata node, in which `SELF` is its own name."""
        number = zlib.crc32(text.encode()) >> 1
        while True:
            name = f"!{number}"
            node = text.replace("!{SELF", "!{" + name)
            if self._written.metadata.setdefault(name, node) == node:
                return name
            number += 1

    def tag(self, name: str) -> str:
        """Return the alias tag of a field. Accesses with different tags never overlap."""
        if name not in self._tags:
            root = self.node('!{!"tidemill"}')
            kind = self.node(f"!{{!{quoted(name.encode())}, {root}, i64 0}}")
            self._tags[name] = self.node(f"!{{{kind}, {kind}, i64 0}}")
        return self._tags[name]

    def line_in(self, function: ir.Function, span: Span) -> tuple[str, int]:
        """Give a line of source as a variable that is set at load, and what to add to that.

        So a function that has only moved in its file keeps its text. A line from elsewhere, such
        as a field's default, can move apart from it, and has a variable to itself.
        """
        place = span.source.path, span.line
        is_own = function.decl and function.decl.node.span.holds(span)
        known = self._line_names.setdefault(function, {})
        name = known.setdefault(
            None if is_own else place,
            global_name(f"line {len(known)} of {shortened(function.symbol)}"),
        )
        self._written.definitions[name] = Definition("", "global i64 0, align 8", "unique")
        return name, span.line - self.first_lines.setdefault(name, place)[1]


def _field_tag(owner: types.Type, index: int) -> str:
    """Name a field alike in every class that has it."""
    if isinstance(owner, types.Class):
        first = next(each for each in reversed(owner.lineage()) if index < len(each.fields))
        return f"{first.decl.symbol}.{index}"
    return f"tuple.{spell(owner.parts[index])}" if isinstance(owner, types.Tuple) else ""
