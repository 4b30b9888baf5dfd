"""Telling which of this frame's `Sound`s were last frame's, so that each keeps its voice.

A sound in a container or an object carries its voice's number, and so keeps it when the items
around it come and go. Any other, and one that is newly made, takes over from the one that was in
its place, unless that has only moved.
"""

from tidemill.engine.audio.clips import Sound
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.raw import Bytes, Ptr
from tidemill.engine.math.hashing import mix
from tidemill.engine.serialisation.address_map import AddressMap


@record
class FoundSound:
    """A playing sound, and where it was found."""

    place: int  # A hash of the way to it from its entity.
    home: Ptr[Sound]  # Null if it cannot carry a number.
    voice: int  # 0 until it has one.


@record
class Continuity:
    """What lasts from frame to frame. Its owner calls `release`."""

    before: AddressMap  # Last frame's voice for each place.
    now: AddressMap
    taken: AddressMap  # The voices that this frame's sounds have.
    started: int

    def give_voices(self, found_sounds: Buffer[FoundSound]) -> None:
        """Give each of a frame's sounds a voice of its own. The better claims go first."""
        for one in found_sounds:
            if one.home and one.home[0]._voice == _at(self.before, one.place)[0]:
                self._claim(one, one.home[0]._voice)
        for one in found_sounds:
            if one.home:
                self._claim(one, one.home[0]._voice)
        for one in found_sounds:
            self._claim(one, _at(self.before, one.place)[0])
            while not one.voice:
                self.started += 1
                self._claim(one, mix(self.started))
            _at(self.now, one.place)[0] = one.voice
            if one.home:
                one.home[0]._voice = one.voice
        self.before.clear()
        self.taken.clear()
        for bucket in self.now.buckets:
            if bucket.key:
                _at(self.before, bucket.key)[0] = bucket.value
        self.now.clear()

    def _claim(self, one: FoundSound, voice: int) -> None:
        if voice and not one.voice and not _at(self.taken, voice)[0]:
            one.voice = _at(self.taken, voice)[0] = voice

    def release(self) -> None:
        self.before.release()
        self.now.release()
        self.taken.release()


@inline
def _at(numbers: AddressMap, key: int) -> Ptr[int]:
    return numbers.place(Bytes(key | 1))  # A key is never null.
