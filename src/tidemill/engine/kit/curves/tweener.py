"""`Tweener`: a value that eases from one goal to the next as time passes."""

from dataclasses import dataclass
from typing import Generic

from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.curves.easing import Ease, Value, tween
from tidemill.engine.math.precision import rounded, single


@dataclass
class _Leg(Generic[Value]):
    goal: Value
    seconds: float32
    kind: Ease


@mark(constant=True)
class Tweener(Generic[Value]):
    """Plays a queue of eased moves. Keep it in state, and read its `value`."""

    value: Value
    loop: bool  # It goes through the moves again and again.
    _start: Value
    _legs: list[_Leg[Value]]
    _elapsed: float32

    def __init__(self, value: Value, loop: bool = False) -> None:
        self.value, self.loop, self._start = value, loop, value
        self._legs, self._elapsed = [], single(0.0)

    @mark(changes=True)
    def to(self, goal: Value, seconds: float32, kind: Ease = Ease.SMOOTH) -> "Tweener[Value]":
        """Drop its moves, and head for a goal from where it is. It returns itself."""
        self._legs.clear()
        return self.then(goal, seconds, kind)

    @rounded
    @mark(changes=True)
    def then(self, goal: Value, seconds: float32, kind: Ease = Ease.SMOOTH) -> "Tweener[Value]":
        """Add a move after those that it has. It returns itself."""
        if not self._legs:
            self._start, self._elapsed = self.value, single(0.0)
        self._legs.append(_Leg(goal, seconds if seconds > 0.0 else single(0.0), kind))
        return self

    @mark(changes=True)
    def wait(self, seconds: float32) -> "Tweener[Value]":
        """Add a pause after its moves. It returns itself."""
        return self.then(self._legs[-1].goal if self._legs else self.value, seconds)

    @property
    def finished(self) -> bool:
        """Whether it has no move left."""
        return not self._legs

    @rounded
    @mark(changes=True)
    def advance(self, dt: float32) -> Value:
        """Move on by some seconds, and return the value. Time left over goes to the next move."""
        if not (self._legs and dt >= 0.0):
            return self.value
        self._elapsed += dt
        if self.loop:
            lap = single(0.0)
            for leg in self._legs:
                lap += leg.seconds
            if not lap > 0.0:
                raise ValueError("a looping tweener's moves must take some time")
            if self._elapsed >= 2.0 * lap:
                self._elapsed = self._elapsed % lap + lap
        while self._legs and self._elapsed >= self._legs[0].seconds:
            done = self._legs.pop(0)
            self._elapsed -= done.seconds
            self.value = self._start = done.goal
            if self.loop:
                self._legs.append(done)
        if self._legs:
            leg = self._legs[0]
            self.value = tween(self._start, leg.goal, self._elapsed / leg.seconds, leg.kind)
        return self.value
