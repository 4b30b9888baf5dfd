"""`Emitter3D`: particles in space."""

from dataclasses import dataclass, field

from tidemill.engine.core.memory.cells import touch
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.draw_state import DrawState
from tidemill.engine.draw.list.modes import Solid
from tidemill.engine.draw.scene.billboards import Billboards, sprite_material
from tidemill.engine.draw.scene.lights import axes_across
from tidemill.engine.effects.emission import Emission, Particle, move_particles
from tidemill.engine.math.functions import TAU, cos, direction, lerp, maximum, normalize, sqrt
from tidemill.engine.math.vectors import float2, float3

ZERO = float3(0, 0, 0)
UP = float3(0, 1, 0)


@dataclass
class Emitter3D(Emission):
    """Makes particles in 3D, for `Draw.particles`. Each is an unlit billboard, or a soft disc."""

    position: float3 = ZERO
    area: float3 = ZERO  # The size of the box about `position` in which they are born.
    direction: float3 = UP  # That they leave in.
    spread: float32 = TAU  # The width of the cone about that, in radians.
    gravity: float3 = ZERO
    _particles: list[Particle[float3]] = field(default_factory=list)

    @property
    def count(self) -> int:
        """How many particles it has."""
        return len(self._particles)

    @inline
    @mark(changes=True)
    def burst(self, count: int, position: float3 | None = None) -> None:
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
        before, blend, boards = state.batch.blend, self.blend, Billboards()
        state.batch.blend = before if blend is None else blend
        try:
            solid = Solid.SQUARE if self.texture.handle != 0 else Solid.DISC
            boards.begin(state, sprite_material(self.texture), solid, False)
            _draw_particles(state, self, boards)
        finally:
            state.batch.blend = before
            draw_list().has_changed_settings()


def _add(emitter: Emitter3D, wanted: int, center: float3, within: float32) -> None:
    """Add particles that were born evenly over the last `within` seconds."""
    random, ahead = emitter.random, normalize(emitter.direction)
    (right, up), widest = axes_across(ahead), cos(min(emitter.spread, TAU) * 0.5)
    for age in emitter._births(wanted, emitter.count, within):
        start = center + (random.next_float3() - 0.5) * emitter.area
        along = lerp(widest, 1.0, random.next_float())  # Even over the cone's cap.
        aside = direction(random.next_float() * TAU) * sqrt(maximum(1.0 - along * along, 0.0))
        heading = ahead * along + right * aside.x + up * aside.y
        emitter._launch(emitter._particles, start, heading, age)


def _move(emitter: Emitter3D, dt: float32) -> None:
    move_particles(emitter._particles, emitter.gravity, emitter.drag, dt)


def _draw_particles(state: DrawState, emitter: Emitter3D, boards: Billboards) -> None:
    (first, frames), look, shape = emitter.frames, emitter._look(), emitter._shape()
    for particle in emitter._particles:
        size = shape * (look.size_at(particle.share) * particle.scale)
        angle = emitter._turns(particle.share / particle.ageing) * particle.turn
        boards.show_frame(first + int(particle.share * float32(frames)))
        boards.add(
            state, particle.position, float2(0.0), size, angle, look.color_at(particle.share)
        )
