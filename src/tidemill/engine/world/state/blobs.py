"""Counted copies of columns and entity slots, which snapshots share while nothing changes them."""

from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer, allocate_native
from tidemill.engine.core.primitives.instructions import leading_zeros
from tidemill.engine.core.primitives.marks import inline, native, record
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes, Fixed, copy_bytes, free, host_free
from tidemill.engine.serialisation.digest import digest_of
from tidemill.engine.serialisation.type_queries import Packing

SPARE_ALLOWANCE = 1 << 22  # Bytes that a pool keeps for reuse, beyond twice what is in use.


@native
class Blob:
    """Some bytes as they were at one time. It points at the originals until it is `kept`."""

    pool: "BlobPool"
    holders: int
    serial: int  # No other blob of its pool has had this.
    data: Bytes
    size: int
    packing: Packing
    digest: uint64  # 0 until it is asked for.
    room: Bytes
    size_class: int
    next_spare: "Blob | None"

    @inline
    def is_kept(self) -> bool:
        return self.data.address == self.room.address

    def keep(self) -> None:
        """Copy the bytes."""
        if not self.room:
            self.room = allocate_native(_room_of(self.size_class))
        copy_bytes(self.room, self.data, self.size)
        self.data = self.room

    @inline
    def digested(self) -> uint64:
        if self.digest == 0:
            self.digest = digest_of(self.data, self.size, self.packing)
        return self.digest

    @inline
    def hold(self) -> "Blob":
        self.holders += 1
        return self

    @inline
    def drop(self) -> None:
        self.holders -= 1
        if self.holders == 0:
            self.pool.take_back(self)


@inline
def _class_of(size: int) -> int:
    """Sizes round up in four steps for each doubling."""
    shift = 61 - leading_zeros(size | 32)
    return 4 * shift + (size >> (shift & 63) & 3) if size >= 32 else 11


@inline
def _room_of(size_class: int) -> int:
    return (5 + (size_class & 3)) << (size_class >> 2 & 63)


@native
class BlobPool:
    """Makes blobs, and reuses their memory so that a steady game never allocates."""

    spare: Fixed[Blob | None, Literal[160]]
    spare_size: int
    used_size: int
    serial: int

    def borrow(self, data: Bytes, size: int, packing: Packing) -> Blob:
        """Return a blob with one holder, which points at some bytes."""
        size_class = _class_of(size)
        blob = self.spare[size_class]
        if blob is None:
            blob = Blob()
            blob.pool, blob.size_class = self, size_class
        else:
            self.spare[size_class] = blob.next_spare
            self.spare_size -= _room_of(size_class)
        self.used_size += _room_of(size_class)
        self.serial += 1
        blob.holders, blob.serial, blob.digest = 1, self.serial, uint64(0)
        blob.data, blob.size, blob.packing = data, size, packing
        return blob

    def take_back(self, blob: Blob) -> None:
        self.used_size -= _room_of(blob.size_class)
        if self.spare_size > 2 * self.used_size + SPARE_ALLOWANCE:
            self.free_spares()
        self.spare_size += _room_of(blob.size_class)
        blob.next_spare, self.spare[blob.size_class] = self.spare[blob.size_class], blob

    def free_spares(self) -> None:
        for size_class in range(len(self.spare)):
            while (blob := self.spare[size_class]) is not None:
                self.spare[size_class] = blob.next_spare
                host_free(blob.room)
                free(blob)
        self.spare_size = 0


@record
class BlobCache:
    """For each of a list of runs of bytes, the blob that it last equalled, and when that was."""

    blobs: Buffer[Blob]
    clocks: Buffer[int]
    position: int  # Of the next run that `refresh` or `put_back` is given.

    @inline
    def refresh(self, pool: BlobPool, data: Bytes, size: int, packing: Packing, stamp: int) -> Blob:
        """Return the blob for the next run, which is a new one if the run has changed."""
        at = self.position
        self.position += 1
        if at == len(self.blobs):
            self.blobs.append(pool.borrow(data, size, packing))
            self.clocks.append(0)
        elif stamp >= self.clocks[at] or size != self.blobs[at].size:
            self.blobs[at].drop()
            self.blobs[at] = pool.borrow(data, size, packing)
        elif not self.blobs[at].is_kept():
            self.blobs[at].data = data
        return self.blobs[at]

    def put_back(self, saved: Buffer[Blob], data: Bytes) -> bool:
        """Make the next run equal its saved blob, and say whether that took a copy."""
        at = self.position
        self.position += 1
        if at < len(self.blobs) and self.blobs[at] is saved[at]:
            return False
        copy_bytes(data, saved[at].data, saved[at].size)
        return True

    def adopt(self, saved: Buffer[Blob], clock: int) -> None:
        """Note that the runs now equal these blobs."""
        self.forget()
        for blob in saved:
            self.blobs.append(blob.hold())
            self.clocks.append(clock)

    def forget(self) -> None:
        self.cut(0)
        self.position = 0

    def close(self, clock: int) -> None:
        """End a round of `refresh`, made just before this clock."""
        self.cut(self.position)
        for at in range(self.position):
            self.clocks[at] = clock
        self.position = 0

    def cut(self, count: int) -> None:
        """Forget all runs after the first `count`."""
        while len(self.blobs) > count:
            self.blobs.pop().drop()
            self.clocks.pop()

    def release(self) -> None:
        self.cut(0)
        self.blobs.release()
        self.clocks.release()


def drop_all(blobs: Buffer[Blob]) -> None:
    """Let go of some blobs, and empty the list."""
    for blob in blobs:
        blob.drop()
    blobs.clear()
