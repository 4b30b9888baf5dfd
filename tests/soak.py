"""Play examples on random input, and check that memory stays flat: `python -m tests.soak`.

Every tick goes through the self-check. Every frame is recorded, and some are rasterised, small.
It reads the process's resident memory, so it runs on Linux.
"""

import argparse
import mmap
import os
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

KEYS = [*"wasdqerfzxc", "space", "enter", "tab", "escape", "left_shift", "digit1", "digit2"]
KEYS += [f"{way}_arrow" for way in ("left", "right", "up", "down")]
SAMPLES = 20
RASTERISE_EVERY = 50  # Frames.
MOST_GROWTH = 4 << 20  # Bytes, from the first half's peak to the second's.


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def random_input(chance):
    from tidemill.runtime.services import events

    down = chance.random() < 0.5
    return chance.choice(
        [
            *[[events.key(chance.choice(KEYS), down)]] * 4,
            [events.mouse_to(chance.uniform(0, 960), chance.uniform(0, 540))],
            [events.mouse_by(chance.uniform(-40, 40), chance.uniform(-40, 40))],
            [events.mouse_button(chance.choice(("left", "right")), down)],
            [events.scroll(0, chance.choice((-1, 1)))],
            [events.pad_axis("left_stick", chance.uniform(-1, 1), chance.uniform(-1, 1))],
            events.text(chance.choice("a1-.é語")),
            *[[]] * 10,
        ]
    )


def soak(path, frames, seed=0, players=1):
    """Return how many bytes the peak of memory rose by in the second half of a run.

    Several players have a bad network, and must never need their match repaired.
    """
    import tidemill
    from tests.sessions import AWFUL, Party
    from tidemill.engine.debug import self_check
    from tidemill.runtime.frames.interfaces import Viewport
    from tidemill.runtime.services.files import DataFolder

    game, chance, sizes = tidemill.load(path), random.Random(seed), []
    players = min(players, game.settings["max_players"])

    def play(party):
        for machine, lines in zip(party.machines, party.lines):
            if party.frame % RASTERISE_EVERY == 0:
                machine.pixels()
            machine.events += random_input(chance)
            lines.clear()

    with (
        tempfile.TemporaryDirectory() as folder,
        Party(game, players, AWFUL, viewport=Viewport(96, 54, (960, 540))) as party,
    ):
        for machine in party.machines:
            DataFolder(folder).attach(machine.thread)
            machine.thread.call(self_check.check_every_tick)
        for _ in range(SAMPLES):
            party.run(max(frames // SAMPLES, 1), play)
            sizes.append(resident())
        assert not any(setup.repairs for setup in party.setups)
    return max(sizes) - max(sizes[: SAMPLES // 2])


def main():
    os.environ.setdefault("TIDEMILL_CHECKED", "1")
    from tidemill.tools.commands.examples import examples

    parser = argparse.ArgumentParser("python -m tests.soak", description=__doc__)
    parser.add_argument("names", nargs="*", help="of examples; all of them by default")
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--players", type=int, default=1, help="or as many as a game allows")
    options, known, failures = parser.parse_args(), examples(), 0
    for name in options.names or known:
        began = time.process_time()
        try:
            growth = soak(known[name], options.frames, options.seed, options.players)
        except Exception:
            failures += 1
            print(f"{name}:\n{traceback.format_exc(-2)}", flush=True)
            continue
        failures += growth > MOST_GROWTH
        spent = f"{options.frames:,} frames in {time.process_time() - began:.0f} s of CPU"
        print(f"{name}: {spent}, and memory grew by {growth >> 10:,} KiB", flush=True)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
