"""The bytes that a cell takes, and the digest that a large array keeps after its items."""

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes, Ptr, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.type_queries import as_array, has_cells, info_of

LARGE_ARRAY = 256  # From this many bytes, a plain array ends in a word that caches its digest.


@inline
def caches_digest(array: Bytes) -> bool:
    """Say whether an array, once it is in a heap, ends in a word for its digest."""
    item = info_of(array)[0].item
    return as_array(array).capacity * item[0].size >= LARGE_ARRAY and not has_cells(item)


@inline
def size_in_use(cell: Bytes) -> int:
    """Return how many of a cell's bytes mean anything."""
    info = info_of(cell)[0]
    items = as_array(cell).used * info.item[0].size if info.kind == Kind.ARRAY else 0
    return info.cell_size + items


@inline
def size_in_heap(cell: Bytes) -> int:
    """Return the bytes that a cell takes in a heap."""
    info = info_of(cell)
    size = info[0].cell_size
    if info[0].kind == Kind.ARRAY:
        size += as_array(cell).capacity * info[0].item[0].size
        size += size_of(uint64) if caches_digest(cell) else 0
    return (size + 7) & ~7


@inline
def cached_digest(array: Bytes) -> Ptr[uint64]:
    """Return the word for a large array's digest, which is 0 after each write."""
    return (array + size_in_heap(array)).cast(uint64) - 1
