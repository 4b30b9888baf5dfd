"""`SpriteAtlas`, as Aseprite and TexturePacker export it, and the `Animator` that plays it."""

from dataclasses import dataclass, field
from os import PathLike

from tidemill.engine.assets import AssetKind, read_asset
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.draw.api.sprite_parts import AtlasFrame
from tidemill.engine.draw.list.modes import Filter

MOST_STEPS = 100_000  # Frames that one call of `advance` may pass.


@dataclass
class ClipStep:
    """A frame of a clip."""

    frame: int
    seconds: float
    events: list[str]


@dataclass
class SpriteClip:
    """An animation."""

    steps: list[ClipStep]
    loops: bool


@dataclass
class SpriteAtlas:
    """Pictures that are packed in one image, and the clips that are made of them."""

    frames: list[AtlasFrame]
    _names: dict[str, int]
    _clips: dict[str, SpriteClip]

    @staticmethod
    @mark(host=True)
    def load(path: str | PathLike[str], filter: Filter = Filter.BILINEAR) -> "SpriteAtlas":
        """Read the JSON of Aseprite or TexturePacker. Call it at the top level of a game."""
        loaded: SpriteAtlas = read_asset(path, AssetKind.ATLAS).with_filter(filter)
        return loaded

    @property
    def clips(self) -> list[str]:
        """The names of its clips."""
        return list(self._clips)

    def frame(self, name: str) -> AtlasFrame:
        """Return a picture by its name, with or without its file's extension."""
        if name not in self._names:
            raise ValueError(f"the atlas has no frame {name!r}; it has {list(self._names)[:12]}")
        return self.frames[self._names[name]]

    def duration(self, clip: str) -> float:
        """Return the seconds that a clip takes to play once."""
        return sum([step.seconds for step in self._clip(clip).steps])

    def _clip(self, name: str) -> SpriteClip:
        if name not in self._clips:
            raise ValueError(f"the atlas has no clip {name!r}; it has {self.clips}")
        return self._clips[name]


@dataclass
class Animator:
    """Plays an atlas's clips. Keep it in a component, and it is saved and rolled back."""

    clip: str = "all"
    loop: bool = True  # Unless the file gives the clip a number of repeats.
    finished: bool = False  # It has stopped at its last frame.
    _step: int = 0
    _elapsed: float = 0.0  # Seconds into that step.
    _has_begun: bool = False  # That step's events have been given.
    _queued: list[tuple[str, bool]] = field(default_factory=list)

    @inline
    @mark(changes=True)
    def play(self, clip: str, loop: bool = True, restart: bool = False) -> None:
        """Change to a clip, and forget those that are queued. The one that is playing goes on."""
        if restart or clip != self.clip:
            self._queued.clear()
            self._begin(clip)
        self.loop = loop

    @inline
    @mark(changes=True)
    def queue(self, clip: str, loop: bool = True) -> None:
        """Play a clip when the one before it next reaches its end."""
        self._queued.append((clip, loop))

    @inline
    @mark(changes=True)
    def advance(self, atlas: SpriteAtlas, dt: float) -> list[str]:
        """Move on by some seconds, and return the events of the frames that began."""
        events: list[str] = []
        self._elapsed += 0.0 if self.finished else max(dt, 0.0)
        for _ in range(MOST_STEPS):
            clip = atlas._clip(self.clip)
            step = clip.steps[min(self._step, len(clip.steps) - 1)]
            if not self._has_begun:
                events.extend(step.events)
                self._has_begun = True
            if not self.finished and self._elapsed < step.seconds:
                return events
            left = 0.0 if self.finished else self._elapsed - step.seconds
            if self._step + 1 < len(clip.steps):
                self._step, self._has_begun = self._step + 1, False
            elif self._queued:
                name, self.loop = self._queued.pop(0)
                self._begin(name)
            elif self.loop and clip.loops:
                self._begin(self.clip)
            else:
                self.finished = True
                return events
            self._elapsed = left
        raise ValueError(f"an animator cannot pass {dt} seconds at once")

    def frame(self, atlas: SpriteAtlas) -> AtlasFrame:
        """Return the picture to draw now."""
        steps = atlas._clip(self.clip).steps
        return atlas.frames[steps[min(self._step, len(steps) - 1)].frame]

    @inline
    def _begin(self, clip: str) -> None:
        self.clip, self._step, self._elapsed = clip, 0, 0.0
        self.finished = self._has_begun = False
