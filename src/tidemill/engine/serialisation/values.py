"""One value as bytes, for a peer with the same build.

Reading raises `Malformed`, a `ValueError`, and makes its cells in the scratch arena.
"""

from tidemill.engine.core.primitives.raw import Bytes, fill_bytes
from tidemill.engine.serialisation.decoding import Decoder
from tidemill.engine.serialisation.encoding import Encoder
from tidemill.engine.serialisation.type_queries import Info, info_of
from tidemill.engine.serialisation.wire import Output, malformed


def pack(out: Output, info: Info, value: Bytes) -> None:
    """Append a value, with nothing to say what type it has."""
    encoder = Encoder()
    encoder.out = out
    try:
        encoder.put(info, value)
        encoder.finish()
    finally:
        encoder.hand_back(out)


def unpack(data: Bytes, size: int, info: Info, value: Bytes) -> None:
    """Read what `pack` wrote for this type."""
    decoder, index = Decoder(data, size), 0
    decoder.thaws = True
    fill_bytes(value, 0, info[0].size)
    try:
        decoder.scanner.skip(info)
        decoder.scanner.finish(0)
        decoder.take(info, info, value)
        while index < len(decoder.made):
            made = decoder.made[index]
            if decoder.blanks != 0 or made.stored[0].key != info_of(made.cell)[0].key:
                malformed("a value does not fit its type")
            made.stored = info_of(made.cell)
            decoder.fill(index)
            index += 1
        decoder.finish()
    finally:
        decoder.release()
