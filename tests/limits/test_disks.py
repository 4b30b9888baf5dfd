"""A shared or damaged cache, an unwritable home and a full disk all work, or say why not."""

import os
import subprocess
import sys

import pytest

from tests.games import write_game
from tests.playing import PROBE, tidemill, warm_up
from tidemill.runtime.build import cache

SAVER = """
    @start(local=True)
    def begin() -> None:
        print(Storage.save("best", {}), Storage.load("best", 0))
"""
# The warm cache stands in for the prebuilt engine, so that only the game is compiled.
LAUNCH = """
import sys
from tidemill.runtime.build import cache
from tidemill.tools.cli import main
cache.PREBUILT, room = sys.argv[1:3]
if room:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room), int(room)))
sys.exit(main(sys.argv[3:]))
"""
on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")


def launch(*words, room="", output=subprocess.PIPE, **variables):
    command = map(str, (sys.executable, "-B", "-c", LAUNCH, cache.folder(), room, *words))
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.Popen(
        [*command], stdout=output, stderr=subprocess.PIPE, text=True, env=environment
    )


def ending(process):
    out, err = process.communicate()
    return process.returncode, out, err


@pytest.fixture
def saver(tmp_path):
    """Give the command that plays a game which no cache has seen, and what it saves."""
    first = write_game(tmp_path, SAVER.format(1))
    assert tidemill("run", first, "--frames", 1, "--data-dir", tmp_path / "warm").code == 0
    score = int.from_bytes(os.urandom(4))
    return ("run", write_game(tmp_path, SAVER.format(score)), "--frames", 1), score


def test_two_processes_fill_one_cache_and_a_third_mends_it(tmp_path, saver):
    (words, score), folder = saver, tmp_path / "cache"
    words += ("--data-dir", tmp_path / "saves")
    for process in [launch(*words, TIDEMILL_CACHE=folder) for _ in range(2)]:
        assert ending(process) == (0, f"True {score}\n", "")
    entries = {path: path.read_bytes() for path in folder.iterdir()}
    assert entries and not any(path.suffix for path in entries)
    for path, data in entries.items():
        path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    assert ending(launch(*words, TIDEMILL_CACHE=folder)) == (0, f"True {score}\n", "")


@on_unix
def test_with_an_unwritable_home_a_game_plays_and_is_told_that_it_did_not_save(saver):
    home = {"HOME": os.devnull, "XDG_DATA_HOME": "", "XDG_CACHE_HOME": "", "TIDEMILL_CACHE": ""}
    code, out, err = ending(launch(*saver[0], **home))
    assert (code, out) == (0, "False 0\n") and "cannot write a save in /dev/null/" in err


@on_unix
def test_on_a_full_disk_a_game_plays_and_keeps_its_old_save(tmp_path, saver):
    words = (*saver[0], "--data-dir", tmp_path / "warm")
    code, out, err = ending(launch(*words, room=0, TIDEMILL_CACHE=tmp_path / "cache"))
    assert (code, out) == (0, "False 1\n") and "cannot write a save" in err
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is full")
@pytest.mark.parametrize("flag", ["--capture", "--record", "--capture-audio", "--save-replay"])
def test_an_output_that_does_not_fit_is_named(flag):
    outcome = tidemill("run", PROBE, "--frames", 30, flag, "/dev/full")
    assert outcome.code == 1
    assert outcome.err == "tidemill: cannot write /dev/full: No space left on device\n"


@on_unix
@pytest.mark.parametrize("words", [("new",), ("examples", "raycast", "--copy")])
def test_a_new_game_that_does_not_fit_leaves_no_part_in_the_way(tmp_path, words):
    code, _, err = ending(launch(*words, tmp_path, room=1000))
    assert (code, err.count("\n")) == (1, 1) and f"cannot write {tmp_path}" in err
    assert tidemill(*words, tmp_path).code == 0


@on_unix
def test_printing_to_a_full_disk_is_one_line_of_complaint(tmp_path):
    warm_up()
    with open(tmp_path / "log", "w") as log:
        code, _, err = ending(launch("run", PROBE, "--frames", 1, "--hash", room=0, output=log))
    assert (code, err) == (1, "tidemill: cannot write: File too large\n")
