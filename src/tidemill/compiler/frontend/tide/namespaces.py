"""A game's namespaces, and the places in its files from which names are looked up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from tidemill.compiler.frontend.tide.prelude import Prelude
from tidemill.compiler.frontend.tide.spelling import TIDE
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import (
    ClassDecl,
    Definition,
    FunctionDecl,
    Module,
    Overloads,
    Symbol,
    functions_of,
)
from tidemill.compiler.syntax.walk import walk

LARGEST_ALIAS = 256


class Space:
    """One namespace, with what all files declare in it."""

    language, trusted, single = TIDE, False, True

    def __init__(self, name: str = "", parent: Space | None = None) -> None:
        self.name = name
        self.parent = parent
        self.symbols: dict[str, Symbol] = {}
        self._places: dict[str, Span] = {}

    def lookup(self, name: str, span: Span) -> Symbol | None:
        return self.symbols.get(name)

    def names(self) -> Iterable[str]:
        return self.symbols

    def qualify(self, name: str) -> str:
        return f"{self.name}.{name}" if self.name else name

    def outward(self) -> Iterator[Space]:
        space: Space | None = self
        while space:
            yield space
            space = space.parent

    def child(self, name: tree.Name) -> Space:
        """Find or make a namespace inside this one."""
        found = self.symbols.get(name.text)
        if isinstance(found, Module) and isinstance(found.namespace, Space):
            return found.namespace
        space = Space(self.qualify(name.text), self)
        self.declare(name, Module(space))
        return space

    def declare(self, name: tree.Name, symbol: Symbol) -> None:
        self.symbols[name.text] = joined(self.symbols.get(name.text), symbol, name, self._places)


def joined(
    earlier: Symbol | None, symbol: Symbol, name: tree.Name, places: dict[str, Span]
) -> Symbol:
    """Return what a name stands for once it is declared again, which only overloads may be."""
    first = places.setdefault(name.text, name.span)
    if earlier is None:
        return symbol
    functions = functions_of(earlier)
    if functions and isinstance(symbol, FunctionDecl):
        if functions[0].traits.run_as == symbol.traits.run_as:
            return Overloads(name.text, [*functions, symbol])
    where = f"line {first.line}"
    if first.source is not name.span.source:
        where += f" of {first.source.path.replace(chr(92), '/').rpartition('/')[2]}"
    raise Refusal(name.span, f"`{name.text}` is already declared, on {where}", "rename one of them")


@dataclass(frozen=True, eq=False)
class Home:
    """A place in a file. `own` has the type parameters that are in scope."""

    space: Space
    usings: list[Space]
    prelude: Prelude
    own: Mapping[str, Symbol] = field(default_factory=dict)
    language, trusted, single = TIDE, False, True

    @property
    def name(self) -> str:
        return self.space.name

    def within(self, own: Mapping[str, Symbol]) -> Home:
        return replace(self, own={**self.own, **own})

    def lookup(self, name: str, span: Span) -> Symbol | None:
        found = self.own.get(name) or self.declared(name, span)
        # Code cannot name a system or a view, so one never hides a built-in name.
        if found is None or any(f.traits.run_as for f in functions_of(found)):
            return (
                (self.prelude.has(name) or not found) and self.prelude.lookup(name, span)
            ) or found
        return found

    def declared(self, name: str, span: Span) -> Symbol | None:
        """Find one of the game's own names."""
        for space in self.space.outward():
            if name in space.symbols:
                return space.symbols[name]
        holders = [space for space in self.usings if name in space.symbols]
        if len(holders) > 1:
            first, second = (space.qualify(name) for space in holders[:2])
            raise Refusal(span, f"`{name}` could be `{first}` or `{second}`", "write one in full")
        return holders[0].symbols[name] if holders else None

    def names(self) -> Iterable[str]:
        spaces = (*self.space.outward(), *self.usings)
        return [*self.prelude.names(), *(name for space in spaces for name in space.symbols)]

    def resolve(self, node: tree.Expr) -> Symbol | None:
        """Find what a name or a qualified name stands for, looking through aliases."""
        found = self.named(node)
        if isinstance(found, Definition) and found.annotation is None:
            assert isinstance(found.home, Home)
            return found.home.resolve(found.value)
        return found

    def named(self, node: tree.Node) -> Symbol | None:
        found: Symbol | None = None
        if isinstance(node, tree.Name):
            found = self.declared(node.text, node.span) or self.lookup(node.text, node.span)
            if found is None:
                fix = did_you_mean(node.text, self.names(), "declare it")
                raise Refusal(node.span, f"`{node.text}` is not defined", fix)
        elif isinstance(node, tree.Known) and isinstance(node.meaning, ClassDecl):
            found = node.meaning
        elif isinstance(node, tree.Attribute):
            if isinstance(owner := self.named(node.owner), Module):
                if (found := owner.namespace.lookup(node.name, node.span)) is None:
                    fix = did_you_mean(node.name, owner.namespace.names(), "check its namespace")
                    raise Refusal(node.span, f"`{owner.namespace.name}` has no `{node.name}`", fix)
        return found


def check_alias(alias: Definition) -> None:
    """Refuse an alias that leads back to itself or is too long, and cut it off for its users."""
    pending, steps = [alias], 0
    while pending:
        current = pending.pop()
        assert isinstance(current.home, Home)
        for node in walk(current.value):
            try:
                found = current.home.named(node)
            except Refusal:
                continue
            steps += 1
            if found is alias or steps > LARGEST_ALIAS:
                span, alias.value = alias.value.span, tide.Broken(alias.value.span)
                if found is alias:
                    raise Refusal(span, f"`{alias.name}` is defined by itself", "use a struct")
                fix = "use a struct"
                raise Refusal(span, f"`{alias.name}` has more than {LARGEST_ALIAS} parts", fix)
            if isinstance(found, Definition) and found.annotation is None:
                pending.append(found)
