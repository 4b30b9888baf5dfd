"""Fuzz one reader of untrusted input: `python -m tests.fuzz TARGET --seconds N`.

Each trial depends only on its seed, so `--seed S --trials 1` repeats a finding. Seconds are
CPU time, so a busy or paused machine neither shortens a run nor looks like a hang.
"""

import argparse
import faulthandler
import itertools
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

LONGEST_TRIAL = 120  # Seconds. One that takes longer is a hang, and ends the run.


def main():
    os.environ["TIDEMILL_CHECKED"] = os.environ["TIDEMILL_TRACEBACK"] = "1"
    from tests.fuzz.targets import TARGETS

    parser = argparse.ArgumentParser("python -m tests.fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 30))
    parser.add_argument("--trials", type=int)
    options = parser.parse_args()
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)  # Shows where it hung, and then dies.
    progress = Path(tempfile.gettempdir(), f"tidemill-fuzz-{os.getpid()}.txt")
    print(f"From seed {options.seed}. After a crash, its seed is in {progress}", flush=True)
    trials = findings = 0
    with tempfile.TemporaryDirectory() as folder, progress.open("wb", buffering=0) as note:
        trial = TARGETS[options.target](Path(folder))
        trial(random.Random(0))  # It links what the others need.
        began, worked = time.monotonic(), time.process_time()
        for seed in itertools.islice(itertools.count(options.seed), options.trials):
            note.seek(0)
            note.write(b"%d" % seed)
            signal.setitimer(signal.ITIMER_PROF, LONGEST_TRIAL)
            trials += 1
            try:
                trial(random.Random(seed))
            except Exception:
                findings += 1
                print(f"Seed {seed}:\n{traceback.format_exc(-4)}", flush=True)
            if time.process_time() - worked > options.seconds:
                break
    signal.setitimer(signal.ITIMER_PROF, 0)
    progress.unlink()
    spent = f"{time.monotonic() - began:.0f} s ({time.process_time() - worked:.0f} s of CPU)"
    print(f"{options.target}: {trials:,} trials in {spent}, {findings} findings")
    return int(bool(findings))


if __name__ == "__main__":
    sys.exit(main())
