"""The bounds and comparisons that reading a peer's bytes depends on."""

import pytest

from tests.support import compile_functions
from tidemill.engine.core.primitives.raw import Bytes, bit_cast
from tidemill.engine.net.common.connection import put_text, set_bytes, take_text
from tidemill.engine.net.common.protocol import LONGEST_TEXT
from tidemill.engine.net.common.roster import same_turn
from tidemill.engine.net.common.streams import Receiver
from tidemill.engine.serialisation.wire import Output, Reader
from tidemill.engine.world.schedule.input_layout import InputLayout
from tidemill.engine.world.storage.turn import Turn
from tidemill.runtime.native.library import Failure


def size_sent(data: Bytes, size: int) -> int:
    text, out = Output(), Output()
    set_bytes(text, data, size)
    put_text(out, text)
    take_text(Reader(out.items, len(out)), text)
    return len(text)


def bytes_held(piece: Bytes, size: int, most_held: int) -> int:
    receiver = Receiver()
    receiver.take_piece(Reader(piece, size), most_held)
    return len(receiver.data)


def only_number(data: Bytes, size: int) -> int:
    source = Reader(data, size)
    number = source.number()
    source.finish()
    return number


def turn_of(event: int, sender: int, target: int, data: Bytes, size: int) -> Bytes:
    turn = Turn()
    turn.commands.add(event, sender, target, data, size)
    return bit_cast(Bytes, turn)


def are_same(first: Turn, second: Turn) -> bool:
    return same_turn(bit_cast(InputLayout, Bytes()), first, second)  # Neither has an input.


@pytest.fixture(scope="module")
def thread():
    return compile_functions(size_sent, bytes_held, only_number, turn_of, are_same)


def test_long_text_is_cut_between_characters(thread):
    text = "€".encode() * LONGEST_TEXT
    assert thread.call("size_sent", text, len(text)) == LONGEST_TEXT // 3 * 3


def test_a_receiver_ignores_what_it_has_no_room_for(thread):
    piece = bytes([0, 100]) + bytes(100)
    assert thread.call("bytes_held", piece, len(piece), 100) == 100
    assert thread.call("bytes_held", piece, len(piece), 99) == 0


def test_bytes_after_the_end_are_refused(thread):
    assert thread.call("only_number", b"\x07", 1) == 7
    with pytest.raises(Failure, match="bytes after its end"):
        thread.call("only_number", b"\x07\x00", 2)


@pytest.mark.parametrize(
    "other",
    [(9, 2, 3, b"ab"), (1, 9, 3, b"ab"), (1, 2, 9, b"ab"), (1, 2, 3, b"ax"), (1, 2, 3, b"abc")],
)
def test_a_turn_was_not_predicted_if_any_part_of_a_command_differs(thread, other):
    def turn(*call):
        return thread.call("turn_of", *call, len(call[-1]))

    predicted = turn(1, 2, 3, b"ab")
    assert thread.call("are_same", predicted, turn(1, 2, 3, b"ab"))
    assert not thread.call("are_same", predicted, turn(*other))
