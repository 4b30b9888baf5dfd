"""What the compiler works out at compile time. Each `subject` is a type or a value of it."""

from typing import Any, TypeVar

from tidemill.engine.core.primitives.marks import primitive
from tidemill.engine.core.primitives.raw import Bytes, compiled_only

T = TypeVar("T")


@primitive
def number_of(subject: object, role: str) -> int:
    """Return the number of a "component", a "singleton" or an "event", or refuse another type."""
    compiled_only()


@primitive
def bundle_of(components: object, action: str) -> int:
    """Return the number of the bundle for a tuple of components, or of their types."""
    compiled_only()


@primitive
def handle_of(entity: object, subject: object) -> int:
    """Return an entity's handle, or refuse what is not an entity of the same world as `subject`."""
    compiled_only()


@primitive
def is_local(subject: object) -> bool:
    """Say whether a handle, a class or a tuple of components belongs to the local world."""
    compiled_only()


@primitive
def copied(values: object) -> tuple[Any, ...]:
    """Return a tuple of deep copies, stored inline, of a value or of a tuple's items."""
    compiled_only()


@primitive
def put(place: Bytes, value: object) -> None:
    """Store a value's plain bytes."""
    compiled_only()


@primitive
def stored(kind: type[T], block: Bytes, stride: int, row: int) -> T:
    """Return a reference to a row of a table's block."""
    compiled_only()


@primitive
def query_kinds(query: object) -> tuple[Any, ...]:
    """Return the component types of a query."""
    compiled_only()


@primitive
def query_row(query: object, handle: int, blocks: object, stride: object, row: object) -> Any:
    """Return an entity and a reference for each component, given a `Fixed` of their blocks.

    `stride` and `row` are each one number, or a `Fixed` with one for each component.
    """
    compiled_only()
