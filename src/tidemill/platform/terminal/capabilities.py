"""Asking the terminal what it can do, without waiting long for one that never answers."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from blessed import Terminal

FIRST_PATIENCE = 0.1  # Seconds, for each query until one has been answered.
PATIENCE = 0.5
TRUE_COLOR = 1 << 24
PIXEL_MOUSE_MODE = 1016
SIXEL_LIMIT_QUERY = "\x1b[?2;1;0S"
SIXEL_LIMIT_REPLY = re.compile(r"\x1b\[\?2;0;(\d{1,6});(\d{1,6})S")
NO_SIXEL_LIMIT = (1 << 14, 1 << 14)


class Capabilities(NamedTuple):
    """What was found out. The defaults are those of a terminal that said nothing."""

    mode: str
    colors: int = TRUE_COLOR
    synchronized: bool = False
    pixel_mouse: bool = False
    cell_size: tuple[int, int] | None = None
    sixel_colors: int = 256
    sixel_limit: tuple[int, int] = NO_SIXEL_LIMIT
    in_tmux: bool = False


@contextmanager
def _environment(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


def open_terminal() -> "Terminal":
    """Return blessed's terminal. NO_COLOR is for text, and a picture cannot do without."""
    with (
        _environment("BLESSED_QUERY_TIMEOUT_SECONDS", str(FIRST_PATIENCE)),
        _environment("NO_COLOR", ""),
    ):
        from blessed import Terminal

        return Terminal(stream=sys.__stdout__, force_styling=True)


def find_capabilities(terminal: "Terminal", mode: str) -> Capabilities:
    """Query the terminal, and settle the mode if it is `auto`."""
    # xterm has had 256 colours for decades, though its usual TERM claims 8.
    count = max(terminal.number_of_colors, 256 * ("XTERM_VERSION" in os.environ))
    silent = Capabilities(
        mode="blocks" if mode == "auto" else mode,
        colors=TRUE_COLOR if count >= TRUE_COLOR else 256 if count >= 256 else 16,
        in_tmux="TMUX" in os.environ,
    )
    if terminal.get_device_attributes(timeout=FIRST_PATIENCE) is None:
        return silent
    height, width = terminal.get_cell_height_and_width(timeout=PATIENCE)
    found = silent._replace(
        mode=_best_mode(terminal) if mode == "auto" else mode,
        synchronized=terminal.does_synchronized_output(timeout=PATIENCE),
        pixel_mouse=terminal.get_dec_mode(PIXEL_MOUSE_MODE, timeout=PATIENCE).supported,
        cell_size=(width, height) if min(width, height) > 0 else None,
    )
    if found.mode != "sixel":
        return found
    registers = terminal.get_sixel_colors(timeout=PATIENCE)
    return found._replace(
        sixel_colors=registers if registers > 1 else 256, sixel_limit=_sixel_limit(terminal)
    )


def _best_mode(terminal: "Terminal") -> str:
    program = terminal.term_program.lower()
    multiplexed = os.environ.get("TERM", "").startswith(("screen", "tmux"))
    if multiplexed or {"TMUX", "STY", "KONSOLE_VERSION"} & set(os.environ) or "konsole" in program:
        return "blocks"
    if "wezterm" in program:
        return "iterm"
    if terminal.does_kitty_graphics(timeout=PATIENCE):
        return "kitty"
    if terminal.does_iterm2_graphics(timeout=PATIENCE):
        return "iterm"
    return "sixel" if terminal.does_sixel(timeout=PATIENCE) else "blocks"


def _sixel_limit(terminal: "Terminal") -> tuple[int, int]:
    """Return the largest picture. blessed would report the window's size, which can be more."""
    terminal.stream.write(SIXEL_LIMIT_QUERY)
    terminal.get_location(timeout=PATIENCE)  # Answered in order, so the reply is in by then.
    typed = terminal.flushinp()
    terminal.ungetch(typed)
    reply = SIXEL_LIMIT_REPLY.search(typed)
    return (max(1, int(reply[1])), max(1, int(reply[2]))) if reply else NO_SIXEL_LIMIT
