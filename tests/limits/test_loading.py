"""Past each limit of docs/limits.md on source, flags and assets, the refusal names it."""

import wave

import pytest
from PIL import Image

from tests.games import write_game
from tests.playing import PROBE, tidemill
from tidemill.runtime.match import replay_file

PARTS = [f"C{n}" for n in range(17)]
WIDE_QUERY = "".join(f"\n@component\nclass {name}: ...\n" for name in PARTS) + (
    f"@system\ndef look(found: Query[{', '.join(PARTS)}]) -> None: print(len(found))"
)
WIDE_INPUT = (
    "\n@player_input\nclass Keys:\n"
    + "".join(f"    k{n}: float4 = float4(0, 0, 0, 0)\n" for n in range(60))
    + "    def sample(self, devices: Devices) -> None:\n"
    + "".join(f"        self.k{n} = float4(1.1, 2.2, 3.3, 4.4)\n" for n in range(60))
)


def refusal(*words, code=1):
    outcome = tidemill(*words)
    assert outcome.code == code and "tidemill/" not in outcome.err, outcome.err
    return outcome.err


@pytest.mark.parametrize(
    ("name", "source", "reason"),
    [
        ("game.py", WIDE_QUERY, "16"),
        ("game.py", "\nsettings(tick_rate=1001)", "1000"),
        ("game.py", "\nsettings(max_players=65537)", "65536"),
        ("game.tide", "scene Main { } component A { int[4097] a; }", "4096"),
        ("game.tide", "/" * ((8 << 20) + 1), "larger than 8 MiB"),
    ],
    ids=range(5),
)
def test_source_past_a_limit_is_refused_at_its_line(tmp_path, name, source, reason):
    said = refusal("check", write_game(tmp_path, source, name))
    assert f"{name}:" in said and reason in said.partition("error")[2].replace(",", "")


def test_an_input_that_is_too_large_to_send_is_refused(tmp_path):
    game = write_game(tmp_path, WIDE_INPUT)
    assert "may take only 900" in refusal("run", game, "--frames", 5, "--players", 2)


@pytest.mark.parametrize(
    ("flags", "most"),
    [(("--threads", 257), "256"), (("--players", 33), "32"), (("--size", 8193, 8), "8192")],
)
def test_a_flag_past_its_limit_is_a_usage_error(flags, most):
    assert most in refusal("run", PROBE, "--frames", 1, *flags, code=2).replace(",", "")


def sparse(path, size):
    with open(path, "ab") as file:
        file.truncate(size)


def test_a_script_or_a_replay_that_is_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(replay_file, "LARGEST_FILE", 2 << 20)
    (tmp_path / "huge").write_bytes(replay_file.MAGIC)
    sparse(tmp_path / "huge", (64 << 20) + 1)
    assert "64 MiB" in refusal("run", PROBE, "--script", tmp_path / "huge", code=2)
    assert "2 MiB" in refusal("sim", PROBE, "--replay", tmp_path / "huge")


def long_sound(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\0")
    count = (1 << 28) + 2
    path.write_bytes(path.read_bytes()[:40] + count.to_bytes(4, "little"))
    sparse(path, 44 + count)


@pytest.mark.parametrize(
    ("call", "make", "reason"),
    [
        ("Texture.load", lambda path: Image.new("1", (16385, 1)).save(path, "PNG"), "16,384"),
        ("Font.load", lambda path: sparse(path, (64 << 20) + 1), "64 MiB"),
        ("load_bytes", lambda path: sparse(path, (256 << 20) + 1), "256 MiB"),
        ("Clip.load", long_sound, "268,435,456"),
    ],
)
def test_an_asset_that_is_too_large_is_refused_where_it_is_loaded(tmp_path, call, make, reason):
    make(tmp_path / "asset")
    said = refusal("check", write_game(tmp_path, f"\nASSET = {call}('asset')"))
    assert "game.py:2:" in said and reason in said
