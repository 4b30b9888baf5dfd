"""The entities of a previewed prefab: their names, places and components."""

import ctypes
import re
from collections.abc import Iterator
from enum import Enum
from typing import Any

from tidemill.compiler.syntax.diagnostics import printable
from tidemill.engine.math.algebra import mul
from tidemill.engine.math.matrices import float4x4
from tidemill.engine.math.quaternions import quaternion
from tidemill.engine.math.vectors import float3
from tidemill.engine.world.host import stepping
from tidemill.engine.world.storage.game_info import ComponentInfo, GameInfo
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.match.catalog import Entry
from tidemill.runtime.match.inspection import room_for
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.reading import Reader
from tidemill.runtime.native.type_info import natives_of

FIRST_GENERATION = 1 << 32  # A new world's handles count up from it, in spawn order.
LONGEST_VALUE = 60
MOST_LEVELS = 4  # Of the structs in a field that are spelt out.
HIDDEN = ("PrefabScene", "LocalPrefabScene")


def starts_local(info: int) -> bool:
    """Say whether a game's main scene is in the local world."""
    game = mirror(GameInfo).from_address(info)
    return bool(natives_of(game.components, ComponentInfo)[game.main].local)


class Outline:
    """Entities are known by their index, and each comes before its children."""

    def __init__(self, machine: Machine) -> None:
        game, runner = machine.game, machine.thread.runner
        self._machine = machine
        self._local = starts_local(game.info)
        self._world = runner.local if self._local else runner.match
        self._is_tide = not game.request.sources.modules
        numbers = mirror(GameInfo).from_address(game.info)
        self._transform = numbers.local_transform if self._local else numbers.transform
        self.rows = [" " * depth + name for depth, name in game.manifest.outline]
        self.paths: list[str] = []
        self.places: list[float3] = []
        placing = [entry for entry in self._entries() if entry.number == self._transform]
        ancestors: list[tuple[str, float4x4]] = []
        for index, (depth, name) in enumerate(game.manifest.outline):
            path, matrix = ancestors[depth - 1] if depth else ("", float4x4.identity)
            if own := placing and self._read(index, placing[0]):
                local = float4x4.trs(own.local_position, own.local_rotation, own.local_scale)
                matrix = mul(matrix, local)
            ancestors[depth:] = [(f"{path}.{name}" if depth > 1 else name, matrix)]
            self.paths.append(ancestors[-1][0])
            self.places.append(matrix.c3.xyz)

    def _entries(self) -> list[Entry]:
        entries = self._machine.game.classes.entries
        return [each for each in entries if each.role == "component" and each.local == self._local]

    def _read(self, index: int, entry: Entry) -> Any:
        value, handle = room_for(entry.datatype.size), FIRST_GENERATION + index
        address, thread = ctypes.addressof(value), self._machine.thread
        if not thread.call(stepping.read_component, self._world, handle, entry.number, address):
            return None
        return Reader(self._machine.game.classes.live).read(entry.datatype, address)

    def details(self, index: int) -> list[str]:
        """List an entity's components and their fields, as rows of a panel."""
        rows = []
        for entry in sorted(self._entries(), key=lambda each: each.number != self._transform):
            if (
                entry.datatype.name not in HIDDEN
                and (value := self._read(index, entry)) is not None
            ):
                rows += [f"#{entry.datatype.name}", *self._fields(value, 1)]
        return rows

    def _fields(self, value: object, depth: int) -> Iterator[str]:
        for name, field in vars(value).items():
            if self._is_tide and _is_engines(value):
                name = re.sub(r"_(\w)", lambda found: found[1].upper(), name)
            is_struct = hasattr(field, "__dict__") and not isinstance(field, Enum)
            if is_struct and not _is_engines(field) and depth < MOST_LEVELS:
                yield f"{' ' * depth}{name}\t"
                yield from self._fields(field, depth + 1)
            else:
                yield f"{' ' * depth}{name}\t{self._shown(field)}"

    def _shown(self, value: object) -> str:
        def entity(found: re.Match[str]) -> str:
            is_ours = found[2] == "1" and int(found[1]) < len(self.paths)
            return self.paths[int(found[1])] if is_ours else "none"

        value = value.value if isinstance(value, quaternion) else value
        text = value.name if isinstance(value, Enum) else repr(value)
        if not isinstance(value, str):
            text = re.sub(r"(?:Local)?Entity\((\d+):(\d+)\)", entity, text)
            text = re.sub(r"^\w+\((.*)\)$", r"\1", text)
            text = re.sub(r"-?\d+\.\d+(e[-+]\d+)?", lambda found: f"{float(found[0]):.5g}", text)
        return printable(text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…")


def _is_engines(value: object) -> bool:
    return type(value).__module__.startswith("tidemill.engine.")
