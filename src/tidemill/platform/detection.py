"""Quick looks at what this computer has, which spare importing a library just to hear "no"."""

import os
import sys

FREE_DESKTOP = sys.platform not in ("win32", "darwin")


def _has_device(folder: str, *prefixes: str) -> bool:
    try:
        return any(name.startswith(prefixes) for name in os.listdir(folder))
    except OSError:
        return False


def may_have_display() -> bool:
    """Say whether opening a window is worth trying."""
    if FREE_DESKTOP:
        return any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")))
    return "SSH_CONNECTION" not in os.environ


def may_have_gpu() -> bool:
    """Say whether there could be a hardware GPU."""
    return (
        not FREE_DESKTOP
        or _has_device("/dev/dri", "renderD")
        or _has_device("/dev", "nvidia", "dxg")
    )


def may_have_gamepad() -> bool:
    """Say whether a gamepad could be plugged in now."""
    return not FREE_DESKTOP or _has_device("/dev/input", "js")


def has_terminal() -> bool:
    """Say whether standard output is a terminal that can show a game."""
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
