"""Problems that are the user's to fix. The command line prints them as one line, with no trace."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

HOW_TO_REPORT = "set TIDEMILL_TRACEBACK to 1 for the details to report"


class Problem(Exception):
    """Something is missing or could not be done. The text says what, and what to do about it."""

    exit_code = 1


class UsageProblem(Problem):
    """An option or a script line is wrong."""

    exit_code = 2


class NoDisplayProblem(Problem):
    """A window cannot be opened."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"cannot open a window: {reason}. Play in a terminal with `--display terminal`, "
            "or save a picture with `--frames 60 --capture frame.png`"
        )


class GpuProblem(Problem):
    """There is no GPU to use, or it cannot go on. The CPU renderer can take its place."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}; `--renderer cpu` draws the same picture")
        self.reason = reason


def wants_tracebacks() -> bool:
    """Say whether a fault of Tidemill's own should end in its traceback."""
    return os.environ.get("TIDEMILL_TRACEBACK") == "1"


def our_fault(error: BaseException, doing: str) -> str:
    """Describe an exception that Tidemill did not expect, in one line."""
    summary = ": ".join([type(error).__name__, *str(error).splitlines()[:1]])
    return f"Tidemill failed while {doing} ({summary}); that is our fault, not yours"


def say(text: str) -> None:
    """Tell the user something, apart from what the game prints."""
    print(f"tidemill: {text}", file=sys.stderr, flush=True)


@contextmanager
def writing_to(path: str | PathLike[str]) -> Iterator[None]:
    """Turn the system's refusal to write a file into a `Problem`."""
    try:
        yield
    except OSError as error:
        raise Problem(f"cannot write {path}: {error.strerror or error}") from None
