"""A built game's components, singletons and events, by name."""

import ctypes
import os
import sys
from collections.abc import Sequence
from itertools import chain
from types import ModuleType
from typing import Any, NamedTuple

from tidemill.compiler.syntax.diagnostics import did_you_mean
from tidemill.engine.world.host import stepping
from tidemill.engine.world.storage.game_info import (
    INPUT,
    LAST_INPUT,
    ComponentInfo,
    EventInfo,
    GameInfo,
    PrefabInfo,
)
from tidemill.runtime.native.classes import Classes, classes_in
from tidemill.runtime.native.library import Library, Thread
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.type_info import ENGINE_PREFIX, Member, RuntimeType, natives_of

Named = type | str
HOLDERS = ("<Globals>", "<LocalGlobals>")  # The singletons that have the module variables.


class Entry(NamedTuple):
    role: str  # "component", "singleton", "event" or "command".
    number: int
    datatype: RuntimeType
    local: bool
    scene: bool = False
    secret: bool = False
    announced: bool = False


class _Pairing(NamedTuple):
    """A game's classes, and those that a caller has imported from the same files."""

    imports: list[ModuleType]  # All that the process had imported by then.
    twins: dict[type, type]
    classes: Classes  # With each twin in place of the game's own.

    def is_current(self) -> bool:
        """Say whether nothing has been imported since, and no twin's module has been reloaded."""
        return self.imports == list(sys.modules.values()) and all(
            getattr(sys.modules.get(twin.__module__), twin.__name__, None) is twin
            for twin in self.twins.values()
        )


class Catalog:
    """`catalog["Coin"]` is a type's class. One is made for each type of a Tide game."""

    def __init__(self, library: Library, info: int, modules: Sequence[ModuleType]) -> None:
        self._library = library  # The types are in its memory, and a catalogue may outlive a game.
        game = mirror(GameInfo).from_address(info)
        components = natives_of(game.components, ComponentInfo)
        self.live = Classes(modules)
        self._modules = modules
        self._imported: dict[Named, Classes] = {}
        self._pairing: _Pairing | None = None
        self.seat = RuntimeType(components[INPUT].info)
        self.entries: list[Entry] = []
        for each in components[:INPUT] + components[LAST_INPUT + 1 :]:
            role = "singleton" if each.singleton else "component"
            datatype = RuntimeType(each.info)
            entry = Entry(role, each.number, datatype, each.local, each.scene, each.secret)
            self.entries.append(entry)
        for each in natives_of(game.events, EventInfo):
            role = "command" if each.command else "event"
            entry = Entry(role, each.number, RuntimeType(each.info), each.local)
            self.entries.append(entry._replace(secret=each.secret, announced=each.announced))
        prefabs = natives_of(game.prefabs, PrefabInfo)
        self._prefabs = [ctypes.string_at(each.name).decode() for each in prefabs]
        self._bundles: dict[tuple[int, ...], tuple[int, list[int], int]] = {}
        self._found: dict[tuple[Named, tuple[str, ...], bool], Entry] = {}

    def __getitem__(self, name: str) -> Any:
        import tidemill

        datatypes = [self.seat.members[0].datatype, *(entry.datatype for entry in self.entries)]
        datatypes.sort(key=lambda datatype: datatype.is_engines)
        classes = self.classes_like(name)
        if datatype := next((each for each in datatypes if each.name == name), None):
            return classes.of(datatype)
        return classes.known.get(name) or getattr(tidemill, name)

    def classes_like(self, kind: Named) -> Classes:
        """Return the classes to answer in, for a caller who named a type this way.

        A game that is loaded by its path is imported apart, so a test that also imports it has
        classes of its own, and it would find the game's unequal to them. Only a caller who has
        the game's own class is answered in the game's.
        """
        if kind not in self._imported:
            pairing = self._paired()
            self._imported[kind] = self.live if kind in pairing.twins else pairing.classes
        return self._imported[kind]

    def _paired(self) -> _Pairing:
        if self._pairing is None or not self._pairing.is_current():
            twins = _imported_twins(self._modules)
            classes = Classes(self._modules, twins) if twins else self.live
            self._pairing = _Pairing(list(sys.modules.values()), twins, classes)
        return self._pairing

    def is_named(self, value: object, name: str) -> bool:
        """Say whether an object has a name in the game, as loaded or as a test imports it."""
        modules = chain(self._modules, map(_as_imported, self._modules))
        return any(vars(module).get(name) is value for module in modules)

    def find(self, kind: Named, *roles: str, local: bool = False) -> Entry:
        """Find a type by its class or its name, and check that it has one of some roles."""
        if not isinstance(kind, (type, str)):
            return self._search(kind, roles, local)
        if (kind, roles, local) not in self._found:
            self._found[kind, roles, local] = self._search(kind, roles, local)
        return self._found[kind, roles, local]

    def _search(self, kind: Named, roles: tuple[str, ...], local: bool) -> Entry:
        name = kind if isinstance(kind, str) else getattr(kind, "__name__", repr(kind))
        found = [entry for entry in self.entries if entry.datatype.name == name]
        if not found:
            if variables := self._variables(name):
                fix = _how_to_read(name, variables[0][0])
                raise KeyError(f"`{name}` is a module variable: {fix}")
            fix = did_you_mean(
                name, (entry.datatype.name for entry in self.entries), "check its name"
            )
            raise KeyError(f"the game has no {roles[0]} `{name}`: {fix}")
        if len(found) > 1:  # A bare name means the game's own type before the engine's.
            is_engines = isinstance(kind, type) and kind.__module__.startswith(ENGINE_PREFIX)
            found = [entry for entry in found if entry.datatype.is_engines == is_engines]
        if len(found) != 1:
            raise KeyError(f"the game has several types called `{name}`; rename one")
        if found[0].role not in roles or found[0].local != local:
            actual, wanted = (
                ("local " * found[0].local + found[0].role),
                "local " * local + roles[0],
            )
            raise TypeError(f"`{name}` is a {actual}, not a {wanted}")
        return found[0]

    def variable(self, name: str, local: bool) -> tuple[Entry, Member]:
        """Find a module variable of one world: the singleton that holds it, and its field."""
        found = self._variables(name)
        if len(found) > 1:
            choices = " or ".join(f"`{member.name}`" for _, member in found)
            raise KeyError(f"the game has several variables called `{name}`: say {choices}")
        if not found:
            names = (member.name for _, member in self._variables())
            fix = did_you_mean(name, names, "a name that it never changes is as its module has it")
            raise KeyError(f"the game changes no variable `{name}`: {fix}")
        if (entry := found[0][0]).local != local:
            owner = "local" if entry.local else "the match's"
            raise KeyError(f"`{name}` is {owner}: {_how_to_read(name, entry)}")
        return found[0]

    def _variables(self, name: str | None = None) -> list[tuple[Entry, Member]]:
        """List the module variables, or those that a name could mean.

        A field's name starts with its module's only if two modules have such a variable.
        """
        prefixes = ["", *(f"{module.__name__}." for module in self._modules)]
        return [
            (entry, member)
            for entry in self.entries
            if entry.datatype.declared in HOLDERS
            for member in entry.datatype.members
            if name is None
            or any(each + name == member.name or name == each + member.name for each in prefixes)
        ]

    def prefab(self, name: str) -> int:
        """Return the number of a prefab of the match. Its namespace may be left out."""
        found = [name] if name in self._prefabs else []
        found = found or [full for full in self._prefabs if full.endswith(f".{name}")]
        if len(found) != 1:
            fix = did_you_mean(name, found or self._prefabs, "check its name")
            raise KeyError(f"the match has no one prefab `{name}`: {fix}")
        return self._prefabs.index(found[0])

    def bundle(self, thread: Thread, entries: Sequence[Entry]) -> tuple[int, list[int], int]:
        """Return the number of a bundle of components, each one's offset, and its size."""
        key = tuple([entry.number for entry in entries])
        if key not in self._bundles:
            if len(set(key)) < len(key):
                raise ValueError("an entity has at most one component of each type")
            offsets, size = [], 0
            for entry in entries:
                offsets.append(size)
                size += entry.datatype.size + -entry.datatype.size % 8
            numbers = [size, *(number for pair in zip(key, offsets) for number in pair)]
            words = (ctypes.c_int32 * len(numbers))(*numbers)
            number = thread.call(stepping.bundle_for, ctypes.addressof(words), len(numbers))
            self._bundles[key] = number, offsets, size
        return self._bundles[key]


def _how_to_read(name: str, holder: Entry) -> str:
    return f'read it with `{"local" if holder.local else "match"}.variable("{name}")`'


def _imported_twins(modules: Sequence[ModuleType]) -> dict[type, type]:
    """Pair a game's classes with those that a plain `import` has made from the same files."""
    imported = {module.__name__: _as_imported(module) for module in modules}
    twins = {}
    for cls in classes_in(modules):
        twin = getattr(imported.get(cls.__module__), cls.__name__, cls)
        # A file that was edited after its import may have left a class of another shape.
        if twin is not cls and isinstance(twin, type) and _shape(twin) == _shape(cls):
            twins[cls] = twin
    return twins


def _shape(cls: type) -> list[str]:
    return [*getattr(cls, "__members__", ()), *getattr(cls, "__dataclass_fields__", ())]


def _as_imported(module: ModuleType) -> ModuleType:
    """Return the module that a plain `import` has made of the same file, if there is one."""
    path = vars(module).get("__file__")
    if not path or sys.modules.get(module.__name__) is module:
        return module
    name, whole = os.path.basename(path), os.path.realpath(path)
    for each in list(sys.modules.values()):
        file = vars(each).get("__file__") if isinstance(each, ModuleType) else None
        if isinstance(file, str) and file.endswith(name) and os.path.realpath(file) == whole:
            return each
    return module
