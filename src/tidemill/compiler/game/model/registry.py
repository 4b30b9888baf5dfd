"""The numbers by which engine code knows a game's components, events, bundles and selections."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from tidemill.compiler.check.core.model.program import Program, has_type
from tidemill.compiler.game.model.roles import role_of
from tidemill.compiler.ir.nodes import Function
from tidemill.compiler.ir.types import Class, Type

BUILT_IN_EVENTS = ("Spawned", "Destroyed", "PlayerJoined", "PlayerLeft", "Shown", "Hidden")


class Selection(NamedTuple):
    local: bool
    having: tuple[int, ...]
    without: tuple[int, ...]


Key = Type | str | tuple[Type, ...] | Selection
K = TypeVar("K", bound=Key)


class Registry:
    """Each is numbered as it is first met. `game_info.py` in the engine has the fixed numbers."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.vector_bits = 128  # Of the target's SIMD registers.
        self.asked: dict[Function | None, list[Key]] = {}  # By the function being written.
        self.declared: list[Key] = []  # The classes that had numbers before any routine was read.
        self.time, self.owner = (program.hook_type(name) for name in ("Time", "Owner"))
        # The two numbers after those are the seats' inputs, whose type is known last.
        self.components: dict[Type | str, int] = {}
        for first in (self.time, self.owner, "input", "last input"):
            self._number(self.components, first)
        self.events: dict[Type, int] = {
            program.hook_type(n): i for i, n in enumerate(BUILT_IN_EVENTS)
        }
        self.bundles: dict[tuple[Type, ...], int] = {}
        self.selections: dict[Selection, int] = {}

    def number(self, kind: Type) -> int:
        """Number a component, a scene, a singleton or an event."""
        if role_of(kind) == "event":
            return self._number(self.events, kind)
        return self._number(self.components, kind)

    def bundle(self, kinds: tuple[Type, ...]) -> int:
        for kind in kinds:
            self.number(kind)
        return self._number(self.bundles, kinds)

    def selection(self, local: bool, having: Iterable[Type], without: Iterable[Type]) -> int:
        wanted, unwanted = (tuple(sorted(set(map(self.number, k)))) for k in (having, without))
        return self._number(self.selections, Selection(local, wanted, unwanted))

    def stored_classes(self) -> list[Class]:
        return [kind for kind in self.components if isinstance(kind, Class)]

    def forget(self, is_stale: Callable[[Type], bool]) -> None:
        """Drop some classes, and their bundles."""
        tables: tuple[dict[Any, int], ...] = self.components, self.events, self.bundles
        for table in tables:
            for key in [key for key in table if has_type(key, is_stale)]:
                del table[key]

    def _number(self, numbers: dict[K, int], key: K) -> int:
        self.asked.setdefault(self.program.writing, []).append(key)
        return numbers.setdefault(key, len(numbers))


def registry_of(program: Program) -> Registry:
    found: Registry = program.memo(Registry, lambda: Registry(program))
    return found
