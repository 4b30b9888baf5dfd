"""`Emitter`: particles in the plane."""

from dataclasses import dataclass, field

from tidemill.engine.core.memory.cells import touch
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.api.shape_quads import add_disc, heading, own_axes_of
from tidemill.engine.draw.api.sprite_calls import WHOLE, add_sprite, frame_source
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.draw_state import DrawState, lanes_of
from tidemill.engine.effects.emission import Emission, Particle, move_particles
from tidemill.engine.math.functions import TAU, direction
from tidemill.engine.math.vectors import float2

ZERO = float2(0, 0)


@dataclass
class Emitter(Emission):
    """Makes particles and moves them, for `Draw.particles`. Those in flight stay in the world."""

    position: float2 = ZERO
    area: float2 = ZERO  # The size of the box about `position` in which they are born.
    angle: float32 = 0.0  # That they leave at, in radians from +x towards +y.
    spread: float32 = TAU  # The width of the fan about that.
    gravity: float2 = ZERO
    _particles: list[Particle[float2]] = field(default_factory=list)

    @property
    def count(self) -> int:
        """How many particles it has."""
        return len(self._particles)

    @inline
    @mark(changes=True)
    def burst(self, count: int, position: float2 | None = None) -> None:
        """Make some particles at once, at its own position or another."""
        touch(self)
        _add(self, count, self.position if position is None else position, 0.0)

    @inline
    @mark(changes=True)
    def advance(self, dt: float32) -> None:
        """Move on by some seconds: particles fly and die, and `rate` adds new ones."""
        touch(self)
        if dt > 0.0:
            _move(self, dt)
            _add(self, self._due(dt), self.position, dt)

    @inline
    @mark(changes=True)
    def clear(self) -> None:
        """Remove every particle."""
        self._particles.clear()

    @inline
    def _draw(self, state: DrawState) -> None:
        _draw_particles(state, self)


def _add(emitter: Emitter, wanted: int, center: float2, within: float32) -> None:
    """Add particles that were born evenly over the last `within` seconds."""
    random = emitter.random
    for age in emitter._births(wanted, emitter.count, within):
        start = center + (random.next_float2() - 0.5) * emitter.area
        ahead = direction(emitter.angle + (random.next_float() - 0.5) * emitter.spread)
        emitter._launch(emitter._particles, start, ahead, age)


def _move(emitter: Emitter, dt: float32) -> None:
    move_particles(emitter._particles, emitter.gravity, emitter.drag, dt)


def _draw_particles(state: DrawState, emitter: Emitter) -> None:
    before, blend, look = state.batch.blend, emitter.blend, emitter._look()
    if blend is not None and blend != before:
        state.batch.blend = blend
        draw_list().has_changed_settings()
    try:
        if emitter.texture.handle != 0:
            _draw_sprites(state, emitter)
            return
        for particle in emitter._particles:
            radius = look.size_at(particle.share) * particle.scale * 0.5
            add_disc(state, particle.position, radius, lanes_of(look.color_at(particle.share)))
    finally:
        if state.batch.blend != before:
            state.batch.blend = before
            draw_list().has_changed_settings()


def _draw_sprites(state: DrawState, emitter: Emitter) -> None:
    texture, (first, frames), look = emitter.texture, emitter.frames, emitter._look()
    shape = emitter._shape()
    for particle in emitter._particles:
        size = shape * (look.size_at(particle.share) * particle.scale)
        turns = emitter._turns(particle.share / particle.ageing)
        own = own_axes_of(size, heading(turns * particle.turn))
        source = frame_source(texture, first + int(particle.share * float32(frames)))
        color = lanes_of(look.color_at(particle.share))
        reach = (size.x + size.y) * 0.5
        add_sprite(state, particle.position, reach, own, source, lanes_of(WHOLE), color)
