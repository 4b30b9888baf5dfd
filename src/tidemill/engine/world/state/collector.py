"""The garbage collector: it copies the cells that a world can reach into the world's heap.

Cells are born in the scratch arena and most die there. A collection copies the survivors out and
resets the arena, so garbage costs nothing. It runs only when no game code does, so the roots are
just the columns, and there is no stack to scan.

It starts from the columns with new stamps and from the heap cells that were written. Those are
known because a heap cell is `GUARDED`: the first write to it notes it in the arena. Heap cells stay
where they are, which lets snapshots share their pages. `cycles` frees the dead ones, and each
collection advances that in step with how much it has added.

The cells just copied are the queue, so a long chain needs no stack, and a copied cell's header is
marked `MOVED` and points to the copy. A cell of the other world is copied without that mark, since
its owner still uses it. A collection that runs out of memory is undone, by pointing each copy back
at its origin and visiting the roots again.
"""

from tidemill.engine.core.containers.equality import identity_of
from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.memory.cell_header import (
    CONSTANT,
    CYCLE_SHIFT,
    GUARDED,
    LOCAL,
    MATCH,
    MOVED,
    PARTLY_WRITTEN,
    Header,
)
from tidemill.engine.core.memory.cells import size_of_cell
from tidemill.engine.core.memory.scratch import (
    KEPT_TOO_MUCH,
    MEMORY_LIMIT,
    WHOLE,
    arenas,
    reset_scratch,
    scratch_in_use,
)
from tidemill.engine.core.primitives.instructions import greatest, least, unlikely
from tidemill.engine.core.primitives.marks import cold, export, inline, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Ptr, copy_bytes, free
from tidemill.engine.core.primitives.reflect import Kind, TypeInfo
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.type_queries import (
    Info,
    as_array,
    cell_places,
    info_of,
    item_places,
    size_in_use,
)
from tidemill.engine.world.state.cell_hash import follow_changes, follows_changes
from tidemill.engine.world.state.change_tracking import release_tracker
from tidemill.engine.world.state.cycles import (
    abandon_cycle,
    advance_cycle,
    begin_cycle,
    is_due,
    mark_cell,
)
from tidemill.engine.world.state.heap import Heap, Phase, heap_of
from tidemill.engine.world.storage.allocation import column
from tidemill.engine.world.storage.game_info import ComponentInfo
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState

KEPT_MOVES = 1 << 16  # The room for `Heap.moves` that is kept however little is used.
# A cycle visits one place or cell for each few bytes that are added. Large arrays add many bytes
# at little cost, so they earn only a slice, unless the heap has doubled again meanwhile.
BYTES_PER_VISIT = 4
VISITS_PER_CELL = 8
SLICE = 1 << 12
NO_LIMIT = 1 << 62
OWNERS = MATCH | LOCAL


@record
class Collector:
    """One collection of one heap."""

    heap: Heap
    is_marking: bool
    visits_all: bool  # Of the roots, and not only those that have changed.
    copies: AddressMap  # Of the other world's cells, which stay where they are.
    foreign_type: Info  # The type of a mutable one among those.
    has_begun: bool
    is_undoing: bool
    used_before: int

    def begin(self, world: WorldState) -> None:
        heap = self.heap = heap_of(world)
        self.has_begun, self.used_before = True, heap.state.used
        self.is_marking = heap.state.phase == Phase.MARKING

    @inline
    def visit(self, place: Ptr[Bytes]) -> None:
        """Make a place hold a cell of this heap, a constant or null."""
        cell = place[0]
        if cell:
            if not cell.cast(Header)[0].state & self.heap.owner:
                place[0] = self._moved(cell)
            elif self.is_marking:
                mark_cell(self.heap, cell)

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
        if unlikely(header.state & OWNERS != 0):
            return self._borrowed(cell)
        copy = self._copied(cell)
        header.state, header.info = header.state | MOVED, copy.cast(TypeInfo)
        return copy

    @inline
    def _copied(self, cell: Bytes) -> Bytes:
        heap = self.heap
        move = heap.moves.extend(1)[0]
        move.origin, move.copy, move.size = cell, Bytes(), size_of_cell(cell)
        move.copy = copy = heap.allocate(move.size)
        header = copy.cast(Header)[0]
        copy_bytes(copy, cell, size_in_use(cell))
        if info_of(cell)[0].kind != Kind.ARRAY:
            identity_of(copy)  # Giving it one later would be a write that nothing stamps.
        marked = heap.state.cycle << CYCLE_SHIFT
        header.state = GUARDED | heap.owner | header.state & CONSTANT | marked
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
        if not self.visits_all:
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
            stamp = world.stamp_of(table, component.number, leaf)
            if self.visits_all or stamp >= self.heap.collected:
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
                    self._settle_written(note.cell, note.item)

    def _settle_written(self, cell: Bytes, item: int) -> None:
        """An item that is no longer used is stamped too, since an older snapshot may use it."""
        header, info = cell.cast(Header)[0], info_of(cell)[0]
        header.state = header.state & ~PARTLY_WRITTEN | GUARDED
        if item == WHOLE:
            self.heap.stamp(cell, size_of_cell(cell))
            self.visit_cell(cell)
            return
        place = as_array(cell).items() + item * info.item[0].size
        self.heap.stamp(cell, info.cell_size)
        self.heap.stamp(place, info.item[0].size)
        if item < as_array(cell).used:
            self.visit_column(info.item, place, 1)

    def follow(self) -> None:
        """Follow the roots that were visited."""
        index = 0
        while index < len(self.heap.moves):
            self.visit_cell(self.heap.moves[index].copy)
            index += 1
        self.heap.close_room()

    def free_some(self, world: WorldState) -> None:
        """Advance the heap's cycle, once `world` has been collected. It never fails."""
        heap, added = self.heap, self.heap.state.used - self.used_before
        if added == 0:
            return
        work = added // BYTES_PER_VISIT
        if heap.state.used < 2 * heap.state.used_at_start:
            work = least(work, greatest(len(heap.moves) * VISITS_PER_CELL, SLICE))
        try:
            if heap.state.used > MEMORY_LIMIT or is_due(heap):
                work = NO_LIMIT if heap.state.used > MEMORY_LIMIT else least(work, SLICE)
                begin_cycle(heap)
                self.is_marking = self.visits_all = True
                self.visit_roots(world)
            advance_cycle(heap, work)
        except MemoryError:
            abandon_cycle(heap)

    def commit(self, world: WorldState) -> None:
        """End a collection that has followed every root."""
        heap = self.heap
        world.clock += 1
        heap.collected = world.clock
        self.copies.release()
        if heap.moves.capacity > greatest(4 * len(heap.moves), KEPT_MOVES):
            heap.moves.release()
        heap.moves.clear()

    @cold
    def reverse_forwarding(self) -> None:
        """Make each copy lead to its origin, so that visiting the roots again puts them back."""
        self.is_undoing, self.is_marking = True, False
        for move in self.heap.moves:
            if move.copy:
                header = move.origin.cast(Header)[0]
                if header.state & MOVED and header.info.cast(uint8) == move.copy:
                    header.info, header.state = info_of(move.copy), header.state & ~MOVED
                _forward(move.copy, move.origin)

    @cold
    def drop_copies(self) -> None:
        """Make gaps of the copies, once nothing holds one."""
        heap = self.heap
        heap.close_room()
        for move in heap.moves:
            if move.copy:
                heap.add_gap(move.copy, move.size)
        heap.state.used = self.used_before
        abandon_cycle(heap)
        heap.moves.release()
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
    if not (world.local or scratch_in_use() or _must_see_every_write(world)):
        return
    used = heap_of(world).state.used
    foreign_type = settle(world)
    if foreign_type:
        name = from_terminated(foreign_type[0].name)
        raise RuntimeError(
            f"local state cannot keep a `{name}` of the match past the frame; "
            "keep a `deepcopy` of it, or the entity that has it"
        )
    if heap_of(world).state.used > MEMORY_LIMIT and heap_of(world).state.used != used:
        raise KEPT_TOO_MUCH  # type: ignore[misc]


@inline
def _must_see_every_write(world: WorldState) -> bool:
    """Say whether a write to a column matters even if it stores no new cell."""
    return heap_of(world).state.phase == Phase.MARKING or follows_changes(world)


def settle(world: WorldState) -> Info:
    """Collect, and return the type of an object of the match that local state kept.

    It raises only if the system has no memory to give, and then no cell has moved.
    """
    local, match = Collector(), Collector()
    try:
        local.begin(runner().local)
        local.visit_roots(world)
        local.follow()
        if not world.local:
            match.begin(world)
            match.visit_roots(world)
            match.follow()
    except MemoryError:
        _undo(world, local, match)
        raise
    if not world.local:
        follow_changes(world)  # Before any cell that has just died is freed.
    if len(runner().local_fields.runs) == 0:  # Those set aside are not among the roots.
        local.free_some(world)
    local.commit(runner().local)
    if not world.local:
        match.free_some(world)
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
        heap.unscanned.release()
        heap.moves.release()
        free(heap)
        world.heap = Bytes()


def _forget_writes(heap: Heap) -> None:
    for arena in arenas():
        kept = 0
        for note in arena.written:
            if heap.find_segment(note.cell) < 0:
                arena.written[kept] = note
                kept += 1
        arena.written.count = kept
