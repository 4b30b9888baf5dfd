"""`Path`. It is apart from `File`, so that a game that only uses it has no data folder."""


class Path:
    """Paths as text, with either slash. These touch no file, so match code may call them."""

    @staticmethod
    def combine(first: str, second: str) -> str:
        """Join two paths. An absolute `second` wins."""
        if not first or second[:1] == "/" or second[:1] == "\\" or second[1:2] == ":":
            return second
        return (
            first + second
            if not second or _name_start(first) == len(first)
            else f"{first}/{second}"
        )

    @staticmethod
    def get_file_name(path: str) -> str:
        """Return what follows the last slash."""
        return path[_name_start(path) :]

    @staticmethod
    def get_directory_name(path: str) -> str:
        """Return what precedes the last slash, or the root."""
        start = _name_start(path)
        is_root = start == 1 or (start == 3 and path[1] == ":")
        return path[: start if is_root else max(start - 1, 0)]

    @staticmethod
    def get_extension(path: str) -> str:
        """Return the file name from its last dot on, or nothing."""
        dot = path.rfind(".")
        return path[dot:] if _name_start(path) <= dot < len(path) - 1 else ""


def _name_start(path: str) -> int:
    return max(path.rfind("/"), path.rfind("\\")) + 1
