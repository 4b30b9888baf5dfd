"""`calloc` and `free` over a wasm module's memory, which only ever grows.

Blocks lie side by side up to `Heap.top`. A freed block merges with its free neighbours, and waits
in the bin for its size, so both calls take constant time.
"""

from typing import Literal

from tidemill.engine.core.primitives.instructions import (
    greatest,
    leading_zeros,
    least,
    trailing_zeros,
)
from tidemill.engine.core.primitives.marks import export, foreign, inline, native
from tidemill.engine.core.primitives.numbers import uint32
from tidemill.engine.core.primitives.raw import Bytes, Fixed, bit_cast, compiled_only, fill_bytes

PAGE = 1 << 16
LEAST_GROWTH = 64  # Pages.
HEADER = 16
SMALLEST = 2 * HEADER
LARGEST = (1 << 31) - PAGE
IS_FREE = 1


@native
class Block:
    """The header before each block's bytes."""

    size: uint32  # With the header, and with `IS_FREE`.
    size_before: uint32  # Of the block that ends here, or 0.
    next: "Block | None"  # In its bin.
    previous: "Block | None"


@native
class Heap:
    """All zeros until the first allocation. No free block touches `top`."""

    top: int
    end: int
    last_size: int  # Of the block that ends at `top`.
    untouched: int  # From here on, memory is still zero.
    filled: int  # A bit for each bin that has a block.
    bins: Fixed[Block | None, Literal[64]]


@foreign
def the_heap() -> Heap:
    """Return the module's one heap."""
    compiled_only()


@foreign
def grow_memory(pages: int) -> int:
    """`memory.grow`: return how many pages there were, or -1."""
    compiled_only()


@inline
def _block_at(address: int) -> Block:
    return bit_cast(Block, Bytes(address))


@inline
def _bin_of(size: int) -> int:
    """There are two bins for each power of two."""
    power = 63 - leading_zeros(size)
    return 2 * (power - 4) + (size >> (power - 1 & 63) & 1)


def _add_to_bin(heap: Heap, address: int, size: int) -> None:
    block, number = _block_at(address), _bin_of(size)
    first = heap.bins[number]
    block.size, block.next, block.previous = size | IS_FREE, first, None
    if first is not None:
        first.previous = block
    heap.bins[number] = block
    heap.filled |= 1 << (number & 63)
    _block_at(address + size).size_before = size


def _take_from_bin(heap: Heap, block: Block) -> int:
    """Take a block out of its bin, and return its size."""
    size = block.size & ~IS_FREE
    number, following, previous = _bin_of(size), block.next, block.previous
    if following is not None:
        following.previous = previous
    if previous is not None:
        previous.next = following
    else:
        heap.bins[number] = following
        heap.filled ^= int(following is None) << (number & 63)
    return size


def _reuse(heap: Heap, size: int) -> int:
    """Return the address of a free block cut to `size`, or 0."""
    number = _bin_of(size)
    block = heap.bins[number]
    if block is None or block.size < size:
        larger = heap.filled & -2 << (number & 63)
        block = heap.bins[trailing_zeros(larger)] if larger else None
    if block is None:
        return 0
    address, whole = bit_cast(Bytes, block).address, _take_from_bin(heap, block)
    block.size = whole
    if whole - size >= SMALLEST:
        block.size = _block_at(address + size).size_before = size
        _add_to_bin(heap, address + size, whole - size)
    return address


def _extend(heap: Heap, size: int) -> int:
    """Return the address of a new block at the top, or 0."""
    if heap.end == 0:
        heap.top = heap.end = heap.untouched = grow_memory(0) * PAGE
    if heap.top + size > heap.end:
        pages = greatest((heap.top + size - heap.end) // PAGE + 1, LEAST_GROWTH)
        if grow_memory(pages) < 0:
            return 0
        heap.end += pages * PAGE
    address, block = heap.top, _block_at(heap.top)
    block.size, block.size_before = size, heap.last_size
    heap.top, heap.last_size = address + size, size
    return address


@export
def allocate(size: int) -> Bytes:
    """Return zeroed bytes aligned to 16, or null."""
    if not 0 <= size <= LARGEST:
        return Bytes()
    heap, whole = the_heap(), greatest(size + HEADER + 15 & -16, SMALLEST)
    address = _reuse(heap, whole) or _extend(heap, whole)
    if address == 0:
        return Bytes()
    start = address + HEADER
    fill_bytes(Bytes(start), 0, greatest(least(size, heap.untouched - start), 0))
    heap.untouched = greatest(heap.untouched, heap.top)
    return Bytes(start)


@export
def release(memory: Bytes) -> None:
    """Give back what `allocate` returned. Null is ignored."""
    if not memory:
        return
    heap, address = the_heap(), memory.address - HEADER
    size, before = int(_block_at(address).size), _block_at(address).size_before
    if before and _block_at(address - before).size & IS_FREE:
        address -= before
        size += _take_from_bin(heap, _block_at(address))
    if address + size == heap.top:
        heap.top, heap.last_size = address, _block_at(address).size_before
        return
    if _block_at(address + size).size & IS_FREE:
        size += _take_from_bin(heap, _block_at(address + size))
    _add_to_bin(heap, address, size)
