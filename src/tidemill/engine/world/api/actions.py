"""What a game does to its worlds: spawning, sending, loading scenes and pausing."""

from typing import TYPE_CHECKING, TypeVar

from tidemill.engine.core.primitives.marks import Effect, effect, mark
from tidemill.engine.core.primitives.raw import Bytes, address_of, bit_cast, size_of
from tidemill.engine.core.primitives.reflect import trait
from tidemill.engine.world.api import deferred
from tidemill.engine.world.api.builtin import Time
from tidemill.engine.world.api.command_packing import post_command
from tidemill.engine.world.api.entity import Entity, LocalEntity
from tidemill.engine.world.api.primitives import (
    bundle_of,
    copied,
    handle_of,
    is_local,
    number_of,
    put,
)
from tidemill.engine.world.storage.game_info import TIME
from tidemill.engine.world.storage.queue import Operation
from tidemill.engine.world.storage.runner import runner

if TYPE_CHECKING:
    Handle = Entity
else:
    Handle = TypeVar("Handle")  # Either kind of entity, so the function is compiled for each.


@mark(action="spawn")
def spawn(*components: object) -> Handle:
    """Create an entity with these components, once the systems or views have run."""
    if is_local(components):
        return LocalEntity(deferred.spawn(bundle_of(components, "spawn"), components))
    return Entity(deferred.spawn(bundle_of(components, "spawn"), components))


@mark(action="send")
def send(event: object, to: Handle | None = None) -> None:
    """Queue an event, for an entity or for the world."""
    number = number_of(event, "event")
    value = copied(event)
    operation, handle = Operation.BROADCAST, 0
    if to is not None:
        operation, handle = Operation.SEND, handle_of(to, event)
    if trait(event, "command") and not runner().in_match:
        post_command(number, handle, bit_cast(Bytes, address_of(value)))
    else:
        place = deferred.entry(operation, number, handle, is_local(event), size_of(value))
        put(place, value)


@mark(action="snap")
def snap(singleton: object) -> None:
    """Say that a singleton jumped in this tick, so that views do not blend it."""
    deferred.change(Operation.SNAP_SINGLETON, number_of(singleton, "singleton"), 0, False)


@effect(Effect.MATCH)
def pause(paused: bool) -> None:
    """Stop or resume the systems and `Time`. Commands and their events still run."""
    runner().singletons.blocks[TIME].data.cast(Time)[0].paused = paused


class Scene:
    """Loading and unloading scenes."""

    @staticmethod
    @mark(action="load")
    def load(*components: object) -> Handle:
        """Create a scene's entity. Any components after the scene go on it too."""
        if is_local(components):
            return LocalEntity(deferred.spawn(bundle_of(components, "load"), components))
        return Entity(deferred.spawn(bundle_of(components, "load"), components))

    @staticmethod
    @mark(action="unload")
    def unload(scene: Handle) -> None:
        """Destroy a scene's members and then the scene. Any other entity is left alone."""
        deferred.change(Operation.UNLOAD, 0, handle_of(scene, scene), is_local(scene))
