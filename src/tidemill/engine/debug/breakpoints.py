"""What `breakpoint()` becomes: calls that show a place and its locals to the host, then a stop."""

from typing import Any

from tidemill.engine.core.failure import poll
from tidemill.engine.core.primitives.context import Slot, context, install
from tidemill.engine.core.primitives.marks import Effect, effect, foreign
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Ptr, address_of, compiled_only, on_web
from tidemill.engine.core.primitives.reflect import Kind, TypeInfo, kind_of, map_parts, type_info


@foreign
def host_show(info: Ptr[TypeInfo], value: Bytes) -> None:
    """Copy a value out."""
    compiled_only()


@foreign
def host_stop(is_step: bool) -> bool:
    """Wait for the debugger, and say whether to stop at the next statement.

    The values were a path, a line, a function, and names with locals.
    """
    compiled_only()


def _same(value: Any) -> Any:
    return value


def show(value: Any) -> None:
    if kind_of(value) == Kind.STRUCT:  # A component is gathered from its columns.
        whole = map_parts(_same, value)
        show_bytes(type_info(type(whole)), address_of(whole).cast(uint8))
    else:
        held = value
        show_bytes(type_info(held), address_of(held).cast(uint8))


@effect(Effect.LOG)
def show_bytes(info: Ptr[TypeInfo], value: Bytes) -> None:
    if not on_web():
        host_show(info, value)


@effect(Effect.LOG)
def is_stepping() -> bool:
    return bool(context().slots[Slot.STEPPING])


@effect(Effect.LOG)
def stop(is_step: bool) -> None:
    if not on_web():
        install(Slot.STEPPING, Bytes() + int(host_stop(is_step)))
        poll()
