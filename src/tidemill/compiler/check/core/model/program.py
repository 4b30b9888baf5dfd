"""The tables that one build shares, and the setting in which a piece of syntax is read."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from tidemill.compiler.check.core.model.inference import Hints
from tidemill.compiler.check.core.model.learning import Learnt, Resolver, VariableKey
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Layout
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.symbols import (
    Captured,
    ClassDecl,
    EnumDecl,
    Language,
    Namespace,
    Symbol,
    TypeVariable,
)
from tidemill.engine.library import index

if TYPE_CHECKING:
    from tidemill.compiler.check.core.model.builder import Builder
    from tidemill.compiler.check.core.model.checker import Checker

LARGEST_BY_VALUE = 256  # Bytes.
UNKNOWN = Type("<being inferred>")  # As a function's result.


class Program:
    """What one build has made so far: its types, its constants and its function instances.

    Checking is on demand. A function is declared when a call first needs it, and its body is
    checked when `reachability` gets to it, or sooner if its result is inferred.
    `unit` names the engine module being built, whose plain functions are otherwise only linked.
    """

    def __init__(
        self,
        checker_for: Callable[[Language], type[Checker]],
        python: PythonFront,
        pointer_size: int,
        unit: str,
        learnt: Learnt | None = None,
    ) -> None:
        self.learnt = learnt or Learnt()
        self.resolve = Resolver(self.learnt, self.class_type, self.enum_type, self.hook_type, self)
        self.checker_for = checker_for
        self.layout = Layout(pointer_size)
        self.python = python
        self.unit = unit
        self.asserts = os.environ.get("TIDEMILL_CHECKED") == "1"  # In engine code.
        self.diagnostics: list[Diagnostic] = []
        self.instances: dict[Hashable, ir.Function] = {}
        self.unchecked: dict[ir.Function, Callable[[], None]] = {}
        # How each function was checked, and the body that this gave it.
        self.as_checked: dict[ir.Function, tuple[Callable[[], None], object]] = {}
        self.problems: dict[ir.Function, list[Diagnostic]] = {}
        self.users: dict[ir.Function, set[ir.Function]] = defaultdict(set)  # Who asked for each.
        self.checking: list[ir.Function] = []
        self.writing: ir.Function | None = None  # The innermost being checked or generated.
        # Those whose results are being inferred, with what calls of them have assumed meanwhile.
        self.inferring: dict[ir.Function, set[Type]] = {}
        self.inferred: set[ir.Function] = set()  # Those whose results have been.
        self.earlier_results: dict[ir.Function, Type] = {}  # Of those that must be inferred again.
        self.constants: dict[Hashable, ir.Expr] = {}
        self.texts: dict[ir.Expr, str] = {}  # What each constant `str` says.
        self.templates: dict[ir.Expr, str] = {}  # The name of each module-level record.
        # The top-level values that were read, by name, and then by module and name.
        self.captured: dict[str, dict[VariableKey, Captured]] = {}
        # The module variables that each function names, and whether it is seen to change them.
        self.variable_uses: dict[ir.Function | None, set[tuple[VariableKey, bool]]] = {}
        # In a game with prefabs, what checks a `spawn` or a `Scene.load` that names one.
        self.expand_spawn: Callable[..., ir.Expr | None] | None = None
        self._memos: dict[Hashable, Any] = {}
        self._symbols: dict[str, int] = {}

    def successor(self) -> Program:
        """Start the next round of checking, with nothing but what has been learnt."""
        size = self.layout.pointer_size
        return Program(self.checker_for, self.python, size, self.unit, self.learnt)

    def memo(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Return what `make` gave the first time that this key was asked for."""
        if key not in self._memos:
            self._memos[key] = make()
        return self._memos[key]

    def memos(self) -> Mapping[Hashable, Any]:
        return self._memos

    def unique(self, symbol: str) -> str:
        self._symbols[symbol] = count = self._symbols.get(symbol, 0) + 1
        return symbol if count == 1 else f"{symbol}#{count}"

    def release_symbols(self, symbols: Iterable[str]) -> None:
        """Let `unique` give some symbols again, unless it has given a namesake."""
        for symbol in symbols:
            if self._symbols.get(symbol) == 1:
                del self._symbols[symbol]

    def check_again(self, function: ir.Function) -> None:
        """Put a function back as it was declared."""
        if function in self.as_checked:
            self.unchecked[function], _ = self.as_checked.pop(function)
            function.body, function.restrictions = None, set()
            self.variable_uses.pop(function, None)
            if function in self.inferred:
                self.earlier_results[function], function.result = function.result, UNKNOWN

    def forget(self, functions: set[ir.Function]) -> None:
        """Drop some functions, with all their `users`, so that each is made again if asked for."""
        tables: tuple[dict[Hashable, Any], ...] = self.instances, self._memos
        for table in tables:
            for key in [k for k, f in table.items() if type(f) is ir.Function and f in functions]:
                del table[key]
        for function in functions:
            self.unchecked.pop(function, None)
            self.as_checked.pop(function, None)
            self.problems.pop(function, None)
            self.users.pop(function, None)
            self.earlier_results.pop(function, None)
            self.variable_uses.pop(function, None)
        self.release_symbols(each.symbol for each in functions)
        for users in (self.inferred, *self.users.values()):
            if not users.isdisjoint(functions):
                users -= functions

    def forget_types(self, is_stale: Callable[[Type], bool]) -> None:
        """Drop some types, which no function that is left may use, and what was made for them."""
        tables: tuple[dict[Hashable, Any], ...] = self.constants, self._memos
        for table in tables:
            for key in [key for key, made in table.items() if has_type((key, made), is_stale)]:
                del table[key]

    def hook(self, name: str) -> Symbol:
        """Return one of `engine.library.index.HOOKS`."""
        found: Symbol = self.memo(("hook", name), lambda: self.python.engine(index.HOOKS[name]))
        return found

    def hook_type(self, name: str, *arguments: Type) -> types.Class:
        decl = self.hook(name)
        assert isinstance(decl, ClassDecl)
        return self.class_type(decl, arguments)

    def is_large(self, kind: Type) -> bool:
        """Say whether a value is large enough to pass by address, where that cannot be observed."""
        return self.layout.size(kind) > LARGEST_BY_VALUE

    def class_type(self, decl: ClassDecl, arguments: Iterable[Type] = ()) -> types.Class:
        key = tuple(arguments)
        found: types.Class = self.memo((decl, key), lambda: types.Class(decl, key, self._fill))
        return found

    def _fill(self, kind: types.Class, shape: types.Shape) -> None:
        self.checker_for(kind.decl.home.language).declare_fields(self, kind, shape)

    def enum_type(self, decl: EnumDecl) -> types.Enum:
        found: types.Enum = self.memo(decl, lambda: types.Enum(decl))
        return found

    def generate(
        self,
        symbol: str,
        parameters: Sequence[ir.Local],
        result: Type,
        build: Callable[[Builder], None],
        home: Namespace | None = None,
    ) -> ir.Function:
        """Make a function whose statements `build` emits, with the engine's rights by default."""
        function = ir.Function(self.unique(symbol), list(parameters), result)
        body = Setting(self, home or self.python.namespace(vars(index))).checker(function)
        outer, self.writing = self.writing, function
        try:
            with body.collect() as function.body, body.reporting():
                build(body)
        finally:
            self.writing = outer
        self.problems[function] = body.diagnostics
        return function

    def check(self, function: ir.Function) -> None:
        """Check a function's body now, unless that was done."""
        if check_body := self.unchecked.pop(function, None):
            self.python.poll()
            self.checking.append(function)
            outer, self.writing = self.writing, function
            try:
                check_body()
                self.as_checked[function] = check_body, function.body
            finally:
                self.checking.pop()
                self.writing = outer


def has_type(key: object, test: Callable[[Type], bool]) -> bool:
    """Say whether a key, or what is kept under one, has a type that passes a test."""
    if isinstance(key, tuple):
        return any(has_type(each, test) for each in key)
    kind = key.type if isinstance(key, ir.Expr) else key
    return isinstance(kind, Type) and test(kind)


@dataclass(slots=True)
class Setting:
    """Where a piece of syntax is read: its namespace, and what its type variables stand for."""

    program: Program
    home: Namespace
    bindings: Mapping[TypeVariable, Type] = field(default_factory=dict)
    owner: Type | None = None  # `Self`.
    values: Mapping[str, Type] = field(default_factory=dict)  # Variables that hold a type.
    aliases: tuple[object, ...] = ()  # Those that are being spelt out.
    aim: Type | None = None  # What a lambda's caller wants, in case it returns such as `[]`.
    shading: bool = False  # In a shader or what it calls, where every float is worked in 32 bits.

    @property
    def real(self) -> types.Float:
        """The type of a float literal that meets no other float, and of `int / int`."""
        return types.FLOAT32 if self.home.single or self.shading else types.FLOAT

    @property
    def rules(self) -> type[Checker]:
        """The checker of this place's language."""
        return self.program.checker_for(self.home.language)

    def checker(self, function: ir.Function, hints: Hints | None = None) -> Checker:
        """Start a pass over a function that is written here."""
        return self.rules(self, function, hints)

    def binding(self, bindings: Mapping[TypeVariable, Type]) -> Setting:
        return replace(self, bindings={**self.bindings, **bindings}) if bindings else self
