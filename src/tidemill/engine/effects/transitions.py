"""`Transition`: covering the screen while one scene gives way to the next."""

from dataclasses import dataclass
from enum import IntEnum

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.api.shape_quads import Shape, add_box_or_ellipse, add_whole_box
from tidemill.engine.draw.list.affine import identity, norm
from tidemill.engine.draw.list.draw_state import DrawState
from tidemill.engine.math.color import Color
from tidemill.engine.math.functions import maximum, minimum, saturate, smooth_step
from tidemill.engine.math.vectors import float2

TILES = 16  # Along the screen's longer side.


class TransitionKind(IntEnum):
    """How a transition covers the screen."""

    FADE = 0
    WIPE = 1  # From the left, and on out to the right.
    IRIS = 2  # A circle that closes and opens.
    TILES = 3  # Squares that grow, from the top left corner.


@dataclass
class Transition:
    """Covers the screen, says when to change the scene, and uncovers it. See `Draw.transition`."""

    kind: TransitionKind = TransitionKind.FADE
    seconds: float32 = 0.8  # For covering and uncovering together.
    color: Color = Color.BLACK
    _cover_share: float32 = 0.0
    _is_closing: bool = False

    @inline
    @mark(changes=True)
    def start(self) -> None:
        """Begin to cover the screen, from however much is covered now."""
        self._is_closing = True

    @inline
    @mark(changes=True)
    def reveal(self) -> None:
        """Cover the screen at once, and begin to uncover it, as a game starts."""
        self._cover_share, self._is_closing = 1.0, False

    @inline
    @mark(changes=True)
    def advance(self, dt: float32) -> bool:
        """Move on by some seconds. It is true just once, when the screen is covered."""
        step = maximum(dt, 0.0) * 2.0 / self.seconds if self.seconds > 0.0 else 1.0
        self._cover_share = saturate(self._cover_share + (step if self._is_closing else -step))
        is_due = self._is_closing and self._cover_share == 1.0
        self._is_closing = self._is_closing and not is_due
        return is_due

    @property
    def active(self) -> bool:
        """Whether it has started and not ended."""
        return self._is_closing or self._cover_share > 0.0

    @property
    def coverage(self) -> float32:
        """How much it covers, eased from 0 to 1, for an effect of your own."""
        return smooth_step(0.0, 1.0, self._cover_share)

    def _cover(self, state: DrawState, focus: float2 | None) -> None:
        if not self._cover_share > 0.0:
            return
        camera, transform, size, share = state.camera, state.transform, state.size, self.coverage
        center = size * 0.5 if focus is None else camera.after(transform).point(focus)
        state.transform = identity()
        state.aim(identity())
        try:
            if self.kind == TransitionKind.FADE or share == 1.0:
                _add_box(state, size * 0.5, size, self.color.with_alpha(self.color.a * share))
            elif self.kind == TransitionKind.WIPE:
                middle = share * 0.5 if self._is_closing else 1.0 - share * 0.5
                _add_box(state, size * float2(middle, 0.5), size * float2(share, 1.0), self.color)
            elif self.kind == TransitionKind.IRIS:
                reach = norm(maximum(center, size - center)) + 1.0
                ring = Shape(center, float2(reach * 2.0), ellipse=True, color=self.color)
                ring.outline = reach * share
                add_box_or_ellipse(state, ring, float2(1.0, 0.0), True)
            else:
                _add_tiles(state, share, self._is_closing, self.color)
        finally:
            state.transform = transform
            state.aim(camera)


def _add_box(state: DrawState, center: float2, size: float2, color: Color) -> None:
    add_whole_box(state, center, size, color, False)


def _add_tiles(state: DrawState, share: float32, is_closing: bool, color: Color) -> None:
    side = maximum(state.size.x, state.size.y) / TILES
    for y in range(TILES):
        for x in range(TILES):
            center = (float2(x, y) + 0.5) * side
            delay = minimum((center.x + center.y) / (state.size.x + state.size.y), 1.0)
            grown = saturate(share * 2.0 - (delay if is_closing else 1.0 - delay))
            _add_box(state, center, float2(side * grown), color)
