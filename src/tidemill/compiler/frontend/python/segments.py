"""The division of a `Capture` by top-level name, which tells what differs between two runs.

An object belongs to the segment that first meets it, except that a function, a class or a module
belongs to its own. Its number depends on that segment alone, and so survives edits of the others.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

# A module's path and one of its names. What follows a space in the name marks a fact about it, such
# as a decorator's options, and a name that starts with a space is none of the game's.
Key = tuple[str, str]

WHOLE: Key = ("", "")  # What the whole game depends on.
ANY_CLASS: Key = ("", " classes")  # What each class affects, and each protocol depends on.
_INDEX_BITS = 32


class Summary(NamedTuple):
    """What a build keeps of a segment."""

    digest: bytes
    lines: list[tuple[str, int]]  # Where each of its functions starts.
    affects: list[Key]  # Those that depend on it and do not hold it, as its classes' bases.


@dataclass(eq=False, slots=True)
class Segment:
    key: Key
    next_number: int
    digest: bytes = b""
    lines: list[tuple[str, int]] = field(default_factory=list)
    affects: list[Key] = field(default_factory=list)
    uses: set[Key] = field(default_factory=set)  # Those whose objects it holds.
    has_module: bool = False  # One of the game's is among its objects.

    def summary(self) -> Summary:
        return Summary(self.digest, self.lines, self.affects)


class Segments(dict[Key, Segment]):
    def __init__(self) -> None:
        self._by_number: dict[int, Segment] = {}

    def __missing__(self, key: Key) -> Segment:
        self[key] = segment = Segment(key, prefix_of(key) << _INDEX_BITS)
        self._by_number[segment.next_number >> _INDEX_BITS] = segment
        return segment

    def holding(self, number: int) -> Segment:
        """Return the segment that an object's number is from."""
        return self._by_number[number >> _INDEX_BITS]

    def summaries(self) -> dict[Key, Summary]:
        return {key: each.summary() for key, each in self.items()}

    def dependants(self) -> dict[Key, list[Key]]:
        """List, for each segment, those that a change of it reaches directly."""
        found = {key: list(segment.affects) for key, segment in self.items()}
        for key, segment in self.items():
            for used in segment.uses:
                found.setdefault(used, []).append(key)
        return found


def prefix_of(key: Key) -> int:
    if key == WHOLE:
        return 0
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=8).digest())


def index_of(number: int) -> int:
    """Give an object's place in its own segment."""
    return number % (1 << _INDEX_BITS)


def are_in(keys: Iterable[Key], numbers: Iterable[int]) -> list[bool]:
    """Say of each object's number whether it is from one of some segments."""
    prefixes = set(map(prefix_of, keys))
    return [number >> _INDEX_BITS in prefixes for number in numbers]
