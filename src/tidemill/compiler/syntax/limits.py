"""How large and how deep a source file may be, in either language."""

import sys

from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span

LARGEST_FILE = 8 << 20
TOO_LARGE = f"this file is larger than {LARGEST_FILE >> 20} MiB", "split it up"
DEEPEST = 200  # Of blocks, brackets and operators together. A chain of `+` or `else if` counts.
FRAMES_A_LEVEL = 50  # Of CPython's stack, for a front end and then the checker.


def allow_deepest() -> None:
    """Give the compiler's passes, which recurse, room for the deepest code that is accepted."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST * FRAMES_A_LEVEL))


def too_deep(span: Span) -> Refusal:
    fix = "move a part of it into a variable or a function"
    return Refusal(span, f"this code nests more than {DEEPEST} deep", fix)


PACKAGE_LIST = "tide.packages"  # A subfolder that has one is no part of the game around it.
