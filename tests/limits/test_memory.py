"""Whichever allocation the system refuses, a tick ends in MemoryError and the match is sound."""

import re
import subprocess
import sys
from pathlib import Path

from tests.games import write_game

GAME = """
    @dataclass
    class Link:
        text: str
        next: "Link | None"

    @singleton
    class Hoard:
        rows: list[list[int]] = field(default_factory=list)
        names: dict[int, str] = field(default_factory=dict)
        chain: Link | None = None

    @component
    class Crate:
        label: str = ""
        shown: list[str] = field(default_factory=list, local=True)

    @singleton(local=True)
    class Seen:
        labels: list[str] = field(default_factory=list)

    @system
    def grow(hoard: Hoard, time: Time) -> None:
        hoard.rows.append([time.tick] * 12_000)
        hoard.chain = Link(f"link {time.tick}", hoard.chain)
        for number in range(30):
            hoard.names[len(hoard.names)] = label = f"crate {time.tick}.{number}"
            spawn(Crate(label))

    @view
    def look(crate: Crate, seen: Seen) -> None:
        assert all(label == crate.label for label in crate.shown)
        assert all(label.startswith("crate ") for label in seen.labels[-3:])
        crate.shown.append(crate.label)
        seen.labels.append(crate.label)
"""


def test_each_refused_allocation_leaves_a_match_that_can_be_read_and_restored(tmp_path):
    command = [sys.executable, Path(__file__).with_name("starved.py"), write_game(tmp_path, GAME)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(re.fullmatch(r"survived (\d+) refusals\n", done.stdout)[1]) > 15
