"""Finding which cells of the scratch arena are alive, in the middle of a tick.

It is conservative: any word that points into a cell keeps it, wherever the word is. So it needs no
map of a frame, and a cell that is half built or has no type is as safe as any. The only thing that
it trusts is each cell's size. It changes no cell, so one that runs out of memory is just dropped.
"""

from dataclasses import dataclass

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.cell_header import Header, gap_at
from tidemill.engine.core.memory.cells import size_of_cell
from tidemill.engine.core.memory.scratch import Extent
from tidemill.engine.core.primitives.instructions import leading_zeros, trailing_zeros
from tidemill.engine.core.primitives.marks import inline, native, struct
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes, Ptr, free, size_of
from tidemill.engine.core.primitives.reflect import Kind, TypeInfo

GRAIN = 8  # The bytes for each bit of a map. Cells are aligned to it.


@struct
@dataclass(frozen=True)
class MappedChunk:
    """A chunk whose cells may be freed."""

    start: Bytes
    size: int
    first_word: int  # Of its bits, in each map.


@native
class Marker:
    """One marking. Give it chunks with `add`, call `begin`, give it roots, and call `finish`."""

    chunks: Buffer[MappedChunk]  # By address, after `begin`.
    starts: Buffer[uint64]  # A bit where each cell or gap starts.
    marks: Buffer[uint64]  # A bit where each living cell starts.
    unscanned: Buffer[Extent]
    recent: MappedChunk  # Most cells point to their neighbours.
    lowest: int
    highest: int
    scanned: int  # Bytes, roots included.

    def add(self, chunk: Extent) -> None:
        """Map a chunk, which must be all cells and gaps."""
        first, offset = len(self.starts), 0
        self.starts.resize(first + _words_for(chunk.size))
        self.chunks.append(MappedChunk(chunk.start, chunk.size, first))
        starts = self.starts.items + first
        while offset < chunk.size:
            starts[offset // (GRAIN * 64)] |= uint64(1) << (offset // GRAIN & 63)
            offset += gap_at(chunk.start + offset) or size_of_cell(chunk.start + offset)
        assert offset == chunk.size

    def begin(self) -> None:
        self.marks.resize(len(self.starts))
        _sort(self.chunks)
        if len(self.chunks) > 0:
            last = self.chunks[len(self.chunks) - 1]
            self.lowest, self.highest = self.chunks[0].start.address, last.start.address + last.size

    def scan(self, start: Bytes, size: int) -> None:
        """Keep the cells that some aligned words point into."""
        self.scanned += size
        for index in range(size // size_of(Bytes)):
            address = start.cast(Bytes)[index].address
            if self.lowest <= address < self.highest:
                self._keep(address)

    def scan_stack(self, start: Bytes, size: int) -> None:
        """Do as `scan` does, allowing for a loop's pointer that has just passed a cell's end."""
        self.scan(start, size)
        for index in range(size // size_of(Bytes)):
            address = start.cast(Bytes)[index].address - 1
            if self.lowest <= address < self.highest:
                self._keep(address)

    @inline
    def scan_cell(self, cell: Bytes) -> None:
        """Keep what a cell points into, even from the items that it has yet to count as used."""
        if not _is_numbers(cell):
            self.scan(cell + size_of(Header), size_of_cell(cell) - size_of(Header))

    def _keep(self, address: int) -> None:
        if not 0 <= address - self.recent.start.address < self.recent.size:
            self.recent = self.chunk_at(address)
        chunk = self.recent
        grain = (address - chunk.start.address) // GRAIN
        if grain * GRAIN >= chunk.size:
            return
        word = chunk.first_word + grain // 64
        earlier = self.starts[word] & ~(uint64(-2) << (grain & 63))
        while earlier == 0:
            word -= 1
            earlier = self.starts[word]
        bit = 63 - leading_zeros(earlier) & 63
        cell = chunk.start + ((word - chunk.first_word) * 64 + bit) * GRAIN
        if self.marks[word] >> bit & 1 == 0 and gap_at(cell) == 0:
            self.marks[word] |= uint64(1) << bit
            if not _is_numbers(cell):
                size = size_of_cell(cell) - size_of(Header)
                self.unscanned.append(Extent(cell + size_of(Header), size))

    @inline
    def chunk_at(self, address: int) -> MappedChunk:
        """Return the last chunk that starts at or before an address."""
        first, count = 0, len(self.chunks)
        while count > 1:
            half = count >> 1
            first += half if self.chunks[first + half].start.address <= address else 0
            count -= half
        return self.chunks[first]

    def finish(self) -> None:
        """Keep all that the kept cells lead to."""
        while len(self.unscanned) > 0:
            fields = self.unscanned.pop()
            self.scan(fields.start, fields.size)

    def next_living(self, chunk: MappedChunk, offset: int) -> int:
        """Return the offset of the first living cell from `offset` on, or the chunk's size."""
        if offset >= chunk.size:
            return chunk.size
        word, marks = offset // (GRAIN * 64), self.marks.items + chunk.first_word
        later = marks[word] & uint64(-1) << (offset // GRAIN & 63)
        while later == 0:
            word += 1
            if word == _words_for(chunk.size):
                return chunk.size
            later = marks[word]
        return (word * 64 + int(trailing_zeros(later))) * GRAIN

    def release(self) -> None:
        """Free the marker itself."""
        self.chunks.release()
        self.starts.release()
        self.marks.release()
        self.unscanned.release()
        free(self)


@inline
def _words_for(size: int) -> int:
    return (size + GRAIN * 64 - 1) // (GRAIN * 64)


@inline
def _is_numbers(cell: Bytes) -> bool:
    info = cell.cast(Header)[0].info
    return bool(info) and info[0].kind == Kind.ARRAY and _has_no_address(info[0].item)


def _has_no_address(info: Ptr[TypeInfo]) -> bool:
    kind = info[0].kind
    if kind == Kind.STRUCT or kind == Kind.TUPLE:
        count = info[0].part_count
        return count > 0 and all(_has_no_address(info[0].parts[at].info) for at in range(count))
    return Kind.BOOL <= kind <= Kind.ENUM


def _sort(chunks: Buffer[MappedChunk]) -> None:
    """Shell's sort, by address."""
    step = len(chunks)
    while step > 1:
        step = step // 3 + 1
        for index in range(step, len(chunks)):
            held, place = chunks[index], index
            while place >= step and chunks[place - step].start.address > held.start.address:
                chunks[place] = chunks[place - step]
                place -= step
            chunks[place] = held
