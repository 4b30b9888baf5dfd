"""All that a Python game's top level made, which the compiler reads and the cache is keyed by.

A top level may compute anything, from files or the environment, so a game's text is not enough.
A `Capture` walks everything that the game's modules reach and digests it, with no checker. The
compiler then takes live values only by way of that capture, and each is of one of three sorts:

- It was walked, so it is in the key.
- It takes code to get, as a property or a library's constant does. The capture notes the `Read`
  and digests the result, and a cached start repeats it.
- The capture cannot see into it, or never met it. Then the build is not kept.

The walk may stop at the game's data, of which it digests only the shape. Code then names such a
value as a root of the data image. If the compiler needs its contents after all, that is a `Read`.

The walk is divided into `segments`, each with a digest of its own.
"""

import builtins
import dataclasses
import enum
import linecache
import sys
import typing
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from hashlib import blake2b
from types import BuiltinFunctionType, EllipsisType, FunctionType, ModuleType, NoneType
from typing import Any, Generic

from tidemill._home import is_tidemills
from tidemill.compiler.frontend.python import libraries
from tidemill.compiler.frontend.python.data_values import DataValues, declares_fields, flattened
from tidemill.compiler.frontend.python.live_parts import (
    closed_over,
    in_order,
    overloads_of,
    parts_of,
    resolve_lazy_imports,
    state_of,
)
from tidemill.compiler.frontend.python.segments import (
    ANY_CLASS,
    WHOLE,
    Key,
    Segment,
    Segments,
    index_of,
)
from tidemill.engine.content.packed import PackedList

Read = tuple[int, str]  # An object's number in the walk, and the name of an attribute.

ABSENT: Any = object()
_PROTOTYPE = "default_factory()"  # As a read's name: what a `defaultdict` gives for a new key.
_CONTENTS = "contents()"  # As a read's name: all that some data holds.
_SCALARS = frozenset((NoneType, EllipsisType, bool, int, float, complex, str, bytes, range))
_NAMED = (FunctionType, BuiltinFunctionType, type, ModuleType)
# Most classes hold these, which are walked first so that no class's segment has them.
_COMMON = [(), *(getattr(dataclasses, n, None) for n in ("MISSING", "_FIELD", "_EMPTY_METADATA"))]
# These differ from run to run. The compiler ignores a class's, and a module's is a `Read`.
_UNSTEADY = (
    "__builtins__", "__doc__", "__tidemill__", "__warningregistry__", "__slotnames__",
    "__firstlineno__", "__classdict__",
)  # fmt: skip


def text_of(path: str) -> str:
    """Return a module's text as the compiler will read it."""
    linecache.checkcache(path)
    return "".join(linecache.getlines(path))


def digest_value(value: object) -> str:
    """Digest some data alike on every machine. Functions, classes and modules go by name."""
    capture = Capture(definitions=False)
    capture.add(value)
    return capture.digest()


def _is_tidemills(module: str) -> bool:
    """Say whether a module is covered by the digests of the engine and the compiler."""
    return module.partition(".")[0] == "tidemill" and not module.startswith("tidemill.examples")


class Capture:
    """A walk over live objects. Two with one digest have numbered their objects alike."""

    def __init__(
        self,
        modules: Sequence[ModuleType] = (),
        definitions: bool = True,
        maps_data: bool = False,
        earlier: "Capture | None" = None,
    ) -> None:
        self.is_complete = True  # Whether the digest covers all that the compiler has taken.
        self._own = {module.__name__: module for module in modules}
        self._definitions = definitions
        self._hasher = blake2b(digest_size=16)
        self._objects: dict[int, Any] = {}  # By number. Holding them keeps their `id`s apart.
        self.segments = Segments()
        self._homes: dict[int, Key | None] = {}  # Of what has a name, by `id`.
        self._waiting: deque[tuple[Segment, object]] = deque()
        self._segment = self.segments[WHOLE]  # The one being walked.
        self._met: list[object] = []  # What is noted by `id` and may have no number.
        self._numbers: dict[int, int] = {}
        self._opaque: set[int] = set()
        self._states: dict[int, dict[str, Any]] = {}  # Of instances, and of the game's globals.
        self._modules: dict[int, ModuleType] = {}  # By their globals.
        self._module_names: dict[str, str] = {}  # Of the game's modules, by path.
        self._has_state: dict[type, bool] = {}
        self.texts: dict[str, str] = {}  # Of each file that defines something, by its path.
        self.lines: list[tuple[str, int]] = []  # Where each function starts.
        self._results: dict[Read, Any] = {}
        self.data: DataValues = DataValues(cache(self._is_plain), earlier.data if earlier else None)
        if maps_data:
            self.data.find((vars(m), text_of(vars(m).get("__file__") or "")) for m in modules)
        if definitions:
            self.add(_COMMON, ("", " common"))
            self.add([builtins, *modules], ("", " modules"))

    def digest(self) -> str:
        hasher = self._hasher.copy()
        for each in (*self.texts.values(), *[str(self.lines)] * bool(self.lines)):
            hasher.update(f"{len(each)}:{each}".encode(errors="surrogatepass"))
        return hasher.hexdigest()

    def own_texts(self) -> dict[str, str]:
        """Give the `texts` that are not Tidemill's, and so may be edited."""
        return {path: text for path, text in self.texts.items() if not is_tidemills(path)}

    def functions(self) -> list[FunctionType]:
        return [each for each in self._objects.values() if type(each) is FunctionType]

    def numbers(self) -> list[int]:
        return list(self._objects)

    def is_data(self, key: Key) -> bool:
        """Say whether the walk has left out the contents of a top-level name's value."""
        path, name = key
        homes = (vars(each) for each in self._own.values() if _path_of(vars(each)) == path)
        return any(values.get(name) in self.data for values in homes)

    def has(self, number: int) -> bool:
        return number in self._objects

    def number_of(self, value: object) -> int | None:
        return self._numbers.get(id(value))

    def label_of(self, value: object) -> str:
        """Name an object by its place in the walk, with no path. One that was not met has none."""
        if (number := self._numbers.get(id(value))) is None:
            return ""
        path, name = self.segments.holding(number).key
        return f"{self._module_names.get(path, '')}.{name} {index_of(number)}" if path else ""

    @property
    def runs_code(self) -> bool:
        """Say whether a read may have called one of the game's functions."""
        for number, name in self._results:
            owner = self._objects[number]
            home = owner.__name__ if type(owner) is ModuleType else type(owner).__module__
            if name == _PROTOTYPE:
                home = getattr(owner.default_factory, "__module__", None) or "functools"
            elif self._results[number, name] is ABSENT and not _may_compute(owner, name):
                continue
            if self._is_games(home) or home == "functools":
                return True
        return False

    @property
    def reads(self) -> list[Read]:
        return list(self._results)

    @property
    def contents_read(self) -> set[int]:
        """The numbers of the data whose contents the compiler has taken."""
        return {number for number, name in self._results if name == _CONTENTS}

    def repeats(self, reads: Iterable[Read], digest: str) -> bool:
        """Make the reads of an earlier build, and say whether they give what they gave then."""
        return self.read_again(reads) and self.digest() == digest

    def read_again(self, reads: Iterable[Read]) -> bool:
        """Make the reads of an earlier build, and say whether that could be done."""
        try:
            for number, name in reads:
                self._read(self._objects[number], name)
        except Exception:  # The game's own code may raise anything, and the compiler will meet it.
            return False
        return True

    def root_number(self, value: object) -> int | None:
        """Return the number of a value whose contents the walk left out."""
        return self._numbers.get(id(value)) if value in self.data else None

    def value_of(self, number: int) -> object:
        return self._objects[number]

    def use_contents(self, value: object) -> None:
        """Note that the compiler takes what a value holds, even if it is data."""
        if value in self.data:
            self._read(value, _CONTENTS)

    def use(self, *values: object) -> None:
        """Note that the compiler looks into some values."""
        if self._opaque and not self._opaque.isdisjoint(map(id, values)):
            self.is_complete = False

    def use_definition(self, definition: type | FunctionType) -> None:
        """Note that the compiler declares a class or a function."""
        home = _home_of(definition)
        was_walked = id(definition) in self._numbers and self._is_games(home)
        if not (was_walked or _is_tidemills(home)):
            self.is_complete = False
        self.use(definition)

    def use_global(self, values: dict[str, Any], name: str) -> None:
        """Note that the compiler looks a name up in a module's globals."""
        if name in self._states.get(id(values), ()) or _is_tidemills(values.get("__name__", "")):
            return
        if module := self._modules.get(id(values)):
            self._read(module, name)
        else:
            self.is_complete = False

    def use_import(self, module: str) -> None:
        """Note that the compiler takes a name from a module, by an import that the game put off."""
        if self._is_games(module) and module not in self._own:
            self.is_complete = False

    def attributes(self, value: object, names: Iterable[str]) -> dict[str, Any]:
        """Return those of some attributes that an instance has."""
        state, found = self._states.get(id(value), {}), {}
        for name in names:
            is_stored = name in state and not isinstance(getattr(type(value), name, None), property)
            found[name] = state[name] if is_stored else self._read(value, name)
        return {name: held for name, held in found.items() if held is not ABSENT}

    def container(self, value: Any) -> Any:
        """Return a container for one of the engine's `__capture__` methods to take apart."""
        if id(value) in self._states and self._is_games(type(value).__module__):
            self.is_complete = False  # Its own methods will run.
        if isinstance(value, defaultdict) and value.default_factory:
            return defaultdict(partial(self._read, value, _PROTOTYPE), value)
        return in_order(value) if isinstance(value, set | frozenset) else value

    def _read(self, owner: Any, name: str) -> Any:
        number = self._numbers.get(id(owner))
        if number is not None and (number, name) in self._results:
            return self._results[number, name]
        if name == _CONTENTS:
            result = number is not None and digest_value(owner)
        else:
            result = owner.default_factory() if name == _PROTOTYPE else getattr(owner, name, ABSENT)
        if number is not None:  # Any other is the engine's, or was made from what was walked.
            self._results[number, name] = result
            self.add(result, key := ("", f" {number}.{name}"))
            self.segments[key].affects.append(WHOLE)  # Nothing says who has used it.
        return result

    def add(self, root: object, key: Key = WHOLE) -> None:
        """Walk a value as part of a segment, and digest all that it reaches."""
        self._waiting.append((self.segments[key], root))
        while self._waiting:
            self._walk(*self._waiting.popleft())

    def _walk(self, segment: Segment, root: object) -> None:
        self._segment, pending, words, own = segment, [root], [], (None, segment.key)
        while pending:
            value = pending.pop()
            if type(value) in _SCALARS:
                word = hex(value) if type(value) is int else repr(value)
            elif issubclass(type(value), _NAMED) and (home := self._home(value)) not in own:
                word = f"see {home}"
                segment.uses.add(home)
            elif (home := self._enums_home(value)) not in own:
                word = f"see {home} {vars(value)['_name_']}"
                segment.uses.add(home)
            elif (number := self._numbers.get(id(value))) is not None and not _is_alias(value):
                word = f"again {number}"  # Compiled code sees sharing too.
                segment.uses.add(self.segments.holding(number).key)
            else:
                self._numbers[id(value)] = number = segment.next_number
                self._objects[number], segment.next_number = value, number + 1
                parts = self._parts(value)
                word = f"{type(value).__qualname__} {len(parts)}"
                pending += parts
            words.append(f"{len(word)}:{word}")
        data = "".join(words).encode(errors="surrogatepass")
        segment.digest = blake2b(segment.digest + data, digest_size=12).digest()
        self._hasher.update(repr(segment.key).encode() + segment.digest)

    def _home(self, value: Any) -> Key | None:
        """Name the segment of what has a name of its own, and see that it will be walked."""
        if id(value) not in self._homes:
            self._homes[id(value)] = self._find_home(value) if self._definitions else None
            self._met.append(value)
        return self._homes[id(value)]

    def _enums_home(self, value: Any) -> Key | None:
        """A named member of one of the game's enums is walked with its class."""
        kind = type(value)
        is_named = issubclass(kind, enum.Enum) and value._name_ in kind._member_map_
        return self._home(kind) if is_named and self._is_games(kind.__module__) else None

    def _find_home(self, value: Any) -> Key | None:
        if isinstance(value, ModuleType):
            module, name = vars(value).get("__name__"), "<module>"
        else:
            module, name = getattr(value, "__module__", None), value.__qualname__
            if isinstance(module, str) and self._is_games(module):
                values = getattr(self._own.get(module) or sys.modules.get(module), "__dict__", {})
                is_top_level = values.get(name) is value and name not in _UNSTEADY
                if is_top_level:
                    self._globals(values)
                return (_path_of(values), name) if is_top_level else None
        if "<locals>" in name or (key := ("", f" {module}.{name}")) in self.segments:
            return None
        self._waiting.append((self.segments[key], value))
        return key

    def _is_games(self, module: str) -> bool:
        return module in self._own or not (_is_tidemills(module) or libraries.is_installed(module))

    def _is_plain(self, kind: type) -> bool:
        """Say whether a class is the game's or the engine's, and extends no other but `tuple`."""
        homes = (each.__module__ for each in kind.__mro__ if each not in (object, tuple, Generic))
        is_own = all(_is_tidemills(home) or self._is_games(home) for home in homes)
        if not is_own or kind.__module__ == "builtins" or "__call__" in dir(kind):
            return False
        return _is_tidemills(kind.__module__) or declares_fields(kind)

    def _parts(self, value: Any) -> list[object]:
        kind = type(value)
        if value in self.data:
            return flattened(self.data.shape_of(value))
        try:
            if kind is FunctionType:
                return self._function(value)
            if issubclass(kind, type):
                return self._class(value)
            if issubclass(kind, ModuleType):
                self._modules[id(vars(value))] = value
                self._segment.has_module |= self._is_games(vars(value).get("__name__", ""))
                return self._globals(vars(value))
            if (parts := self._instance(value)) is not None:
                return parts
        except Exception:  # A game's `__repr__`, or a lazy alias, may raise anything.
            pass
        self._opaque.add(id(value))
        return [kind]

    def _instance(self, value: Any) -> list[object] | None:
        kind = type(value)
        if kind not in self._has_state:  # A library's may keep theirs anywhere.
            home = kind.__module__
            is_plain = home == "dataclasses" or _is_tidemills(home) or self._is_games(home)
            self._has_state[kind] = is_plain and home != "builtins"
        parts = parts_of(value)
        if self._has_state[kind] and kind is not PackedList:
            state = self._states[id(value)] = state_of(value)
            return [kind, *(parts or ()), " ".join(state), *state.values()]
        return parts if parts is None or kind.__module__ == "builtins" else [kind, *parts]

    def _globals(self, values: dict[str, Any]) -> list[object]:
        name = values.get("__name__", "")
        if not (self._definitions and self._is_games(name)):
            return [name]
        if id(values) not in self._states:
            resolve_lazy_imports(values)
            state = self._states[id(values)] = _steady(values)
            self._met.append(values)
            self._module_names[path := _path_of(values)] = name
            self._waiting += [(self.segments[path, key], held) for key, held in state.items()]
        return [name, *self._file(values.get("__file__") or "")]

    def _file(self, path: str) -> list[object]:
        if path not in self.texts:
            self.texts[path] = text_of(path)
        return [path]

    def _class(self, cls: type) -> list[object]:
        home = cls.__module__
        name: list[object] = [home, cls.__qualname__]
        if not (self._definitions and self._is_games(home)):
            return name
        module = None if home in self._own else sys.modules.get(home)
        self._segment.affects += [ANY_CLASS, *filter(None, map(self._as_base, cls.__bases__))]
        if vars(cls).get("_is_protocol"):
            self._segment.uses.add(ANY_CLASS)
        return [*name, module, type(cls), *cls.__bases__, _steady(vars(cls))]

    def _as_base(self, base: type) -> Key | None:
        """Name the segment that a new subclass changes. Code is compiled for each that there is."""
        if self._is_games(base.__module__):
            return self._home(base) or WHOLE
        is_engines = _is_tidemills(base.__module__) and not issubclass(base, enum.Enum)
        return WHOLE if is_engines or issubclass(base, BaseException) else None

    def _function(self, function: FunctionType) -> list[object]:
        code, home = function.__code__, _home_of(function)
        name: list[object] = [function.__module__, function.__qualname__]
        # What the engine makes at run time closes over values, which are compiled with it.
        is_read = self._is_games(home) or (_is_tidemills(home) and "<" in code.co_qualname)
        if not (self._definitions and is_read) or code.co_filename == "<string>":
            return [*name, vars(function).get("__wrapped__")]
        self.lines.append((code.co_filename, code.co_firstlineno))
        self._segment.lines.append(self.lines[-1])
        is_lambda = code.co_name == "<lambda>"  # Several may share a line.
        return [
            *(*name, code.co_qualname),
            repr([*code.replace(co_firstlineno=1).co_positions()]) if is_lambda else None,
            *self._file(code.co_filename),
            *self._globals(function.__globals__),
            *(function.__defaults__, function.__kwdefaults__, _steady(closed_over(function))),
            *(*overloads_of(function), vars(function), _annotations_of(function)),
        ]


def _may_compute(owner: object, name: str) -> bool:
    """Say whether asking for an attribute may do more than look in the owner's own dict."""
    kind = type(owner)
    is_plain = kind.__getattribute__ is object.__getattribute__
    return not is_plain or any(name in vars(c) or "__getattr__" in vars(c) for c in kind.__mro__)


def _is_alias(value: object) -> bool:
    """Whether two uses of such as `Query[Body]` are one object depends on a cache in `typing`."""
    origin = typing.get_origin(value)
    return origin is not None and origin is not value


def _path_of(values: Mapping[str, Any]) -> str:
    return str(values.get("__file__") or values.get("__name__"))


def _home_of(definition: type | FunctionType) -> str:
    """Name the module that a definition is written in, whatever a decorator has called it."""
    if isinstance(definition, type):
        return definition.__module__
    return str(definition.__globals__.get("__name__", ""))


def _annotations_of(function: FunctionType) -> object:
    """From Python 3.14 they are made on demand, which can fail, so give what makes them."""
    return getattr(function, "__annotate__", None) or function.__annotations__


def _steady(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in _UNSTEADY}
