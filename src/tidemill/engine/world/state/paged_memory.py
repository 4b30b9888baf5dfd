"""Memory that is saved and restored in time that follows how much of it has changed.

A saved copy is a tree of counted nodes with a page at each leaf, in which a missing node stands for
zeros. Saving copies each page that was stamped, and the nodes above it that another copy holds.
Restoring walks two trees together, and skips what they share.

Invariant: a page that is not stamped equals its leaf.
"""

from typing import Literal

from tidemill.engine.core.memory.buffer import allocate_native
from tidemill.engine.core.primitives.marks import inline, native, record
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Fixed,
    Ptr,
    address_of,
    bit_cast,
    copy_bytes,
    fill_bytes,
    free,
    host_free,
    size_of,
)

PAGE_SIZE = 1 << 12
BRANCH_BITS = 4
BRANCHES = 1 << BRANCH_BITS
NO_MORE = -1


@native
class PageTree:
    """A node. A leaf has a page's bytes in place of `children`."""

    holders: int
    children: "Fixed[PageTree | None, Literal[16]]"


@record
class SavedMemory:
    """A copy of some `PagedMemory`. All zeros is empty, and its owner calls `release`."""

    start: Bytes  # Where the memory was.
    size: int
    tree: PageTree | None

    def release(self) -> None:
        _drop(self.tree, _height_for(self.size))
        self.start, self.size, self.tree = Bytes(), 0, None


@record
class PagedMemory:
    """Bytes that start as zeros. All zeros is empty, and its owner calls `release`."""

    start: Bytes
    size: int  # A whole number of pages.
    tree: PageTree | None  # As it was last saved or restored.
    links: Ptr[int32]  # By page: 0 if it is not stamped, or else the rest of the list.
    stamped: int  # A list of pages: one more than its first, or else 0 or NO_MORE.

    def grow(self, size: int) -> None:
        """Move to a block of at least `size` bytes. If that fails, nothing has changed."""
        size, kept = (size + PAGE_SIZE - 1) & -PAGE_SIZE, self.size
        start = allocate_native(size + size // PAGE_SIZE * size_of(int32))
        copy_bytes(start, self.start, kept)
        self.release()
        self.start, self.size, self.links = start, size, (start + size).cast(int32)
        self.stamp(0, kept)

    @inline
    def stamp(self, offset: int, size: int) -> None:
        """Note that some bytes have changed, or are about to."""
        assert 0 <= offset and offset + size <= self.size
        for page in range(offset // PAGE_SIZE, (offset + size + PAGE_SIZE - 1) // PAGE_SIZE):
            if self.links[page] == 0:
                self.links[page], self.stamped = self.stamped or NO_MORE, page + 1

    def save(self, saved: SavedMemory) -> None:
        """Fill in an empty copy."""
        while self.stamped > 0:
            self._save_page(self.stamped - 1)
            self._unstamp_first()
        saved.start, saved.size, saved.tree = self.start, self.size, _held(self.tree)

    def restore(self, saved: SavedMemory, shares: bool) -> None:
        """Become equal to a copy. Unless it `shares`, the copy may be another thread's."""
        if self.size != saved.size:
            self.release()
            self.grow(saved.size)
        height = _height_for(self.size)
        while self.stamped > 0:
            page, leaf = self._unstamp_first(), saved.tree
            for level in range(height, 0, -1):
                leaf = _child(leaf, _branch(page, level))
            self._load_page(page, leaf)
        self._load_differences(self.tree, saved.tree, height, 0)
        before, self.tree = self.tree, _held(saved.tree) if shares else None
        _drop(before, height)
        if not shares:
            self._stamp_leaves(saved.tree, height, 0)

    def release(self) -> None:
        _drop(self.tree, _height_for(self.size))
        host_free(self.start)
        self.start, self.size, self.tree, self.stamped = Bytes(), 0, None, 0

    @inline
    def _unstamp_first(self) -> int:
        page = self.stamped - 1
        self.stamped, self.links[page] = self.links[page], 0
        return page

    def _save_page(self, page: int) -> None:
        place = address_of(self.tree)
        for level in range(_height_for(self.size), 0, -1):
            place[0] = node = _unshared(place[0])
            place = address_of(node.children[_branch(page, level)])
        leaf = place[0]
        if leaf is None or leaf.holders > 1:
            fresh = bit_cast(PageTree, allocate_native(size_of(int) + PAGE_SIZE))
            _drop(leaf, 0)
            fresh.holders, place[0], leaf = 1, fresh, fresh
        copy_bytes(_bytes_of(leaf), self.start + page * PAGE_SIZE, PAGE_SIZE)

    def _load_page(self, page: int, leaf: PageTree | None) -> None:
        if leaf is None:
            fill_bytes(self.start + page * PAGE_SIZE, 0, PAGE_SIZE)
        else:
            copy_bytes(self.start + page * PAGE_SIZE, _bytes_of(leaf), PAGE_SIZE)

    def _load_differences(
        self, now: PageTree | None, wanted: PageTree | None, height: int, index: int
    ) -> None:
        """`index` counts the nodes of this height from the left."""
        if now is wanted:
            return
        if height == 0:
            self._load_page(index, wanted)
        for branch in range(BRANCHES if height > 0 else 0):
            ours, theirs = _child(now, branch), _child(wanted, branch)
            if ours is not theirs:
                self._load_differences(ours, theirs, height - 1, index * BRANCHES + branch)

    def _stamp_leaves(self, tree: PageTree | None, height: int, index: int) -> None:
        if tree is None:
            return
        if height == 0:
            self.stamp(index * PAGE_SIZE, PAGE_SIZE)
        for branch in range(BRANCHES if height > 0 else 0):
            self._stamp_leaves(tree.children[branch], height - 1, index * BRANCHES + branch)


@inline
def _height_for(size: int) -> int:
    height, covered = 0, PAGE_SIZE
    while covered < size:
        height, covered = height + 1, covered * BRANCHES
    return height


@inline
def _branch(page: int, level: int) -> int:
    return page >> (BRANCH_BITS * (level - 1) & 63) & BRANCHES - 1


@inline
def _bytes_of(leaf: PageTree) -> Bytes:
    return address_of(leaf.children[0]).cast(uint8)


@inline
def _child(tree: PageTree | None, branch: int) -> PageTree | None:
    return None if tree is None else tree.children[branch]


@inline
def _held(tree: PageTree | None) -> PageTree | None:
    if tree is not None:
        tree.holders += 1
    return tree


def _unshared(node: PageTree | None) -> PageTree:
    """Trade a hold on an inner node for one on an equal node that has no other."""
    if node is not None and node.holders == 1:
        return node
    copy = PageTree()
    copy.holders = 1
    if node is not None:
        node.holders -= 1
        for branch in range(BRANCHES):
            copy.children[branch] = _held(node.children[branch])
    return copy


def _drop(tree: PageTree | None, height: int) -> None:
    if tree is None:
        return
    tree.holders -= 1
    if tree.holders == 0:
        for branch in range(BRANCHES if height > 0 else 0):
            _drop(tree.children[branch], height - 1)
        free(tree)
