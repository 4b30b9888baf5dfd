"""Reading the assets that need no decoder: text and bytes."""

LARGEST = 1 << 28


def read_bytes(path: str) -> bytes:
    """Read a file of at most 256 MiB."""
    with open(path, "rb") as file:
        if file.seek(0, 2) > LARGEST:
            raise ValueError(f"it is larger than {LARGEST >> 20} MiB")
        file.seek(0)
        return file.read()


def read_text(path: str) -> str:
    """Read UTF-8, with the same line ends however it was saved or checked out."""
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8") from None
