"""Neighbours, lines of sight and routes."""

from tidemill.engine.kit.geometry.flat_shapes import Box
from tidemill.engine.kit.spatial.grid_ray import CellHit, grid_ray
from tidemill.engine.kit.spatial.pathfinding import Route, distance_field, find_path, next_step
from tidemill.engine.kit.spatial.spatial_hash import SpatialHash

__all__ = [
    "Box",
    "CellHit",
    "Route",
    "SpatialHash",
    "distance_field",
    "find_path",
    "grid_ray",
    "next_step",
]
