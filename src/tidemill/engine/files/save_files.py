"""The files of `Storage` and `Session.save`. Only a damaged one is ever renamed.

The host is told what each load lost, and keeps a copy of such a file before it replaces it.
"""

from contextlib import suppress

from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.files.host_calls import FileError, Operation, ask, request
from tidemill.engine.serialisation.schema import OtherVersion, Schema
from tidemill.engine.serialisation.wire import Malformed, Output, Reader


def read_save(file: str) -> tuple[Bytes, int]:
    """Return a save's bytes, which are good until the next file call, or a size of -1."""
    try:
        return request(Operation.READ_SAVE, file, Bytes(), 0)
    except FileError:
        return Bytes(), -1


def read_sound_save(file: str, magic: int) -> tuple[Bytes, int]:
    """Do as `read_save` does, but give -1 for a save that is damaged or of another version."""
    data, size = read_save(file)
    if size < 0:
        return data, size
    try:
        _head_size(data, size, magic)
    except OtherVersion as problem:
        note_load(file, str(problem))
        return Bytes(), -1
    except Malformed as problem:
        _set_aside(file, str(problem))
        return Bytes(), -1
    return data, size


def note_load(file: str, losses: str) -> None:
    """Have the host tell the player, and remember, the lines of what a load could not keep."""
    with suppress(FileError):
        ask(Operation.NOTE_LOAD, file, losses)


def losses_of(file: str) -> list[str]:
    """List what the last load of a file could not keep."""
    try:
        return ask(Operation.LIST_LOSSES, file).splitlines()
    except FileError:
        return []


def write_save(file: str, magic: int, data: Output) -> bool:
    """Replace a save, having set it aside if it is damaged. The host reports a failure."""
    old, size = read_save(file)
    differs = False
    try:
        head = _head_size(old, size, magic) if size >= 0 else 0
        differs = head > len(data) or any(old[at] != data[at] for at in range(head))
    except OtherVersion:
        differs = True
    except Malformed as problem:
        if not _set_aside(file, str(problem)):
            return False
    try:
        request(Operation.WRITE_SAVE, file, data.items, len(data), differs)
    except FileError:
        return False
    return True


def _head_size(data: Bytes, size: int, magic: int) -> int:
    """Check a save, and return how many of its bytes describe its version and its types."""
    schema, source = Schema(), Reader(data, size)
    try:
        schema.read(source, magic)
    finally:
        schema.release()
    return source.position


def _set_aside(file: str, reason: str) -> bool:
    """Move a damaged save out of the way, with a message."""
    try:
        ask(Operation.SET_ASIDE, file, reason)
    except FileError:
        return False
    return True
