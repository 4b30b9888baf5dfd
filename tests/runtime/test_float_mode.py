"""A match is the same whatever floating-point mode another library has left its thread in."""

import contextlib
import platform

import pytest

import tidemill
from tests.games import write_game
from tidemill.runtime.build import float_mode

ARM = {"flush": 1 << 24, "upward": 1 << 22, "toward zero": 3 << 22}
X86 = {"flush": 0x9F80, "subnormals are zero": 0x1FC0, "upward": 0x5F80, "toward zero": 0x7F80}
MODES = ARM if platform.machine().lower() in ("aarch64", "arm64") else X86

GAME = """
    SMALL = 1e-20
    TINY = SMALL * SMALL

    @component
    class Dust:
        mass: float = TINY
        third: float = 1.0

    @start
    def scatter() -> None:
        for _ in range(40_000):
            spawn(Dust())

    @system
    def decay(dust: Dust) -> None:
        dust.mass *= 0.75
        for _ in range(20):
            dust.third = dust.third / 3 + sin(dust.third + 0.1)
"""


@contextlib.contextmanager
def left_in(mode):
    make_standard, restore, _ = float_mode._switches()
    before = make_standard()
    restore(mode)
    try:
        assert not float_mode.is_standard()
        yield
        assert not float_mode.is_standard()
    finally:
        restore(before)


def played(path):
    game = tidemill.load(path)
    match = game.match(threads=3)
    entity = match.spawn(match.new("Dust", mass=3e-40, third=0.1))
    match.step(3)
    return match.hash(), match.get(entity, "Dust").mass


@pytest.mark.parametrize("mode", MODES)
def test_a_game_is_compiled_and_played_alike_and_the_callers_mode_is_kept(tmp_path, mode):
    usual = played(write_game(tmp_path, GAME))
    (tmp_path / "again").mkdir()
    path = write_game(tmp_path / "again", f"{GAME}\n    # Not from the cache: {tmp_path}")
    with left_in(MODES[mode]):
        other = played(path)
    assert other == usual
    assert usual[1] == pytest.approx(3e-40 * 0.75**3, rel=1e-3, abs=0)


def test_a_mode_that_changes_during_a_callback_does_not_reach_the_game(tmp_path):
    source = """
        @singleton
        class Dust:
            mass: float = 1e-38

        @system
        def report() -> None:
            print("hello")

        @system
        def decay(dust: Dust) -> None:
            dust.mass /= 4
    """
    match = tidemill.load(write_game(tmp_path, source)).match(threads=1)

    class Meddler:
        def write(self, text):
            float_mode._switches()[1](MODES["flush"])

    with contextlib.redirect_stdout(Meddler()):
        match.step(2)
    assert match.singleton("Dust").mass == pytest.approx(1e-38 / 16, rel=1e-3, abs=0)
