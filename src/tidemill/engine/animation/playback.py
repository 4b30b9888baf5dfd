"""`ModelAnimator`: plays a model's clips, and fades from one to the next."""

from dataclasses import dataclass, field
from typing import Protocol

from tidemill.engine.animation.poses import Pose, clip_pose, rest_pose
from tidemill.engine.animation.rigs import Rig
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.math.precision import single

MOST_FADING = 3  # Clips that may be fading out at once. The faintest makes room.


class _HasRig(Protocol):
    @property
    def rig(self) -> Rig: ...


class Animated(Protocol):
    """A `Model`, or a part of one."""

    @property
    def scene(self) -> _HasRig: ...


@dataclass(frozen=True)
class FadingClip:
    """A clip that was playing, and goes on until the fade ends."""

    clip: str
    time: float
    speed: float
    loop: bool
    share: float  # Of the pose as the fade began. The shares add up to 1.


@dataclass
class ModelAnimator:
    """Plays a model's clips. Keep it in a component, and it is saved and rolled back."""

    clip: str = ""  # With none, the model is at rest.
    loop: bool = True
    speed: float = 1.0  # Below zero, it plays backwards.
    time: float = 0.0  # Seconds into the clip. It does not go back to 0 as the clip loops.
    finished: bool = False  # A clip that does not loop has reached its end.
    _before: float = 0.0  # The time before the last `advance`.
    _fade: float = 0.0  # Its whole length, in seconds.
    _fade_left: float = 0.0
    _fading: list[FadingClip] = field(default_factory=list)

    @inline
    @mark(changes=True)
    def play(
        self,
        clip: str,
        fade: float = 0.2,
        loop: bool = True,
        speed: float = 1.0,
        restart: bool = False,
    ) -> None:
        """Cross-fade to a clip over some seconds. The one that is already playing goes on."""
        if restart or clip != self.clip:
            self._fading = self._as_fading() if fade > 0.0 and self.clip else []
            self._fade = self._fade_left = fade
            self.clip, self.time, self._before, self.finished = clip, 0.0, 0.0, False
        self.loop, self.speed = loop, speed

    @inline
    @mark(changes=True)
    def advance(self, model: Animated, dt: float) -> None:
        """Move on by some seconds."""
        self._before = self.time
        self.time += dt * self.speed
        if self.clip:
            duration = float(model.scene.rig.clip(self.clip).duration)
            self.finished = not self.loop and abs(self.time) >= duration
        if self._fading:
            self._fade_left -= dt
            self._fading = _advanced(self._fading, dt) if self._fade_left > 0.0 else []

    @inline
    def passed(self, model: Animated, seconds: float) -> bool:
        """Say whether the last `advance` reached a moment of the clip, for a step or a blow."""
        if not self.clip:
            return False
        duration = float(model.scene.rig.clip(self.clip).duration)
        start, end = self._before - seconds, self.time - seconds
        if self.loop and duration > 0.0:
            return start // duration != end // duration
        if self.speed < 0.0:
            return end + duration <= 0.0 < start + duration
        return start < 0.0 <= end

    @inline
    def pose(self, model: Animated) -> Pose:
        """Return the pose now."""
        return self._pose(model.scene.rig)

    def _pose(self, rig: Rig) -> Pose:
        pose = _pose_of(rig, self._current(1.0))
        faded = self._faded()
        total = 1.0 - faded
        for each in self._fading:
            total += each.share * faded
            pose = pose.blend(_pose_of(rig, each), single(each.share * faded / total))
        return pose

    def _current(self, share: float) -> FadingClip:
        return FadingClip(self.clip, self.time, self.speed, self.loop, share)

    def _faded(self) -> float:
        """Return how much of the pose still comes from earlier clips."""
        return min(self._fade_left / self._fade, 1.0) if self._fading else 0.0

    def _as_fading(self) -> list[FadingClip]:
        """Return the clips that make the pose now, so that a new fade starts with no jump."""
        faded = self._faded()
        clips = [_changed(each, 0.0, faded) for each in self._fading]
        clips.append(self._current(1.0 - faded))
        clips.sort(key=lambda each: -each.share)
        kept = [each for each in clips[:MOST_FADING] if each.share > 0.0]
        total = sum([each.share for each in kept])
        return [_changed(each, 0.0, 1.0 / total) for each in kept]


def _changed(each: FadingClip, dt: float, factor: float) -> FadingClip:
    time = each.time + dt * each.speed
    return FadingClip(each.clip, time, each.speed, each.loop, each.share * factor)


def _advanced(clips: list[FadingClip], dt: float) -> list[FadingClip]:
    return [_changed(each, dt, 1.0) for each in clips]


def _pose_of(rig: Rig, playing: FadingClip) -> Pose:
    if not playing.clip:
        return rest_pose(rig)
    time = playing.time
    if playing.speed < 0.0 and time <= 0.0 and not playing.loop:  # Backwards, it starts at its end.
        time += float(rig.clip(playing.clip).duration)
    return clip_pose(rig, playing.clip, time, playing.loop)
