"""One value as bytes: packed for a peer with the same build, or saved for any later one.

Reading raises `Malformed`, a `ValueError`, and makes its cells in the scratch arena.
"""

from tidemill.engine.core.marks import export
from tidemill.engine.core.raw import Bytes, fill_bytes
from tidemill.engine.state.decoding import Decoder
from tidemill.engine.state.encoding import Encoder
from tidemill.engine.state.schema import VALUE_MAGIC, Catalogue, Schema, seal
from tidemill.engine.state.shapes import Info
from tidemill.engine.state.wire import Output, malformed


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
    decoder = Decoder(data, size)
    fill_bytes(value, 0, info[0].size)
    try:
        if not _read(decoder, info, info, value) or decoder.resets != 0:
            malformed("a value does not fit its type")
    finally:
        decoder.release()


def unpack_as(data: Bytes, size: int, stored: Info, info: Info, value: Bytes) -> None:
    """Read what `pack` wrote for another type, converting it as a save would be."""
    decoder = Decoder(data, size)
    try:
        if not _read(decoder, stored, info, value):
            malformed("a value does not fit its type")
    finally:
        decoder.release()


def save_value(out: Output, info: Info, value: Bytes) -> None:
    """Append a value and a description of its type."""
    start = len(out)
    catalogue = Catalogue()
    catalogue.number_of(info)
    catalogue.put(out, VALUE_MAGIC)
    catalogue.types.release()
    pack(out, info, value)
    seal(out, start)


@export
def load_value(data: Bytes, size: int, info: Info, value: Bytes) -> bool:
    """Read a saved value over a default, which each field keeps unless a saved one matches it.

    Return false if the saved value is of another type altogether. After a failure, `value` may
    be partly overwritten and must not be used.
    """
    decoder, schema = Decoder(data, size), Schema()
    try:
        schema.read(decoder.source, VALUE_MAGIC)
        if len(schema.types) == 0:
            malformed("it holds no value")
        return _read(decoder, schema.types.items, info, value)
    finally:
        decoder.release()
        schema.release()


def _read(decoder: Decoder, stored: Info, info: Info, value: Bytes) -> bool:
    start = decoder.source.position
    decoder.thaws = True
    decoder.take(stored, Info(), value)
    decoder.finish(start)
    fitted = decoder.take(stored, info, value)
    decoder.finish(start)
    return fitted
