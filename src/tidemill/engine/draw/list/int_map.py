"""A hash table of integers that outlives frames, for glyphs, kerning pairs and texture handles."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.raw import zeroed

MISSING = -(1 << 62)
GOLDEN = 0x61C8864680B583EB


@record
class Entry:
    key: int  # 0 while the entry is free.
    value: int


@record
class IntMap:
    """All zeros is an empty table. No key is 0."""

    entries: Buffer[Entry]
    count: int

    @inline
    def _entry(self, key: int) -> Entry:
        mask = self.entries.count - 1
        index = (key * GOLDEN >> 32) & mask
        while self.entries[index].key != key and self.entries[index].key != 0:
            index = (index + 1) & mask
        return self.entries[index]

    @inline
    def get(self, key: int) -> int:
        """Return a key's value, or `MISSING`."""
        if self.count == 0:
            return MISSING
        entry = self._entry(key)
        return entry.value if entry.key == key else MISSING

    def put(self, key: int, value: int) -> None:
        if self.count * 2 >= self.entries.count:
            self._grow()
        entry = self._entry(key)
        self.count += entry.key == 0
        entry.key = key
        entry.value = value

    def _grow(self) -> None:
        old, size = self.entries.items, self.entries.count
        retired = Buffer[Entry]()
        retired.items = old
        self.entries = zeroed(Buffer[Entry])
        self.entries.resize(greatest(size * 2, 256))
        for index in range(size):
            if old[index].key != 0:
                entry = self._entry(old[index].key)
                entry.key = old[index].key
                entry.value = old[index].value
        retired.release()

    def release(self) -> None:
        """Forget every key and give the memory back."""
        self.entries.release()
        self.count = 0
