"""Projectiles, rockets and orbits."""

from tidemill.engine.kit.flight.ballistics import Arcs, Burn, Rocket, Stop, aim, fly, intercept
from tidemill.engine.kit.flight.orbits import Orbit, eccentric_anomaly

__all__ = [
    "Arcs",
    "Burn",
    "Orbit",
    "Rocket",
    "Stop",
    "aim",
    "eccentric_anomaly",
    "fly",
    "intercept",
]
