"""`DepthTexture`: the depths of a render target, for shadows and fog."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.instructions import greatest, least, round_down
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.draw.images.texture_reads import depth_at, size_of_depths
from tidemill.engine.math.vectors import float2


@dataclass(frozen=True)
class DepthTexture:
    """What a target has for depth, from 0 at the near plane to 1 where nothing was drawn."""

    handle: int32 = 0

    @inline
    def sample(self, uv: float2) -> float32:
        """In a frag or a vert: return the depth of the nearest texel."""
        size = size_of_depths(self.handle)
        return self._at(uv * size, size)

    @inline
    def compare(self, uv: float2, value: float32) -> float32:
        """In a frag or a vert: return the share of the texels around `uv` that are no nearer."""
        size, value = size_of_depths(self.handle), least(greatest(value, 0.0), 1.0)
        at = float2(least(greatest(uv.x, 0.0), 1.0), least(greatest(uv.y, 0.0), 1.0)) * size - 0.5
        whole = float2(round_down(at.x), round_down(at.y))
        part, share = at - whole, 0.0
        for corner in range(4):
            step = float2(corner & 1, corner >> 1)
            weights = part * step + (1.0 - part) * (1.0 - step)
            share += weights.x * weights.y if self._at(whole + step, size) >= value else 0.0
        return share

    @inline
    @mark(samples="depth")
    def _at(self, place: float2, size: float2) -> float32:
        x, y = (
            greatest(least(place.x, size.x - 1.0), 0.0),
            greatest(least(place.y, size.y - 1.0), 0.0),
        )
        return depth_at(self.handle, int(x), int(y)) if size.x > 0.0 else 1.0
