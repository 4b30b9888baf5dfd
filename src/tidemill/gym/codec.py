"""A task's actions as the bytes of inputs, and its fields as the engine's probes."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tidemill.engine.world.host.episodes import END, FIRST_OBSERVED, REWARD, Probe
from tidemill.gym.task import Column, Pixels, Task
from tidemill.runtime.match.match import Match
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.type_info import RuntimeType, scalars_of

LARGEST = float(np.finfo(np.float32).max)


def _scalars(datatype: RuntimeType, path: str, whole: str) -> list[tuple[RuntimeType, list[int]]]:
    part, (*outer, last) = datatype.at(path)
    found = [(scalar, [*outer, offset]) for scalar, offset in scalars_of(part, last)]
    if not found or not all(scalar.code for scalar, _ in found):
        raise ValueError(f"`{whole}` is not made of numbers")
    return found


class Senses:
    """The probes of a task. A row of their output is the reward, the end and the observation."""

    def __init__(self, task: Task, match: Match) -> None:
        self._match = match
        self._probes: list[tuple[int, ...]] = []
        self._hops: list[Any] = []  # The probes point into these.
        self.width = FIRST_OBSERVED
        for place, field in ((REWARD, task.reward), (END, task.end)):
            if isinstance(field, str):
                self._add(Column(field, 0, mine=True), place)
        self.space: spaces.Box
        if isinstance(task.observe, Pixels):
            self.space = spaces.Box(0, 255, (task.observe.height, task.observe.width, 3), np.uint8)
        else:
            for each in task.observe:
                column = Column(each) if isinstance(each, str) else each
                if column.rows < 1:
                    raise ValueError(f"`{column.field}` needs at least one row")
                self.width += self._add(column, self.width) * column.rows
            self.space = spaces.Box(-LARGEST, LARGEST, (self.width - FIRST_OBSERVED,), np.float32)
        self.probes = (mirror(Probe) * len(self._probes))(*self._probes)

    def _add(self, column: Column, first: int) -> int:
        """Add a probe for each number of a field, and return how many that is."""
        name, _, path = column.field.partition(".")
        entry = self._match.entry(name, "component", "singleton")
        scalars = _scalars(entry.datatype, path, column.field)
        for lane, (scalar, (offset, *inner)) in enumerate(scalars):
            place = (first + lane, len(scalars)) if column.rows else (first, 0)
            self._hops.append((ctypes.c_int32 * len(inner))(*inner))
            hops = ctypes.addressof(self._hops[-1]), len(inner)
            number = scalar.kind, scalar.size
            self._probes.append(
                (entry.number, offset, *hops, *number, column.rows, column.mine, *place)
            )
        return len(scalars)

    @property
    def arguments(self) -> tuple[int, int]:
        return ctypes.addressof(self.probes), len(self.probes)


class Controls:
    """Turns a batch of actions into a row of input bytes for each."""

    def __init__(self, task: Task, match: Match) -> None:
        seat = match.game.classes.seat
        choices = [{}] if isinstance(task.actions, Mapping) else task.actions
        self._table = np.array(
            [np.frombuffer(bytes(match.encoded_input(c)), np.uint8)[: seat.size] for c in choices]
        )
        self._lanes: list[tuple[str, int]] = []
        self.space: spaces.Space[Any] = spaces.Discrete(len(choices))
        if isinstance(task.actions, Mapping):
            given, bounds = seat.members[0], []
            for path, bound in task.actions.items():
                scalars = _scalars(given.datatype, path, path)
                self._lanes += [(scalar.code, given.offset + at) for scalar, [at] in scalars]
                bounds += [bound] * len(scalars)
            low, high = np.array(bounds, np.float32).T
            self.space = spaces.Box(low, high, dtype=np.float32)

    def encode(self, actions: Any) -> NDArray[np.uint8]:
        actions = np.asarray(actions)
        if not isinstance(self.space, spaces.Box):
            if (
                actions.ndim != 1
                or actions.dtype.kind not in "iu"
                or not 0 <= actions.min() <= actions.max() < len(self._table)
            ):
                raise ValueError(f"an action is a whole number from 0 to {len(self._table) - 1}")
            return np.asarray(self._table[actions])
        if actions.shape[1:] != self.space.shape:
            raise ValueError(f"an action has the shape {self.space.shape}")
        rows = np.repeat(self._table, len(actions), axis=0)
        for (code, at), values in zip(self._lanes, actions.clip(self.space.low, self.space.high).T):
            numbers = values if code in "fd" else np.rint(values)
            rows[:, at : at + np.dtype(code).itemsize].view(code)[:, 0] = numbers
        return rows
