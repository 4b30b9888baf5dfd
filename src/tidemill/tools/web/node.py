"""`tidemill sim --target wasm32`: the web build's code, under Node."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tidemill.engine.world.host import lifecycle, stepping
from tidemill.engine.world.schedule import tick
from tidemill.engine.world.state import restoring, snapshots, world_hash
from tidemill.runtime.build.manifest import Request
from tidemill.runtime.native.failure import Failure, Line
from tidemill.runtime.problems import Problem
from tidemill.tools.web.interface import SCRIPTS, describe
from tidemill.tools.web.linking import compile_for_web, link

ENTRIES = (
    *(
        lifecycle.new_match,
        tick.start_match,
        stepping.new_turn,
        stepping.give_presence,
        stepping.run_ticks,
    ),
    *(world_hash.hash_world, restoring.restore_snapshot),
    *(snapshots.take_snapshot, snapshots.free_snapshot),
)
_TRACEBACK = re.compile(
    r"Traceback ?(.*?) \(most recent call last\):\n((?:  File [^\n]*\n)*)([^:]*)(?:: (.*))?",
    re.DOTALL,
)
_LINE = re.compile(r'  File "(.*)", line (\d+), in (.*)')


def simulate(
    request: Request, seed: int, ticks: int, self_check: bool = False
) -> tuple[int, float]:
    """Run a match, printing what it logs. Return its hash and the seconds that its ticks took."""
    if not (node := shutil.which("node")):
        raise Problem("`--target wasm32` needs Node 18 or later; install it, and put it on PATH")
    module = link(compile_for_web(request).built, ENTRIES)
    job = describe(module) | {"seed": seed, "ticks": ticks, "checks": self_check}
    with tempfile.TemporaryDirectory(prefix="tidemill-") as name:
        folder = Path(name)
        (folder / "game.wasm").write_bytes(module.code)
        (folder / "job.json").write_text(json.dumps(job), "utf-8")
        # Without the flag, a call that has begun keeps V8's quick and slow first translation.
        command = [node, "--no-liftoff", str(SCRIPTS / "sim.js")]
        with (
            open(folder / "errors.txt", "wb") as errors,
            subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors) as process,
        ):
            assert process.stdout
            for line in process.stdout:
                sys.stdout.write(line.decode(errors="replace"))
        sys.stderr.write((folder / "errors.txt").read_text("utf-8", "replace"))
        if process.returncode:
            raise Problem(f"Node stopped with code {process.returncode}; it must be 18 or later")
        result = json.loads((folder / "result.json").read_text("utf-8"))
    if "failure" in result:
        raise _failure_of(result["failure"])
    return int(result["hash"], 16), result["seconds"]


def _failure_of(report: str) -> Exception:
    if not (found := _TRACEBACK.fullmatch(report)):
        return Problem(report)
    during, path, kind, message = found.groups("")
    lines = [Line(file, int(number), function) for file, number, function in _LINE.findall(path)]
    return Failure(kind, message, lines, during)
