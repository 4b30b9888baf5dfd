"""Text to and from UTF-8, the cost of appending, and checking containers read from bytes."""

import ctypes
import random
from collections import deque
from typing import cast

import pytest

from tests.support import compile_functions, printed
from tidemill.engine.core.containers.dicts import Dict
from tidemill.engine.core.containers.text import data_of
from tidemill.engine.core.containers.utf8 import from_utf8
from tidemill.engine.core.memory.cells import Array
from tidemill.engine.core.primitives.numbers import uint32
from tidemill.engine.core.primitives.raw import Bytes, fill_bytes, size_of, zeroed
from tidemill.engine.library.modules.deques import Deque


def echo(data: Bytes, size: int) -> None:
    print(from_utf8(data, size), end="")


def moves_while_appending(count: int) -> int:
    text, moves = "", 0
    for number in range(count):
        before = data_of(text).address
        text += "★" if number == 1000 else "ab"
        moves += data_of(text).address != before
    return moves


def accepts_dict(damaged: bool) -> bool:
    table = cast(Dict[int, list[int]], {1: [1], 2: [2], 3: [3]})
    del table[1]
    table.index = zeroed(Array[uint32])
    if damaged:
        table.entries.items()[1].value = zeroed(list[int])
    return table.__restored__() and table[3] == [3]


def accepts_deque(head: int, length: int, hollow: bool) -> bool:
    queue = cast(Deque[list[int]], deque([[1], [2]]))
    queue.head, queue.length = head, length
    if hollow:
        fill_bytes(queue.ring.items(), 0, size_of(list[int]))
    return queue.__restored__()


@pytest.fixture(scope="module")
def thread():
    return compile_functions(echo, moves_while_appending, accepts_dict, accepts_deque)


def test_any_bytes_decode_as_cpython_replaces_them(thread):
    chance = random.Random(1)
    pieces = [bytes([byte]) for byte in b"a\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf5"]
    pieces += [character.encode() for character in "é★\U0001f600\U0010ffff"]
    for _ in range(2000):
        data = b"".join(chance.choices(pieces, k=chance.randrange(7)))
        held = ctypes.create_string_buffer(data)
        shown = printed(lambda: thread.call("echo", ctypes.addressof(held), len(data)))  # noqa: B023
        assert shown == data.decode(errors="replace")


def test_appending_copies_the_text_only_as_it_doubles(thread):
    assert thread.call("moves_while_appending", 1_000_000) < 30


def test_a_dict_from_bytes_needs_every_live_value(thread):
    assert thread.call("accepts_dict", False)
    assert not thread.call("accepts_dict", True)


def test_a_deque_from_bytes_must_lie_within_its_ring(thread):
    assert thread.call("accepts_deque", 0, 2, False)
    for damage in [(0, 2, True), (0, 3, False), (0, 9, False), (8, 0, False), (0, -1, False)]:
        assert not thread.call("accepts_deque", *damage)
