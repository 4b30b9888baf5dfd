"""The engine's own systems, which a game is given by using their components."""

import re
import sys
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType

from tidemill.compiler.frontend.python.capture import text_of
from tidemill.engine.world.api.declare import REGISTER, Declared

BODIES = "tidemill.engine.kit.bodies"


def _uses_bodies(module: ModuleType) -> bool:
    """Say whether a module names the engine's `RigidBody`, directly or through its module."""
    path = vars(module).get("__file__")
    text = text_of(path) if path else "RigidBody"
    if "RigidBody" not in text:
        return False
    owners = [r"tidemill\.physics"]
    for name, value in vars(module).items():
        if isinstance(value, ModuleType) and value.__name__ == "tidemill.physics":
            owners.append(name)
        elif isinstance(value, type) and value.__module__ == f"{BODIES}.components":
            if value.__name__ == "RigidBody":
                return True
    return bool(re.search(rf"\b({'|'.join(owners)})\.RigidBody\b", text))


def body_systems() -> list[Declared]:
    return list(vars(import_module(f"{BODIES}.stepping"))[REGISTER])


def systems_for_python(modules: Iterable[ModuleType]) -> list[Declared]:
    """List the systems that these modules plainly need, which spares `lacks_bodies` a new check."""
    is_used = "tidemill.physics" in sys.modules and any(map(_uses_bodies, modules))
    return body_systems() if is_used else []


def lacks_bodies(components: Iterable[object], routines: Iterable[object]) -> bool:
    """Say whether a checked game has rigid bodies, as from a prefab, and nothing that steps them.

    It is given the live classes of its components, and the live functions of its routines.
    """
    module = sys.modules.get(f"{BODIES}.components")
    if module is None or module.RigidBody not in components:
        return False
    return body_systems()[0].target not in routines
