"""Reaching any entity's components by its handle."""

from typing import TYPE_CHECKING, Any, TypeVar

from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.raw import Bytes, Ptr, address_of, bit_cast
from tidemill.engine.world.api.actions import Handle
from tidemill.engine.world.api.primitives import copied, handle_of, is_local, number_of, stored
from tidemill.engine.world.storage.allocation import store_component
from tidemill.engine.world.storage.history import find_previous
from tidemill.engine.world.storage.runner import Runner
from tidemill.engine.world.storage.world_state import EntitySlot, WorldState

if TYPE_CHECKING:
    from tidemill.engine.math.matrices import float4x4
    from tidemill.engine.math.vectors import float3
    from tidemill.engine.world.api.transform import local_to_world

T = TypeVar("T")


@struct
@mark(given="world")
class World:
    """As a parameter: the components of any entity, as they are stored now."""

    _runner: Runner

    @inline
    def _state(self, kind: object) -> WorldState:
        return self._runner.local if is_local(kind) else bit_cast(WorldState, self._runner.match)

    @mark(reads="exists")
    def exists(self, entity: Handle) -> bool:
        """Say whether an entity has been spawned and not destroyed."""
        return bool(self._state(entity).find(handle_of(entity, entity)))

    @mark(reads="has")
    def has(self, entity: Handle, kind: type[T]) -> bool:
        """Say whether an entity exists and has a component."""
        world = self._state(kind)
        slot = world.find(handle_of(entity, kind))
        return bool(slot) and world.tables[slot[0].table].has(number_of(kind, "component"))

    @mark(reads="get")
    def get(self, entity: Handle, kind: type[T]) -> T | None:
        """Return the stored component itself, or `None`. Views see it unblended."""
        found: T | None = self._stored(entity, kind)
        return found

    @mark(reads="get")
    def _stored(self, entity: Handle, kind: type[T]) -> Any:
        """Return a reference or `None`, even for a class that `get` would copy."""
        return self._row(entity, kind, False)

    @inline
    def _row(self, entity: Handle, kind: type[T], seen: bool) -> Any:
        world = self._state(kind)
        slot: Ptr[EntitySlot] = world.find(handle_of(entity, kind))
        if not slot:
            return None
        table = world.tables[slot[0].table]
        block = table.blocks[number_of(kind, "component")]
        if not block.data:
            return None
        return stored(kind, block.seen if seen else block.data, table.capacity, slot[0].row)

    @mark(reads="get")
    def _seen(self, entity: Handle, kind: type[T]) -> Any:
        """Return what a parameter would be given, which for a view is blended, or `None`."""
        return self._row(entity, kind, True)

    def local_to_world(self, entity: Handle) -> "float4x4":
        """Return an entity's `Transform` composed with its ancestors'. Views see it blended."""
        return local_to_world(self, entity)

    def position_of(self, entity: Handle) -> "float3":
        """Return where an entity's `Transform` puts it in the world."""
        return local_to_world(self, entity).c3.xyz

    @mark(reads="previous")
    def get_previous(self, entity: Handle, kind: type[T]) -> T | None:
        """Return a component as it was when the tick began, or `None`. Match code only."""
        number = number_of(kind, "component")
        found = find_previous(self._state(kind), handle_of(entity, kind), number)
        if not found.block:
            return None
        return stored(kind, found.block, found.stride, found.row)

    @mark(action="set")
    def set(self, entity: Handle, component: object) -> None:
        """Replace a component at once with a copy of this one, if the entity has it."""
        value = copied(component)
        number = number_of(component, "component")
        place = bit_cast(Bytes, address_of(value))
        store_component(self._state(component), handle_of(entity, component), number, place)
