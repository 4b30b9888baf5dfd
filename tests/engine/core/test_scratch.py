"""The scratch arena reuses its memory, and has a limit."""

import pytest

from tests.support import compile_functions
from tidemill.engine.core.memory import scratch
from tidemill.engine.core.memory.scratch import mark_scratch, rewind_scratch
from tidemill.engine.core.primitives.raw import Bytes, bit_cast


def make_lists(count: int, length: int) -> int:
    newest = [0]
    for _ in range(count):
        newest = [0] * length
    return bit_cast(Bytes, newest).address


def survives_rewinding(garbage: int) -> bool:
    kept = [7] * 100
    mark = mark_scratch()
    first = make_lists(1, 10)
    make_lists(garbage, 1000)
    rewind_scratch(mark)
    again = make_lists(1, 10)
    make_lists(garbage, 999)
    return first == again and sum(kept) == 700


@pytest.fixture(scope="module")
def thread():
    return compile_functions(make_lists, survives_rewinding, modules=[scratch])


def test_a_reset_reuses_the_same_memory(thread):
    addresses = set()
    for _ in range(3):
        thread.call(scratch.reset_scratch)
        addresses.add(thread.call("make_lists", 1000, 1000))
    assert len(addresses) == 1


@pytest.mark.parametrize("garbage", [0, 1, 500])
def test_rewinding_drops_only_what_came_after_the_mark(thread, garbage):
    thread.call(scratch.reset_scratch)
    assert thread.call("survives_rewinding", garbage)


def test_too_much_memory_raises_and_can_be_recovered_from(thread):
    with pytest.raises(Exception, match="MemoryError"):
        thread.call("make_lists", 1, scratch.MEMORY_LIMIT // 8 + 1)
    thread.call(scratch.reset_scratch)
    assert thread.call("make_lists", 1, 10)
