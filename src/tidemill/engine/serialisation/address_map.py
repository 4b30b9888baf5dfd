"""A map from a cell's address to a number, for walks that may not write to the cells."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest, unlikely
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    address_of,
    fill_bytes,
    host_free,
    size_of,
    zeroed,
)


@record
class Bucket:
    key: int
    value: int


@record
class AddressMap:
    """Open addressing, at most half full. All zeros is empty, and its owner calls `release`."""

    buckets: Buffer[Bucket]
    count: int

    @inline
    def place(self, cell: Bytes) -> Ptr[int]:
        """Return where a cell's number is kept, until the next call. A new cell's is 0."""
        return self.entry(cell.address)

    def entry(self, key: int) -> Ptr[int]:
        """Do as `place` does, for any key but 0."""
        if unlikely(self.count * 2 >= len(self.buckets)):
            self._grow()
        bucket = self._find(key)
        if bucket.key == 0:
            bucket.key = key
            self.count += 1
        return address_of(bucket.value)

    def _find(self, key: int) -> Bucket:
        mask = len(self.buckets) - 1
        # Cells that are neighbours stay close, since walks visit them together.
        index = (key >> 4) + int(uint64(key >> 10) * uint64(0x1E37_79B9_7F4A_7C15) >> 32) & mask
        while self.buckets[index].key != key and self.buckets[index].key != 0:
            index = (index + 1) & mask
        return self.buckets[index]

    def _grow(self) -> None:
        old, count = self.buckets.items, len(self.buckets)
        self.buckets = zeroed(Buffer[Bucket])
        self.buckets.resize(greatest(count * 4, 64))
        for index in range(count):
            if old[index].key != 0:
                bucket = self._find(old[index].key)
                bucket.key, bucket.value = old[index].key, old[index].value
        host_free(old.cast(uint8))

    def clear(self) -> None:
        """Forget every cell, in time that follows how many there were."""
        if self.count * 64 < len(self.buckets) - 64:
            self.buckets.release()
        elif self.count > 0:
            fill_bytes(self.buckets.items, 0, len(self.buckets) * size_of(Bucket))
        self.count = 0

    def release(self) -> None:
        self.buckets.release()
        self.count = 0
