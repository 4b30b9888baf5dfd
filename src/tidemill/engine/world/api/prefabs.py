"""Naming a prefab from Python, and what the code that is generated for one calls.

A tree takes its handles first, so that any entity can refer to any other. Then all are created,
and only then is each told that it has been spawned.
"""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import cold, mark, record
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, size_of
from tidemill.engine.world.api.actions import Handle
from tidemill.engine.world.api.declare import declare
from tidemill.engine.world.api.deferred import entry, scene_for
from tidemill.engine.world.api.entity import Entity, LocalEntity
from tidemill.engine.world.api.primitives import bundle_of, copied, handle_of, is_local, put
from tidemill.engine.world.storage.entity_slots import reserve_handle
from tidemill.engine.world.storage.game_info import SPAWNED
from tidemill.engine.world.storage.queue import HANDLE_SIZE, Operation
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import WorldState


@dataclass(frozen=True)
class Prefab:
    """A tree of entities from a `.tprefab` file, for `spawn`, `Scene.load` or `Session.start`."""

    name: str

    @staticmethod
    @mark(host=True)
    def load(name: str) -> "Prefab":
        """Name a prefab under the game's folder, or the file whose main prefab is meant."""
        if not isinstance(name, str):
            raise TypeError(f"a prefab is named by text, and not by {name!r}")
        return declare("prefab", Prefab(name), {})


@record
@mark(role="scene")
@dataclass
class PrefabScene:
    """Marks the root of a prefab that was loaded as a scene, and has no scene of its own."""


@record
@mark(role="scene", local=True)
@dataclass
class LocalPrefabScene:
    """The same, in the local world."""


def _world(local: bool) -> WorldState:
    return runner().local if local else bit_cast(WorldState, runner().match)


def take_handle(local: bool) -> int:
    return reserve_handle(_world(local))


def create_entry(bundle: int, local: bool, size: int, handle: int, root: int) -> Bytes:
    """Record a creation, and return where its value goes. Others join the root's scene."""
    me, world = runner(), _world(local)
    home = scene_for(me, world, bundle) if handle == root else root
    item = (world.queue if local else me.queue).record(Operation.CREATE, bundle, home, size)
    item.cast(int)[0] = handle
    return item + HANDLE_SIZE


@mark(action="spawn")
def reserve(like: Handle) -> Handle:
    """Return a new handle of the same world as another."""
    if is_local(like):
        return LocalEntity(take_handle(True))
    return Entity(take_handle(False))


@cold
@mark(action="spawn")
def create(entity: Handle, root: Handle, *components: object) -> None:
    """Create one entity of a tree, with no handlers. A root's first component may be a scene."""
    value, bundle = copied(components), bundle_of(components, "create")
    handle, first = handle_of(entity, entity), handle_of(root, root)
    put(create_entry(bundle, is_local(entity), size_of(value), handle, first), value)


@mark(action="spawn")
def announce(entity: Handle) -> None:
    """Run the `Spawned` handlers of an entity that was created."""
    entry(Operation.SEND, SPAWNED, handle_of(entity, entity), is_local(entity), 0)
