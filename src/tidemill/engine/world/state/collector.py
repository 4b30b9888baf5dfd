"""The garbage collector: it copies the cells that a world can reach into the world's heap.

Cells are born in the scratch arena and most die there. A collection copies the survivors out and
resets the arena, so garbage costs nothing. It runs only when no game code does, so the roots are
just the columns, and there is no stack to scan.

A minor collection starts from the columns with new stamps and from the heap cells that were
written. Those are known because a heap cell is `GUARDED`: the first write to it notes it in the
arena. Heap cells stay where they are, which lets snapshots share their pages. A major collection,
once the heap has doubled, copies everything that is reachable into new segments.

Both are Cheney's algorithm: the cells just copied are the queue, so a long chain needs no stack,
and a copied cell's header is marked `MOVED` and points to the copy. A cell of the other world is
copied without that mark, since its owner still uses it. A collection that runs out of memory is
undone, by pointing each copy back at its origin and visiting the roots again.
"""

from tidemill.engine.core.containers.equality import identity_of
from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.cell_header import (
    CONSTANT,
    GUARDED,
    LOCAL,
    MATCH,
    MOVED,
    PARTLY_WRITTEN,
    Header,
)
from tidemill.engine.core.memory.scratch import (
    KEPT_TOO_MUCH,
    MEMORY_LIMIT,
    arenas,
    reset_scratch,
    scratch_in_use,
)
from tidemill.engine.core.primitives.instructions import greatest, least, unlikely
from tidemill.engine.core.primitives.marks import cold, export, inline, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    copy_bytes,
    free,
    host_free,
    zeroed,
)
from tidemill.engine.core.primitives.reflect import Kind, TypeInfo
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.cell_sizes import (
    cached_digest,
    caches_digest,
    size_in_heap,
    size_in_use,
)
from tidemill.engine.serialisation.type_queries import Info, cell_places, info_of, item_places
from tidemill.engine.world.state.change_tracking import release_tracker
from tidemill.engine.world.state.heap import Heap, Segment, find_segment, heap_of
from tidemill.engine.world.storage.allocation import column
from tidemill.engine.world.storage.game_info import ComponentInfo
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState

SLACK = 1 << 18  # What a heap may grow by, beyond doubling, before a major collection.
KEPT_ORIGINS = 1 << 16  # The room for `Heap.origins` that is kept however little is used.
OWNERS = MATCH | LOCAL


@record
class Collector:
    """One collection of one heap."""

    heap: Heap
    clock: int
    major: bool
    old: Buffer[Segment]  # What a major collection copies from.
    scan_segment: int
    scan_offset: int
    copies: AddressMap  # Of the other world's cells, which stay where they are.
    foreign_type: Info  # The type of a mutable one among those.
    has_begun: bool
    is_undoing: bool
    used_before: int
    segments_before: int
    pages_before: int

    def begin(self, world: WorldState, pinned: bool) -> None:
        heap = self.heap = heap_of(world)
        self.clock, self.has_begun = world.clock, True
        self.used_before, self.pages_before = heap.used, len(heap.stamps)
        self.segments_before = len(heap.segments)
        self.major = not pinned and heap.used > least(2 * heap.survived + SLACK, MEMORY_LIMIT)
        if self.major:
            self.old = heap.segments
            heap.segments = zeroed(Buffer[Segment])
            heap.stamps.clear()
            heap.used, heap.moved = 0, world.clock
            heap.add_segment(2 * heap.survived + SLACK)
        elif len(heap.segments) > 0:
            self.scan_segment = len(heap.segments) - 1
            self.scan_offset = heap.segments[self.scan_segment].used

    @inline
    def visit(self, place: Ptr[Bytes]) -> None:
        """Make a place hold a cell of this heap, a constant or null."""
        cell = place[0]
        if cell:
            state = cell.cast(Header)[0].state
            if self.major or not state & self.heap.owner:
                place[0] = self._moved(cell)

    def _moved(self, cell: Bytes) -> Bytes:
        header = cell.cast(Header)[0]
        if unlikely(self.is_undoing):
            return _origin_of(cell)
        if header.state & MOVED:
            cell = header.info.cast(uint8)
            mine = cell.cast(Header)[0].state & self.heap.owner
            return cell if mine else self._borrowed(cell)
        if header.state == GUARDED | CONSTANT:
            return cell
        if unlikely(header.state & OWNERS & ~self.heap.owner != 0):
            return self._borrowed(cell)
        self.heap.origins.append(cell)
        copy = self._copied(cell)
        header.state, header.info = header.state | MOVED, copy.cast(TypeInfo)
        return copy

    def _copied(self, cell: Bytes) -> Bytes:
        info = info_of(cell)
        copy = self.heap.allocate(size_in_heap(cell))
        header = copy.cast(Header)[0]
        copy_bytes(copy, cell, size_in_use(cell))
        if info[0].kind == Kind.ARRAY:
            if caches_digest(copy):
                cached_digest(copy)[0] = 0
        else:
            identity_of(copy)  # Giving it one later would be a write that nothing stamps.
        header.state = GUARDED | self.heap.owner | header.state & CONSTANT
        return copy

    @cold
    def _borrowed(self, cell: Bytes) -> Bytes:
        """Copy a cell of the other world. Only text and tuples reach an array directly."""
        if info_of(cell)[0].kind == Kind.CELL and not cell.cast(Header)[0].state & CONSTANT:
            self.foreign_type = self.foreign_type if self.foreign_type else info_of(cell)
        known = self.copies.place(cell)
        if known[0] == 0:
            known[0] = self._copied(cell).address
        return Bytes(known[0])

    def visit_cell(self, cell: Bytes) -> None:
        for place in cell_places(cell):
            self.visit(place)

    def visit_column(self, info: Info, items: Bytes, count: int) -> None:
        for place in item_places(info, items, count):
            self.visit(place)

    def visit_roots(self, world: WorldState) -> None:
        """Visit what holds cells of this heap, when `world` is the one being collected."""
        me = runner()
        if self.heap.owner == MATCH:
            self.visit_world(world)
        else:
            self.visit_world(me.local)
            if not world.local:
                self.visit_local_fields(world)
            shown, verified = me.match, me.verified
            if shown is not None and shown is not world:
                self.visit_local_fields(shown)
            if verified is not None and verified is not world and verified is not shown:
                self.visit_local_fields(verified)
        if not self.major:
            self.visit_written()

    def visit_world(self, world: WorldState) -> None:
        """Visit the columns of this heap's own world that may have changed."""
        for table in world.tables:
            for number in table.components:
                component = world.game.components[number]
                if component.has_cells and table.count > 0:
                    self._visit_block(world, table, component)

    def _visit_block(self, world: WorldState, table: Table, component: ComponentInfo) -> None:
        block = table.blocks[component.number]
        blends_whole = world.has_history and bool(component.interpolate) and bool(block.previous)
        for leaf in component.leaves:
            if not leaf.cells or (leaf.local and not world.local):
                continue
            if self.major or world.stamp_of(table, component.number, leaf) >= self.heap.collected:
                self.visit_column(leaf.info, column(block.data, table, leaf), table.count)
            if blends_whole:
                self.visit_column(leaf.info, column(block.previous, table, leaf), table.count)

    def visit_local_fields(self, match: WorldState) -> None:
        """Visit a match's local fields, whose cells belong to the local heap."""
        for component in match.game.components:
            if not (component.has_local_fields and component.has_cells):
                continue
            for table in match.tables:
                data = table.blocks[component.number].data
                for leaf in component.leaves:
                    if data and leaf.cells and leaf.local:
                        self.visit_column(leaf.info, column(data, table, leaf), table.count)

    def visit_written(self) -> None:
        """Visit and guard again the cells of this heap that `note_write` was told of."""
        for arena in arenas():
            for note in arena.written:
                if note.cell.cast(Header)[0].state & self.heap.owner:
                    self._settle_written(note.cell)

    def _settle_written(self, cell: Bytes) -> None:
        cell.cast(Header)[0].state = cell.cast(Header)[0].state & ~PARTLY_WRITTEN | GUARDED
        segment = self.heap.segments[find_segment(self.heap.segments, cell)]
        offset = cell.address - segment.start.address
        self.heap.stamp(segment, offset, offset + size_in_heap(cell), self.clock)
        if info_of(cell)[0].kind == Kind.ARRAY and caches_digest(cell):
            cached_digest(cell)[0] = 0
        self.visit_cell(cell)

    def follow(self) -> None:
        """Follow the roots that were visited."""
        heap = self.heap
        index, offset = self.scan_segment, self.scan_offset
        while index < len(heap.segments):
            first = offset
            while offset < heap.segments[index].used:
                cell = heap.segments[index].start + offset
                self.visit_cell(cell)
                offset += size_in_heap(cell)
            if offset > first:
                heap.stamp(heap.segments[index], first, offset, self.clock)
            index, offset = index + 1, 0

    def commit(self, world: WorldState) -> None:
        """End a collection that has followed every root."""
        heap = self.heap
        heap.survived = heap.used if self.major else heap.survived
        world.clock += 1
        heap.collected = world.clock
        for segment in self.old:
            host_free(segment.start)
        self.old.release()
        self.copies.release()
        if heap.origins.capacity > greatest(4 * len(heap.origins), KEPT_ORIGINS):
            heap.origins.release()
        heap.origins.clear()

    @cold
    def reverse_forwarding(self) -> None:
        """Make each copy lead to its origin, so that visiting the roots again puts them back."""
        self.is_undoing = True
        for origin in self.heap.origins:
            header = origin.cast(Header)[0]
            if header.state & MOVED:
                copy = header.info.cast(uint8)
                header.info, header.state = info_of(copy), header.state & ~MOVED
                _forward(copy, origin)
        for bucket in self.copies.buckets:
            if bucket.value:
                _forward(Bytes(bucket.value), Bytes(bucket.key))

    @cold
    def drop_copies(self) -> None:
        """Cut the heap back to what it was, once nothing holds a copy."""
        heap = self.heap
        heap.drop_segments(0 if self.major else self.segments_before)
        if self.major:
            heap.segments.release()
            heap.segments = self.old
            heap.stamps.resize(self.pages_before)
        elif self.segments_before > 0:
            heap.segments[self.scan_segment].used = self.scan_offset
        heap.used = self.used_before
        heap.origins.release()
        self.copies.release()


@inline
def _forward(copy: Bytes, origin: Bytes) -> None:
    header = copy.cast(Header)[0]
    header.state, header.info = MOVED, origin.cast(TypeInfo)


@cold
def _origin_of(cell: Bytes) -> Bytes:
    while cell.cast(Header)[0].state & MOVED:
        cell = info_of(cell).cast(uint8)
    return cell


@export
def collect(world: WorldState) -> None:
    """Make a world safe to keep, and reset the scratch arena. Its queue must be empty.

    It raises, with every world left sound, if memory runs out, if the heap is too large or if
    local state holds an object of the match.
    """
    if not world.local and not scratch_in_use():
        return
    foreign_type = settle(world)
    if foreign_type:
        name = from_terminated(foreign_type[0].name)
        raise RuntimeError(
            f"local state cannot keep a `{name}` of the match past the frame; "
            "keep a `deepcopy` of it, or the entity that has it"
        )
    if heap_of(world).survived > MEMORY_LIMIT:
        raise KEPT_TOO_MUCH  # type: ignore[misc]


def settle(world: WorldState) -> Info:
    """Collect, and return the type of an object of the match that local state kept.

    It raises only if the system has no memory to give, and then no cell has moved.
    """
    local, match = Collector(), Collector()
    pinned = len(runner().local_fields.runs) > 0  # Those set aside cannot be updated.
    try:
        local.begin(runner().local, pinned)
        local.visit_roots(world)
        local.follow()
        if not world.local:
            match.begin(world, False)
            match.visit_roots(world)
            match.follow()
    except MemoryError:
        _undo(world, local, match)
        raise
    local.commit(runner().local)
    if not world.local:
        match.commit(world)
    reset_scratch()
    return local.foreign_type


@cold
def _undo(world: WorldState, local: Collector, match: Collector) -> None:
    """A root of the match may lead through the copies of both, so each step is done for both."""
    if match.has_begun:
        match.reverse_forwarding()
    if local.has_begun:
        local.reverse_forwarding()
        local.visit_roots(world)
    if match.has_begun:
        match.visit_roots(world)
        match.drop_copies()
    if local.has_begun:
        local.drop_copies()


def release_heap(world: WorldState) -> None:
    """Free a world's cells. Its snapshots must have been released."""
    if world.heap:
        heap = heap_of(world)
        if scratch_in_use():  # Notes of writes must not outlive their cells.
            _forget_writes(heap)
        release_tracker(heap)
        heap.drop_segments(0)
        heap.segments.release()
        heap.stamps.release()
        heap.origins.release()
        free(heap)
        world.heap = Bytes()


def _forget_writes(heap: Heap) -> None:
    for arena in arenas():
        kept = 0
        for note in arena.written:
            if find_segment(heap.segments, note.cell) < 0:
                arena.written[kept] = note
                kept += 1
        arena.written.count = kept
