"""A character that runs and jumps, and feels the same at any tick rate."""

from dataclasses import dataclass
from math import inf

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.curves.easing import bezier_ease
from tidemill.engine.kit.curves.smoothing import move_toward
from tidemill.engine.kit.flight.ballistics import fly
from tidemill.engine.kit.geometry.flat_shapes import Box
from tidemill.engine.kit.physics.box_sweep import NO_SOLID, UP, Cuts, Mover
from tidemill.engine.kit.physics.level import ZERO, Level
from tidemill.engine.kit.physics.sliding import MAX_SLOPE, Contacts, slide
from tidemill.engine.math.functions import (
    clamp,
    dot,
    fabs,
    length_sq,
    maximum,
    minimum,
    normalize,
    perpendicular,
    saturate,
    sign,
    sqrt,
    tan,
)
from tidemill.engine.math.precision import rounded, rounded_fields, single
from tidemill.engine.math.vectors import float2, float4

USUAL_JUMP = 3.0
USUAL_CURVE = float4(0.2, 0.6, 0.6, 0.9)
USUAL_SIZE = float2(0.8, 0.9)
ON_TIME = 1e-4  # Sums of `dt` may round to just past a limit that they should meet.
DROP_TIME = 0.12
KICK_TIME = 0.15  # How long a wall jump overrides steering.


@rounded_fields
@dataclass
class PlatformerSettings:
    """How a `Platformer` handles, in world units and seconds. It may change at any time."""

    top_speed: float32 = 8.0
    ramp_time: float32 = 0.4  # From rest to top speed.
    run_curve: float4 = USUAL_CURVE  # Speed by time, as the handles of `bezier_ease`.
    brake_time: float32 = 0.1  # From top speed to rest.
    air_control: float32 = 0.7  # Steering in the air, where the ground is 1.
    jump_height: float32 = USUAL_JUMP  # A height of 0 turns that kind of jump off.
    apex_time: float32 = 0.4
    air_jump_height: float32 = 0.0
    air_jumps: int = 1
    wall_jump_height: float32 = 2.5
    wall_jump_speed: float32 = 7.0  # Away from the wall.
    jump_cut: float32 = 0.5  # Scales the speed of a rise when the button is let go.
    coyote: float32 = 0.1  # How long after leaving the ground or a wall a jump still works.
    buffer: float32 = 0.1  # How long an early press is remembered.
    max_fall: float32 = 30.0
    air_drag: float32 = 0.0  # How quickly the air brings a body to the speed of the wind.
    wind: float2 = ZERO
    up: float2 = UP
    max_slope: float32 = MAX_SLOPE
    mask: int = -1

    @property
    def gravity(self) -> float32:
        """What makes a jump peak after `apex_time`. With no jump, it is that of a height of 3."""
        height = self.jump_height if self.jump_height > 0.0 else single(USUAL_JUMP)
        return 2.0 * height / maximum(self.apex_time * self.apex_time, 1e-6)

    @rounded
    def launch_speed(self, height: float32) -> float32:
        """Return the speed upward that reaches a height."""
        return sqrt(2.0 * self.gravity * height)

    @rounded
    def speed_after(self, speed: float32, seconds: float32) -> float32:
        """Enter the speed graph at `speed`, and follow it for some seconds."""
        x1, y1, x2, y2 = saturate(self.run_curve)
        time = bezier_ease(y1, x1, y2, x2, speed / self.top_speed) + seconds / self.ramp_time
        return self.top_speed * bezier_ease(x1, y1, x2, y2, time)


@rounded_fields
@dataclass
class Platformer:
    """A body and its memory of jumps. Set `position` to move it, or `velocity` to launch it."""

    position: float2 = ZERO
    size: float2 = USUAL_SIZE
    velocity: float2 = ZERO
    grounded: bool = False
    jumped: bool = False  # During the last step.
    floor: int = NO_SOLID  # The index of the solid underfoot, or -1.
    floor_rise: float32 = 0.0
    air_jumps_used: int = 0
    can_cut: bool = False
    held: bool = False
    wall_side: float32 = 0.0  # The way off the last wall: 1 for right, and -1 for left.
    since_ground: float32 = inf
    since_wall: float32 = inf
    since_press: float32 = inf
    since_drop: float32 = inf
    since_kick: float32 = inf

    @property
    def box(self) -> Box:
        """The space that it takes."""
        return Box(self.position, self.size)

    @rounded
    @inline
    @mark(changes=True)
    def step(
        self,
        settings: PlatformerSettings,
        run: float32,
        jump: bool,
        drop: bool,
        level: Level,
        dt: float32,
    ) -> Contacts:
        """Advance one tick. `run` is from -1 to 1, and `jump` and `drop` say what is held."""
        return self._step(settings, run, jump, drop, level, dt, None)

    @inline
    def _step(
        self,
        settings: PlatformerSettings,
        run: float32,
        jump: bool,
        drop: bool,
        level: Level,
        dt: float32,
        cuts: Cuts | None,
    ) -> Contacts:
        if not 0.0 < dt < inf:
            return Contacts(self.position, self.velocity, [])
        if jump and not self.held:
            self.since_press = 0.0
        if drop:
            self.since_drop = 0.0
        self.held = jump
        return self._move(settings, run, level, dt, cuts)

    def _move(
        self,
        settings: PlatformerSettings,
        run: float32,
        level: Level,
        dt: float32,
        cuts: Cuts | None,
    ) -> Contacts:
        up = normalize(settings.up) if length_sq(settings.up) > 0.0 else UP
        right = -perpendicular(up)
        # From here, x is to the body's right and y is up.
        own = self.velocity if self.velocity == self.velocity else ZERO
        v = float2(dot(own, right), dot(own, up))
        if v.y > self.floor_rise + 0.01 and self.grounded:
            self.grounded, self.since_ground = False, inf
        surface, grip = ZERO, single(1.0) if self.grounded else settings.air_control
        if self.grounded and 0 <= self.floor < len(level.solids):
            solid = level.solids[self.floor]
            surface = float2(dot(solid.velocity, right) + solid.conveyor, dot(solid.velocity, up))
            grip = solid.grip
        if self.since_kick >= KICK_TIME - ON_TIME and grip > 0.0:
            steering = clamp(run, -1.0, 1.0) if run == run else single(0.0)
            v.x = surface.x + self._steer(settings, v.x - surface.x, steering, dt * grip)
        v = self._jump(settings, float2(v.x, surface.y) if self.grounded else v)

        mean, snap = v, single(0.0)
        if self.grounded:
            snap = fabs(v.x) * dt * tan(clamp(settings.max_slope, 0.0, 1.4)) + 1e-6
        else:
            wind = float2(dot(settings.wind, right), dot(settings.wind, up))
            pull = wind * settings.air_drag - float2(0.0, settings.gravity)
            moved, v = fly(ZERO, v, pull, settings.air_drag, dt)
            mean = float2(moved.x / dt, maximum(moved.y / dt, -settings.max_fall))
            v.y = maximum(v.y, -settings.max_fall)
        velocity, dropping = right * mean.x + up * mean.y, self.since_drop < DROP_TIME
        half = fabs(self.size) * 0.5
        mover = Mover(self.position, half, normalize(up), settings.mask, dropping, cuts)
        contacts = slide(mover, velocity, dt, level, settings.max_slope, snap)
        self._settle(contacts, right * (v.x - mean.x) + up * (v.y - mean.y), up, level, dt)
        return contacts

    def _steer(
        self, settings: PlatformerSettings, speed: float32, run: float32, dt: float32
    ) -> float32:
        """Return the speed over the surface after `dt` seconds of full grip."""
        braking = settings.top_speed / maximum(settings.brake_time, 1e-6)
        way, goal = sign(run), fabs(run) * settings.top_speed
        ahead = speed * way
        if goal == 0.0 or ahead >= goal:
            return move_toward(speed, goal * way, braking * dt) if self.grounded else speed
        if ahead + braking * dt <= 0.0:
            return (ahead + braking * dt) * way
        spare = dt + minimum(ahead, 0.0) / braking
        return minimum(settings.speed_after(maximum(ahead, 0.0), spare), goal) * way

    def _jump(self, settings: PlatformerSettings, v: float2) -> float2:
        """Return the velocity after any jump that is due, or the cutting of one."""
        self.jumped = False
        if self.since_press <= settings.buffer + ON_TIME:
            grace, self.jumped = settings.coyote + ON_TIME, True
            has_air_jump = (
                settings.air_jump_height > 0.0 and self.air_jumps_used < settings.air_jumps
            )
            if self.since_ground <= grace and settings.jump_height > 0.0:
                lift = maximum(v.y, 0.0) if self.grounded else 0.0
                v = float2(v.x, settings.launch_speed(settings.jump_height) + lift)
            elif self.grounded:
                self.jumped = False
            elif self.since_wall <= grace and settings.wall_jump_height > 0.0:
                away = self.wall_side * settings.wall_jump_speed
                v = float2(away, settings.launch_speed(settings.wall_jump_height))
                self.since_kick = 0.0
            elif has_air_jump:
                v = float2(v.x, settings.launch_speed(settings.air_jump_height))
                self.air_jumps_used += 1
            else:
                self.jumped = False
        if self.jumped:
            self.grounded, self.can_cut = False, True
            self.since_press = self.since_ground = self.since_wall = inf
        if self.can_cut and not (self.held and v.y > 0.0):
            self.can_cut = False
            return float2(
                v.x, minimum(v.y, v.y * saturate(settings.jump_cut)) if v.y > 0.0 else v.y
            )
        return v

    def _settle(
        self, contacts: Contacts, gained: float2, up: float2, level: Level, dt: float32
    ) -> None:
        """Take up the result of a move. `gained` is from its mean velocity to its last."""
        velocity = contacts.velocity + gained
        velocity -= contacts.wall_normal * minimum(dot(gained, contacts.wall_normal), 0.0)
        if contacts.ground:
            carried = level.solids[contacts.floor].velocity if contacts.floor != NO_SOLID else ZERO
            self.floor_rise, self.air_jumps_used = dot(carried, up), 0
        if contacts.ground or self.grounded:
            velocity += up * (self.floor_rise - dot(velocity, up))
        self.position, self.velocity, contacts.velocity = contacts.position, velocity, velocity
        self.grounded, self.floor = contacts.ground, contacts.floor
        if contacts.wall:
            self.wall_side = sign(dot(contacts.wall_normal, -perpendicular(up)))
        self.since_ground = 0.0 if contacts.ground else self.since_ground + dt
        self.since_wall = 0.0 if contacts.wall else self.since_wall + dt
        self.since_press += dt
        self.since_drop += dt
        self.since_kick += dt
