"""The names of types as hashes and stored files know them, wherever their modules now are.

A type's symbol holds the name of its module. Its key is a hash of that name and is written in
saves, and the names of a union's members decide their tags, which a match's hash covers. So when a
module moves whose classes a game can hold, it gets an entry here, and its types stay what they
were.
"""

import re

# Modules under `tidemill.engine`, each with the name that it was first released under.
FIRST_NAMES = {
    "core.containers.dicts": "core.dicts",
    "core.containers.frozen_lists": "core.frozen_lists",
    "core.containers.hash_table": "core.tables",
    "core.containers.lists": "core.lists",
    "core.containers.sequences": "core.sequences",
    "core.containers.sets": "core.sets",
    "core.containers.slices": "core.slices",
    "core.containers.text": "core.text",
    "core.memory.cells": "core.cells",
    "core.primitives.errors": "core.errors",
    "devices.api": "devices.parts",
    "devices.device_input": "devices.travel",
    "devices.keystrokes": "devices.strokes",
    "draw.api.cubemaps": "draw.cubemaps",
    "draw.api.draw": "draw.api",
    "draw.api.gradients": "draw.gradients",
    "draw.api.shape_quads": "draw.figures",
    "draw.images.depth_textures": "draw.depths",
    "draw.images.fonts": "draw.fonts",
    "draw.images.textures": "draw.textures",
    "draw.list.modes": "draw.modes",
    "draw.list.surface": "draw.surface",
    "draw.shading.vertices": "draw.vertices",
    "files.host_calls": "files.calls",
    "grids.chunks": "core.chunks",
    "grids.grid2": "core.grid",
    "grids.grid3": "core.volume",
    "gui.base.control": "gui.control",
    "gui.base.theme": "gui.theme",
    "kit.curves.bezier": "kit.bezier",
    "kit.curves.easing": "kit.easing",
    "kit.curves.smoothing": "kit.following",
    "kit.flight.ballistics": "kit.ballistics",
    "kit.flight.orbits": "kit.orbits",
    "kit.geometry.flat_shapes": "kit.shapes",
    "kit.geometry.lines": "kit.lines",
    "kit.geometry.orientation": "kit.orientation",
    "kit.geometry.volumes": "kit.volumes",
    "kit.numeric.calculus": "kit.calculus",
    "kit.numeric.solvers": "kit.solving",
    "kit.physics.box_sweep": "kit.tracing",
    "kit.physics.collision": "kit.collision",
    "kit.physics.level": "kit.level",
    "kit.physics.platformer": "kit.platformer",
    "kit.physics.sliding": "kit.sliding",
    "kit.spatial.broad_phase": "kit.pairing",
    "kit.spatial.frontier": "kit.frontier",
    "kit.spatial.grid_ray": "kit.grid_ray",
    "kit.spatial.pathfinding": "kit.paths",
    "kit.spatial.spatial_hash": "kit.spatial_hash",
    "library.builtins.byte_arrays": "library.byte_arrays",
    "library.builtins.iterating": "library.iterating",
    "library.builtins.ranges": "library.ranges",
    "library.modules.counters": "library.counting",
    "library.modules.deques": "library.deques",
    "library.modules.functools": "library.function_tools",
    "library.modules.itertools": "library.combining",
    "library.modules.ndarray": "library.number_tables",
    "library.modules.ordered_dict": "library.ordering",
    "net.common.enums": "net.reasons",
    "random": "math.random",
    "world.api.builtin": "world.builtin",
    "world.api.entity": "world.entity",
    "world.api.prefabs": "world.prefabs",
    "world.api.transform": "world.transform",
    "world.api.waits": "world.waits",
    "world.schedule.tasks": "world.tasks",
}
_ENGINE_MODULE = re.compile(r"(?<=\btidemill\.engine\.)[\w.]+(?=\.\w)")


def stable_name(symbol: str) -> str:
    """Return a type's symbol with each engine module in it under its first name."""
    return _ENGINE_MODULE.sub(lambda module: FIRST_NAMES.get(module[0], module[0]), symbol)
