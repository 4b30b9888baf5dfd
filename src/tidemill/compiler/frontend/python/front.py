"""Live Python objects as symbols."""

import builtins
import dis
import enum
import inspect
import re
import sys
import typing
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module
from types import FunctionType, MethodType, ModuleType
from typing import Any, Literal

from tidemill._annotations import parameters_of
from tidemill._home import ENGINE
from tidemill.compiler.frontend.python import aliases, caching, classes, libraries, protocols
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.frontend.python.files import File, engine_file
from tidemill.compiler.frontend.python.live_parts import (
    closed_over,
    is_cached,
    overloads_of,
    written_function,
)
from tidemill.compiler.frontend.python.namespaces import Globals
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import Builtin, ClassDecl, FunctionDecl, Symbol
from tidemill.compiler.syntax.walk import walk
from tidemill.engine.core.primitives import errors
from tidemill.engine.core.primitives.marks import Traits, traits_of
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.library.index import RANDOM_FUNCTIONS, REGEX_FUNCTIONS, STAND_INS

ENGINE_PACKAGE = "tidemill.engine"
_ERRORS = {
    (traits_of(cls).name or name): cls
    for name, cls in vars(errors).items()
    if isinstance(cls, type)
}
_NO_TRAITS = Traits()
Role = Literal["function", "method", "static", "class"]


def engine_object(path: str) -> Any:
    """Import what "module:name" names under the engine."""
    module, _, name = path.partition(":")
    found: Any = import_module(f"{ENGINE_PACKAGE}.{module}")
    for part in name.split("."):
        found = getattr(found, part)
    return found


def top_level_name(definition: object) -> str:
    """A class that is declared in another, or in a function, goes by that one's name."""
    return str(getattr(definition, "__qualname__", "")).partition(".")[0]


class PythonFront:
    """Gives each live object one symbol, and notes what the build has read.

    `trusted` names modules, beside the engine's, that have its rights. `capture` is of the game's
    modules, and must hear of every live value that the build depends on.
    """

    def __init__(self, trusted: Iterable[str] = (), capture: Capture | None = None) -> None:
        self.capture = capture or Capture()
        self.trusted = set(trusted)
        self.poll: Callable[[], None] = lambda: None  # It may raise, to stop a check early.
        self.own: set[str] = set()  # Modules that are the game's even though they are installed.
        self.files: dict[str, File] = {}
        self.modules: dict[int, Globals] = {}
        self.constants: dict[tuple[str, str], object] = {}  # The game's, by module and name.
        self.games_namespaces: list[Globals] = []
        self.games_functions: list[FunctionDecl] = []
        self.games_classes: dict[Symbol, str] = {}  # With the top-level name that each is under.
        self.rows: dict[tuple[tuple[str, ...], frozenset[str]], ClassDecl] = {}  # See `rows`.
        self._symbols: dict[int, tuple[object, Symbol]] = {}
        self._sentinels: dict[int, Symbol] = {}
        self._names: Counter[str] = Counter()
        self._class_homes: dict[str, dict[str, Any]] = {}

    def is_trusted(self, module: str) -> bool:
        return module.startswith(ENGINE_PACKAGE) or module in self.trusted

    def file(self, path: str, trusted: bool) -> File:
        if path not in self.files:
            is_engines = trusted and path.startswith(ENGINE)
            self.files[path] = engine_file(path) if is_engines else File(path, trusted)
        return self.files[path]

    def namespace(self, values: dict[str, Any]) -> Globals:
        """Return the namespace of a module's globals."""
        if id(values) not in self.modules:
            name = values.get("__name__", "")
            self.modules[id(values)] = Globals(self, values, self.is_trusted(name))
            self._class_homes.setdefault(name, values)
        return self.modules[id(values)]

    def engine(self, path: str) -> Symbol:
        """Return the symbol for "module:name" under the engine."""
        return self.symbol_of(engine_object(path))

    def stand_in(self, name: str) -> Symbol | None:
        """Return what the engine has in place of one of Python's own names."""
        return self.engine(STAND_INS[name]) if name in STAND_INS else None

    def games_errors_under(self, error: type) -> list[type]:
        """List the classes that inherit from the exception that an engine class stands in for."""
        name = traits_of(error).name or error.__name__
        original = getattr(builtins, name, None) if _ERRORS.get(name) is error else None
        return [
            subclass
            for subclass in (type.__subclasses__(original) if original else ())
            if subclass.__module__ in self._class_homes
            and (subclass.__module__ in self.own or not libraries.is_installed(subclass.__module__))
        ]

    def is_current(self, subclass: type, base: type) -> bool:
        """Say whether a subclass is part of this build, and not of another game or a reload."""
        if self.is_trusted(base.__module__) and not self.is_trusted(subclass.__module__):
            if subclass.__module__ not in self._class_homes:
                return False
        holder = self._globals_of(subclass).get(subclass.__name__)
        return holder is subclass or (holder is None and "." in subclass.__qualname__)

    def symbol_of(
        self, value: object, span: Span = NOWHERE, name: str = "", home: Globals | None = None
    ) -> Symbol:
        """Return what a value means to compiled code. `span` is blamed if it means nothing."""
        if id(value) in self._symbols:
            return self._symbols[id(value)][1]
        self.capture.use(value)
        if (origin := typing.get_origin(value)) not in (None, value):
            if not hasattr(value, "__args__"):  # A bare `typing.List`.
                return self.symbol_of(origin, span)
        if aliases.is_alias(value):
            home = home or self.namespace(vars(typing))
            return symbols.Definition(name, home, aliases.annotation(value, home, span))
        symbol = self._declare(value, span)
        if symbol is None:
            return symbols.Captured(name, value, home or self.namespace(vars(typing)))
        self._symbols[id(value)] = value, symbol
        if isinstance(value, type) and self.is_games(value.__module__):
            self.games_classes[symbol] = top_level_name(value)
        return symbol

    def _declare(self, value: object, span: Span) -> Symbol | None:
        if isinstance(value, ModuleType):
            return symbols.Module(self.namespace(vars(value)))
        if isinstance(value, typing.TypeVar | typing.ParamSpec | typing.TypeVarTuple):
            choices = getattr(value, "__constraints__", ())
            return symbols.TypeVariable(value.__name__, _is_real(choices))
        if not (inspect.isroutine(value) or isinstance(value, type) or _is_typing_form(value)):
            return None
        if known := libraries.BUILTINS.get(value) or traits_of(value).builtin:
            return Builtin(known)
        if isinstance(value, type) and vars(value).get("_is_protocol"):
            return self._protocol(value)
        module = getattr(value, "__module__", None) or "builtins"
        if isinstance(value, MethodType) or (
            libraries.is_installed(module) and module not in self.own
        ):
            return self._from_library(value, span)
        if not isinstance(value, type):
            if not (isinstance(value, FunctionType) or is_cached(value)) or hasattr(
                value, "dispatch"
            ):
                raise libraries.refuse_wrapped(value, span)
            return self._free_function(typing.cast(FunctionType, value))
        self.capture.use_definition(value)
        home = self.namespace(self._globals_of(value))
        symbol = self.unique(f"{module}.{value.__qualname__}")
        if typing.is_typeddict(value):
            from tidemill.compiler.frontend.python import typed_dicts

            return typed_dicts.declare(value, home, symbol)
        if issubclass(value, enum.Enum):
            return classes.declare_enum(value, home, symbol)
        return classes.declare_class(value, home, symbol)

    def _protocol(self, protocol: type) -> Symbol:
        if not self.is_games(protocol.__module__):
            return Builtin("Protocol")
        self.capture.use_definition(protocol)

        @cache
        def implementers() -> list[ClassDecl]:
            modules = [*self._class_homes.values(), self._globals_of(protocol)]
            found = map(self.symbol_of, protocols.implementers(protocol, modules, self.is_games))
            return [decl for decl in found if isinstance(decl, ClassDecl)]

        symbol = self.unique(f"{protocol.__module__}.{protocol.__qualname__}")
        return symbols.ProtocolDecl(protocol.__name__, symbol, implementers)

    def sentinel(self, value: object) -> Symbol | None:
        """Declare an `object()` that the top level has named, as an enum with that one member."""
        if id(value) not in self._sentinels:
            homes = (home for home in self.modules.values() if not home.trusted)
            names = (name for home in homes for name, held in home.values.items() if held is value)
            if (name := min(names, default=None)) is None:
                return None
            home = self.namespace(vars(typing))
            symbol = self.unique(f"object.{name}")
            self._sentinels[id(value)] = symbols.EnumDecl("object", symbol, home, {name: 0})
        return self._sentinels[id(value)]

    def is_games(self, module: str) -> bool:
        is_foreign = module.partition(".")[0] == "tidemill" or libraries.is_installed(module)
        return module in self.own or not (is_foreign or module in self.trusted)

    def _from_library(self, value: object, span: Span) -> Symbol:
        name = libraries.public_name(value)
        if isinstance(value, type) and issubclass(value, BaseException):
            if value.__name__ in _ERRORS:
                return self.symbol_of(_ERRORS[value.__name__])
        if stand_in := self.stand_in(name):
            return stand_in
        if name in (*RANDOM_FUNCTIONS, *REGEX_FUNCTIONS) and libraries.is_modules_own(value):
            return Builtin(name)
        shown = name.removeprefix("builtins.")
        raise Refusal(span, f"compiled code cannot use `{shown}`", libraries.fix_for(name))

    def _free_function(self, function: FunctionType) -> Symbol:
        """Declare a function, by way of its class if it is written in one."""
        owner_name, _, name = function.__qualname__.rpartition(".")
        owner = inspect.unwrap(function).__globals__.get(owner_name)
        if isinstance(owner, type) and isinstance(decl := self.symbol_of(owner), ClassDecl):
            held = vars(owner).get(name)
            is_member = getattr(held, "__func__", held) is function or decl.home.trusted
            if is_member and (member := decl.body.member(name)):
                return member
            if held and not isinstance(held, staticmethod | classmethod):
                return self.functions(function, decl, "method")  # What a decorator has wrapped.
        return self.functions(function, None, "function")

    def module_named(self, name: str) -> Globals | None:
        """Return the namespace of one of the game's modules."""
        values = self._class_homes.get(name) or getattr(sys.modules.get(name), "__dict__", None)
        return self.namespace(values) if values and self.is_games(name) else None

    def _globals_of(self, cls: type) -> dict[str, Any]:
        """Find a class's module, which may be a game's that has left `sys.modules`."""
        name = cls.__module__
        if name in self._class_homes:
            return self._class_homes[name]
        return vars(sys.modules[name]) if name in sys.modules else {"__name__": name}

    def forget(self, names: Collection[str], gone: Collection[Symbol]) -> None:
        """Look some of the game's top-level names up again, and drop some declarations."""
        for namespace in self.games_namespaces:
            namespace.forget(names)
        if not gone:
            return
        self.games_functions = [each for each in self.games_functions if each not in gone]
        self.games_classes = {c: name for c, name in self.games_classes.items() if c not in gone}
        self._symbols = {key: each for key, each in self._symbols.items() if each[1] not in gone}
        for symbol in (getattr(each, "symbol", "") for each in gone):
            if self._names[symbol] == 1:
                del self._names[symbol]

    def unique(self, name: str) -> str:
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name}#{self._names[name]}"

    def functions(
        self,
        function: FunctionType,
        owner: ClassDecl | None,
        role: Role,
        traits: Traits = _NO_TRAITS,
    ) -> FunctionDecl | symbols.Overloads:
        """Declare a function, or its `@overload`s if those have real bodies."""
        variants = overloads_of(function) if hasattr(function, "__qualname__") else ()
        if not variants or any(map(_is_stub, variants)):
            return self.function(function, owner, role, "", traits)
        shared = traits_of(function) | traits
        return symbols.Overloads(
            function.__name__,
            [
                self.function(getattr(each, "__func__", each), owner, role, f".{index}", shared)
                for index, each in enumerate(variants)
            ],
        )

    def function(
        self,
        function: FunctionType,
        owner: ClassDecl | None,
        role: Role,
        suffix: str = "",
        traits: Traits = _NO_TRAITS,
    ) -> FunctionDecl:
        """Declare one function."""
        inner = self._written(function)
        self.capture.use_definition(inner)
        code = inner.__code__
        module = self.namespace(inner.__globals__)
        home = module.within(closed_over(inner) | _type_parameters(inner, owner))
        file = self.file(code.co_filename, home.trusted)
        merged = module.traits | traits | traits_of(inner) | traits_of(function)
        merged.live = function
        if is_cached(function):
            merged.steady = "a cached function"
        if owner and merged.effect is None:
            merged.effect = owner.traits.effect

        def read() -> tree.Function:
            node = file.function(inner.__code__)  # An edit may have moved it.
            if node is None:
                fix = "define it with `def` in a `.py` file"
                raise Refusal(
                    file.line(code.co_firstlineno),
                    f"`{inner.__name__}` needs to be in a file, as it is compiled from its source",
                    fix,
                )
            if not file.trusted:
                self._keep_defaults(node, inner, module)
            if is_method := role in ("method", "class"):
                node = _with_receiver(node)
            if is_cached(function):
                node = caching.memoised_at_top(node, is_method, owner.name if owner else "")
            return _with_private_names(node, owner)

        symbol = self.unique(f"{module.name}.{code.co_qualname}{suffix}")
        decl = FunctionDecl(inner.__name__, symbol, home, read, merged, owner, role)
        self.games_functions += [decl] * (not home.trusted)
        return decl

    def _written(self, function: FunctionType) -> FunctionType:
        """Look through the engine's decorators, which serve only CPython. A game's are compiled."""
        inner: FunctionType = inspect.unwrap(function, stop=self._is_games_function)
        return inner

    def _is_games_function(self, function: object) -> bool:
        home = getattr(function, "__globals__", {}).get("__name__", "builtins")
        return isinstance(function, FunctionType) and self.is_games(home)

    def _keep_defaults(self, node: tree.Function, function: FunctionType, home: Globals) -> None:
        """Use the value that a default had at the `def`, where evaluating it again may differ."""
        live = parameters_of(function)
        for parameter in node.parameters:
            default, value = parameter.default, getattr(live.get(parameter.name), "default", None)
            moved = isinstance(default, tree.Name) and home.values.get(default.text) is not value
            if default and (moved or isinstance(default, tree.Call)):
                symbol = self.symbol_of(value, default.span, default.span.text, home)
                parameter.default = tree.Known(default.span, symbol)


def _with_receiver(method: tree.Function) -> tree.Function:
    """Give a decorator's `wrapper(*args)` a parameter for `self`, which goes first in `args`."""
    if not method.parameters or method.parameters[0].kind != "rest":
        return method
    rest, *others = method.parameters
    span = rest.span
    first, later, both = (tree.Name(span, name) for name in ("<self>", "<rest>", rest.name))
    gathering = tree.Assign(span, [both], tree.Tuple(span, [first, tree.Starred(span, later)]))
    parameters = [tree.Parameter(span, "<self>"), replace(rest, name="<rest>"), *others]
    return replace(method, parameters=parameters, body=[gathering, *method.body])


def _with_private_names(function: tree.Function, owner: ClassDecl | None) -> tree.Function:
    """Give each `self.__name` its class's prefix, as CPython does."""
    if owner and not owner.home.trusted:
        for node in walk(function.body):
            if isinstance(node, tree.Attribute) and re.fullmatch(r"__.*(?<!__)", node.name):
                node.name = f"_{owner.name.lstrip('_')}{node.name}"
    return function


def _is_typing_form(value: object) -> bool:
    return type(value).__module__ == "typing"


def _is_stub(variant: Any) -> bool:
    """Say whether a function's body is only `...`, after any docstring."""
    steps = dis.get_instructions(written_function(variant).__code__)
    return all(step.argval is None or step.opname == "RESUME" for step in steps)


def _type_parameters(function: FunctionType, owner: ClassDecl | None) -> dict[str, Any]:
    """The `[T]` of Python 3.12's `def first[T]` and `class Stack[T]`."""
    holders = (owner.traits.live if owner else None, function)
    return {v.__name__: v for holder in holders for v in getattr(holder, "__type_params__", ())}


def _is_real(choices: tuple[object, ...]) -> bool:
    return (float in choices or float32 in choices) and int not in choices
