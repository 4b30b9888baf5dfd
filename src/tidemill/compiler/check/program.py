"""One build's checker: the types and the function instances that it has made so far."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from tidemill.compiler.check import annotations as annotation_rules
from tidemill.compiler.check import (  # noqa: F401
    builtins,
    by_name,
    closing,
    functions,
    primitives,
    reflection,
    shapes,
)
from tidemill.compiler.check.annotations import Setting
from tidemill.compiler.check.body import Body
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import ClassDecl, EnumDecl, FunctionDecl, Namespace, Symbol
from tidemill.compiler.typed import ir, types
from tidemill.compiler.typed.checked import Checked
from tidemill.compiler.typed.layout import Layout
from tidemill.compiler.typed.types import Type
from tidemill.engine.library import index

LARGEST_BY_VALUE = 256  # Bytes.


class Program:
    """Checks on demand. Make roots with `instantiate` or `generate`, then call `finish`.

    A function's body is checked when `finish` reaches it, or sooner if its result is inferred.
    `unit` names the engine module being built, whose plain functions are otherwise only linked.
    """

    def __init__(
        self, pointer_size: int = 8, python: PythonFront | None = None, unit: str = ""
    ) -> None:
        self.layout = Layout(pointer_size)
        self.python = python or PythonFront()
        self.unit = unit
        self.asserts = os.environ.get("TIDEMILL_CHECKED") == "1"  # In engine code.
        self.diagnostics: list[Diagnostic] = []
        self.instances: dict[Hashable, ir.Function] = {}
        self.unchecked: dict[ir.Function, Callable[[], None]] = {}
        self.problems: dict[ir.Function, list[Diagnostic]] = {}
        self.checking: list[ir.Function] = []
        self.constants: dict[Hashable, ir.Expr] = {}
        self.texts: dict[ir.Expr, str] = {}  # What each constant `str` says.
        self.templates: dict[ir.Expr, str] = {}  # The name of each module-level record.
        # In a game with prefabs, what checks a `spawn` or a `Scene.load` that names one.
        self.expand_spawn: Callable[..., ir.Expr | None] | None = None
        self._memos: dict[Hashable, Any] = {}
        self._symbols: dict[str, int] = {}

    def memo(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Return what `make` gave the first time that this key was asked for."""
        if key not in self._memos:
            self._memos[key] = make()
        return self._memos[key]

    def unique(self, symbol: str) -> str:
        self._symbols[symbol] = count = self._symbols.get(symbol, 0) + 1
        return symbol if count == 1 else f"{symbol}#{count}"

    def engine(self, path: str) -> Symbol:
        """Return the engine's "module:name"."""
        found: Symbol = self.memo(path, lambda: self.python.engine(path))
        return found

    def hook(self, name: str, dialect: symbols.Dialect | None = None) -> Symbol:
        """Return one of `engine.library.index.HOOKS`, or a dialect's replacement for it."""
        return self.engine((dialect and dialect.hooks.get(name)) or index.HOOKS[name])

    def hook_type(self, name: str, *arguments: Type) -> types.Class:
        decl = self.hook(name)
        assert isinstance(decl, ClassDecl)
        return self.class_type(decl, arguments)

    def info_type(self) -> types.Class:
        """Return the engine's `TypeInfo`."""
        decl = self.engine("core.primitives.reflect:TypeInfo")
        assert isinstance(decl, ClassDecl)
        return self.class_type(decl)

    def is_hook(self, kind: Type, name: str) -> bool:
        """Say whether a type is the engine's `list`, `dict` and so on, without importing that."""
        path = "tidemill.engine." + index.HOOKS[name].replace(":", ".")
        return isinstance(kind, types.Class) and kind.decl.symbol == path

    def is_large(self, kind: Type) -> bool:
        """Say whether a value is better passed by its address, where nothing can tell."""
        return self.layout.size(kind) > LARGEST_BY_VALUE

    def class_type(self, decl: ClassDecl, arguments: Iterable[Type] = ()) -> types.Class:
        key = tuple(arguments)
        found: types.Class = self.memo((decl, key), lambda: types.Class(decl, key, self._fill))
        return found

    def _fill(self, kind: types.Class, shape: types.Shape) -> None:
        shapes.fill(self, kind, shape)

    def enum_type(self, decl: EnumDecl) -> types.Enum:
        found: types.Enum = self.memo(decl, lambda: types.Enum(decl))
        return found

    def type_of(self, annotation: tree.Expr, home: Namespace) -> Type:
        """Return the type that a parameter with this annotation has. It raises `Refusal`."""
        return annotation_rules.passed(annotation_rules.evaluate(Setting(self, home), annotation))

    def instantiate(
        self, decl: FunctionDecl, arguments: Sequence[Type], span: Span = NOWHERE
    ) -> ir.Function:
        """Return a function at these parameter types, which stand in for its annotations."""
        setting = functions.setting_of(self, decl, arguments[0] if arguments else None)
        return functions.instance(decl, setting, arguments, span)

    def generate(
        self,
        symbol: str,
        parameters: Sequence[ir.Local],
        result: Type,
        build: Callable[[Body], None],
        home: Namespace | None = None,
    ) -> ir.Function:
        """Make a function whose statements `build` emits, with the engine's rights by default."""
        function = ir.Function(self.unique(symbol), list(parameters), result)
        body = Body(Setting(self, home or self.python.namespace(vars(index))), function)
        with body.collect() as function.body, body.reporting():
            build(body)
        self.problems[function] = body.diagnostics
        return function

    def check(self, function: ir.Function) -> None:
        """Check a function's body now, unless that was done."""
        if check_body := self.unchecked.pop(function, None):
            self.checking.append(function)
            try:
                check_body()
            finally:
                self.checking.pop()

    def reach(self, roots: Iterable[ir.Function]) -> Checked:
        """Check all that the roots reach, and leave what is wrong in `problems`."""
        return closing.close(self, roots)

    def finish(self, roots: Iterable[ir.Function]) -> Checked:
        """Check all that the roots reach. Any error raises `CompileError`; warnings are kept."""
        checked = self.reach(roots)
        for function in checked.calls:
            self.diagnostics += self.problems.get(function, ())
        self.diagnostics = list(dict.fromkeys(self.diagnostics))
        if any(found.severity == "error" for found in self.diagnostics):
            raise CompileError(self.diagnostics)
        closing.seal(self, checked)
        return checked
