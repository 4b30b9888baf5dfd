"""Collisions between flat shapes, sliding through levels, and a platformer controller."""

from tidemill.engine.kit.geometry.flat_shapes import Box, Circle, Polygon
from tidemill.engine.kit.geometry.lines import Ray, RayHit, Segment
from tidemill.engine.kit.physics.box_sweep import raycast_level
from tidemill.engine.kit.physics.collision import Impact, Penetration, overlap, raycast, sweep
from tidemill.engine.kit.physics.level import Level, Solid, Tile, TileMap
from tidemill.engine.kit.physics.platformer import Platformer, PlatformerSettings
from tidemill.engine.kit.physics.sliding import Contacts, Surface, classify, move_and_slide

__all__ = [
    "Box",
    "Circle",
    "Contacts",
    "Impact",
    "Level",
    "Penetration",
    "Platformer",
    "PlatformerSettings",
    "Polygon",
    "Ray",
    "RayHit",
    "Segment",
    "Solid",
    "Surface",
    "Tile",
    "TileMap",
    "classify",
    "move_and_slide",
    "overlap",
    "raycast",
    "raycast_level",
    "sweep",
]
