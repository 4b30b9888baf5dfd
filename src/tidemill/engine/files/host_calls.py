"""The one call through which the host works on files."""

from enum import IntEnum

from tidemill.engine.core.containers.utf8 import from_utf8
from tidemill.engine.core.log import write_utf8
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.context import Slot, context, install
from tidemill.engine.core.primitives.marks import export, foreign, record
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import Bytes, Ptr, address_of, compiled_only

MATCH_SUFFIX = ".match"  # Of the files that `Session.save` writes.


class Fault(IntEnum):
    """Why a file call failed. Tide calls it `IOError`."""

    NOT_FOUND = 0
    ALREADY_EXISTS = 1
    ACCESS_DENIED = 2
    INVALID_PATH = 3
    NOT_DIRECTORY = 4
    DIRECTORY_NOT_EMPTY = 5
    OUT_OF_SPACE = 6
    STORAGE_UNAVAILABLE = 7
    INVALID_DATA = 8
    FAILED = 9
    TIMED_OUT = 10


class FileError(OSError):
    """A file call failed."""

    fault: Fault

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class Operation(IntEnum):
    """What the host is to do. Each is the method of `DataFolder` with the same name."""

    LOCATE = 0
    IS_FILE = 1
    IS_DIRECTORY = 2
    READ_BYTES = 3
    READ_TEXT = 4
    WRITE = 5
    APPEND = 6
    DELETE = 7
    COPY = 8
    MOVE = 9
    CREATE_DIRECTORY = 10
    MOVE_DIRECTORY = 11
    DELETE_DIRECTORY = 12
    LIST_FILES = 13
    LIST_DIRECTORIES = 14
    READ_SAVE = 15
    WRITE_SAVE = 16  # The option says that the save it replaces has other types.
    DELETE_SAVE = 17
    SET_ASIDE = 18
    LIST_SAVES = 19  # Newest first, each as its time, its name's length and its name, with spaces.
    NOTE_LOAD = 20  # The data has a line for each value that loading a save could not keep.
    LIST_LOSSES = 21  # The lines of the last `NOTE_LOAD`.


SUCCEEDED = -1


@record
class Call:
    """A request, and the host's reply. The reply's bytes are good until the next call."""

    folder: Bytes  # Whatever the host put in `Slot.STORAGE`.
    path: Bytes  # UTF-8.
    data: Bytes  # What to write, or a second path.
    reply: Bytes  # After a failure, its message.
    operation: int32
    option: int32
    path_size: int32
    data_size: int32
    reply_size: int32


@foreign
def host_file(call: Ptr[Call]) -> int32:
    """Carry out a call. Return SUCCEEDED or a `Fault`."""
    compiled_only()


@export
def attach_folder(folder: int) -> None:
    """Tell the running context the host's number for its data folder."""
    install(Slot.STORAGE, Bytes(folder))


def request(
    operation: Operation, path: str, data: Bytes, size: int, option: bool = False
) -> tuple[Bytes, int]:
    """Call the host and return its reply, or raise `FileError`."""
    call, encoded = Call(), Buffer[uint8]()
    write_utf8(encoded, path)
    call.folder = context().slots[Slot.STORAGE]
    call.operation = operation
    call.option = option
    call.path = encoded.items
    call.path_size = len(encoded)
    call.data = data
    call.data_size = size if size >> 31 == 0 else -1
    outcome = host_file(address_of(call))
    encoded.release()
    if outcome != SUCCEEDED:
        raise FileError(Fault(outcome), from_utf8(call.reply, call.reply_size))
    return call.reply, call.reply_size


def ask(operation: Operation, path: str, text: str = "", option: bool = False) -> str:
    """Make a request whose data and reply are text."""
    encoded = Buffer[uint8]()
    try:
        write_utf8(encoded, text)
        reply, size = request(operation, path, encoded.items, len(encoded), option)
    finally:
        encoded.release()
    return from_utf8(reply, size)


def holds(operation: Operation, path: str) -> bool:
    """Ask a question that cannot fail."""
    try:
        return ask(operation, path) != ""
    except FileError:
        return False
