"""The manual's port of a whole pygame game plays, and follows the rules that CPython gives it."""

from pathlib import Path

from PIL import Image

from tests.playing import tidemill
from tests.support import module_from, printed

PAGE = Path(__file__).parents[2] / "docs/from-pygame.md"
GAME = PAGE.read_text("utf-8").split("```python\n")[-1].partition("```")[0]
TICKS = 3000
AUTOPILOT = """
random = random.Random(1)
tick = 0

@system
def fly():
    step()

def step():
    global tick
    tick += 1
    aim = sum(alien.x + 25 * Alien.direction - player.x for alien in every(Alien)[:1])
    update(1 if aim > 0 else -1, True, 1 / 60)
    if tick % 50 == 0:
        print(score, best, player.lives, player.guns, len(sprites), len(timers), banner)
"""


def test_it_plays_and_passes_the_self_check(tmp_path):
    game, script, picture = (tmp_path / name for name in ("game.py", "input.txt", "last.png"))
    game.write_text(GAME, "utf-8")
    script.write_text("5 key space down\n80 key leftArrow down\n120 key leftArrow up\n", "utf-8")
    flags = ("--frames", 240, "--script", script, "--capture", picture, "--data-dir", tmp_path)
    outcome = tidemill("run", game, "--self-check", *flags)
    assert (outcome.code, outcome.err) == (0, "")
    colors = {color[:3] for _, color in Image.open(picture).getcolors(1 << 24)}
    assert {(90, 220, 120), (90, 160, 255)} <= colors  # Drones and guards.


def test_its_rules_give_what_cpython_gives(tmp_path):
    source = GAME.partition("settings(title")[0] + AUTOPILOT
    (tmp_path / "game.py").write_text(source, "utf-8")
    step = module_from(source).step
    expected = printed(lambda: [step() for _ in range(TICKS)])
    assert "Wave 2" in expected
    outcome = tidemill("sim", tmp_path / "game.py", "--ticks", TICKS)
    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.out.startswith(expected)
