"""`File` and `Directory`. A relative path starts at the game's data folder.

Every call but `exists` raises `FileError` if it fails.
"""

from collections.abc import Sequence

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import Effect, effect
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.files.host_calls import Operation, ask, holds, request


@effect(Effect.LOCAL)
class File:
    """Whole files. A write replaces the old contents at once or not at all."""

    @staticmethod
    def exists(path: str) -> bool:
        """Say whether there is a file."""
        return holds(Operation.IS_FILE, path)

    @staticmethod
    def read_all_text(path: str) -> str:
        """Read UTF-8."""
        return ask(Operation.READ_TEXT, path)

    @staticmethod
    def write_all_text(path: str, text: str) -> None:
        """Write UTF-8. It makes the file, but not its folders."""
        ask(Operation.WRITE, path, text)

    @staticmethod
    def append_all_text(path: str, text: str) -> None:
        """Add UTF-8 to the end of a file, making it if need be."""
        ask(Operation.APPEND, path, text)

    @staticmethod
    def read_all_bytes(path: str) -> list[uint8]:
        """Read a file's bytes."""
        data, size = request(Operation.READ_BYTES, path, Bytes(), 0)
        items: list[uint8] = []
        for index in range(size):
            items.append(data[index])
        return items

    @staticmethod
    def write_all_bytes(path: str, data: Sequence[int]) -> None:
        """Write the low eight bits of each number."""
        packed = Buffer[uint8]()
        try:
            for byte in data:
                packed.append(uint8(byte))
            request(Operation.WRITE, path, packed.items, len(packed))
        finally:
            packed.release()

    @staticmethod
    def create(path: str) -> None:
        """Make an empty file, or empty one that exists."""
        ask(Operation.WRITE, path)

    @staticmethod
    def delete(path: str) -> None:
        """Remove a file, if there is one."""
        ask(Operation.DELETE, path)

    @staticmethod
    def copy(source: str, target: str, overwrite: bool = False) -> None:
        """Copy a file."""
        ask(Operation.COPY, source, target, overwrite)

    @staticmethod
    def move(source: str, target: str, overwrite: bool = False) -> None:
        """Move or rename a file."""
        ask(Operation.MOVE, source, target, overwrite)


@effect(Effect.LOCAL)
class Directory:
    """Folders."""

    @staticmethod
    def exists(path: str) -> bool:
        """Say whether there is a folder."""
        return holds(Operation.IS_DIRECTORY, path)

    @staticmethod
    def create_directory(path: str) -> None:
        """Make a folder and its parents, unless they exist."""
        ask(Operation.CREATE_DIRECTORY, path)

    @staticmethod
    def get_files(path: str, recursive: bool = False) -> list[str]:
        """List the full paths of a folder's files, sorted. Links are not followed."""
        return _lines(ask(Operation.LIST_FILES, path, "", recursive))

    @staticmethod
    def get_directories(path: str, recursive: bool = False) -> list[str]:
        """List the full paths of a folder's folders, sorted. Links are not followed."""
        return _lines(ask(Operation.LIST_DIRECTORIES, path, "", recursive))

    @staticmethod
    def move(source: str, target: str) -> None:
        """Move or rename a folder. The target must not exist."""
        ask(Operation.MOVE_DIRECTORY, source, target)

    @staticmethod
    def delete(path: str, recursive: bool = False) -> None:
        """Remove a folder, which must be empty unless `recursive`."""
        ask(Operation.DELETE_DIRECTORY, path, "", recursive)


def _lines(listing: str) -> list[str]:
    return listing.split("\0")[:-1]
