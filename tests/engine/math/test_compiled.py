"""The maths as games run it."""

import tidemill
from tests.engine.math import tour
from tests.games import write_game
from tests.support import compiled, cpython_output_of, output_of, printed


def test_compiled_maths_gives_the_bits_that_cpython_gives():
    found = printed(compiled(tour.main, trusted=False))
    assert found.splitlines() == printed(tour.main).splitlines()


def test_computed_constants_keep_their_width_and_integers_widen():
    source = """
        from tidemill import curves, double, sqrt

        WIDE, NARROW = sqrt(double(2)), sqrt(2)

        def main() -> None:
            print(WIDE, NARROW, curves.tween(10, 30, 0.25))
    """
    assert output_of(source) == cpython_output_of(source) == "1.4142135623730951 1.4142135 13.125\n"


def test_a_system_rolls_on_the_type_and_vectorises_its_trigonometry(tmp_path):
    source = """
        @component
        class Wave:
            x: float32
            seed: int

        @start
        def begin() -> None:
            for _ in range(9):
                spawn(Wave(Random.next_float(1, 2), Random.seed))

        @system
        def swing(wave: Wave) -> None:
            x = wave.x
            wave.x = sin(x) + cos(x) + atan2(x, 2) + exp(-x) + power(x, 0.3)
    """
    game = tidemill.load(write_game(tmp_path, source))
    matches = [game.match(seed=seed) for seed in (7, 7, 8)]
    for match in matches:
        match.step(3)
    assert matches[0].hash() == matches[1].hash() != matches[2].hash()
    assert list(matches[0].column("Wave", "seed")) == [7] * 9
    assert "vectorised" in game.schedule() and "not vectorised" not in game.schedule()
