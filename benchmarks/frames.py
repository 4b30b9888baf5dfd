"""What playing costs when the game itself does little: starting, and sitting in a menu."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.harness import Figure, report, seconds
from benchmarks.support.processes import TIDEMILL, cpu_seconds

MENU = """
from tidemill import Anchor, GUILayout, settings, view

settings(autostart=False)

@view
def menu() -> None:
    with GUILayout.area(Anchor.MIDDLE_CENTER):
        GUILayout.label("A menu", 32)
        for label in ("Play", "Options", "Quit"):
            GUILayout.button(label)
"""
SETTLING, WATCHED = 3, 5  # Seconds.


def idle_share(game: Path) -> float:
    """Return the percentage of a core that a game takes in a window under Xvfb."""
    words = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        env = os.environ | {"DISPLAY": f":{int(server.stdout.readline())}"}
        with subprocess.Popen([*TIDEMILL, "run", game, "--display", "window"], env=env) as player:
            try:
                time.sleep(SETTLING)
                before = cpu_seconds(player.pid)
                time.sleep(WATCHED)
                assert player.poll() is None
                return 100 * (cpu_seconds(player.pid) - before) / WATCHED
            finally:
                player.terminate()
                player.wait()
                server.terminate()


def figures(folder: Path) -> Iterator[Figure]:
    flags = ["--frames", "1", "--capture", folder / "frame.png"]
    taken = seconds(lambda: subprocess.check_call([*TIDEMILL, "examples", "bounce", *flags]))
    yield Figure("`bounce`, cached, from launch to a PNG", taken, "s", at_most=0.5)
    if shutil.which("Xvfb"):
        (menu := folder / "menu.py").write_text(MENU)
        subprocess.check_call([*TIDEMILL, "run", menu, *flags])
        yield Figure("An idle menu's share of a core", idle_share(menu), "%", at_most=10)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(report("Starting and idling", figures(Path(scratch))))
