"""Six ordinary programs, compiled by Tidemill and by mypyc, and run by CPython.

Each contender runs the same source and must return the same checksum. mypyc needs a C compiler,
and its build is kept in the user's cache.
"""

import hashlib
import importlib
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import mypy.version
import platformdirs

from benchmarks.support.harness import Figure, race, report, speedup
from tests.support import compile_functions
from tidemill.engine.core.memory import scratch

SOURCES = Path(__file__).with_name("workloads")
SIZES = {
    "n_body": 20_000,
    "route_search": 4,
    "word_counts": 30,
    "status_text": 800,
    "object_sort": 5,
    "object_tree": 30,
}


def build_with_mypyc() -> None:
    """Make each program importable as `mypyc_NAME`. There, a `double` is spelt `float`."""
    texts = {
        f"mypyc_{name}.py": (SOURCES / f"{name}.py")
        .read_text("utf-8")
        .replace("from tidemill import double", "")
        .replace("double", "float")
        for name in SIZES
    }
    key = hashlib.sha256(repr((texts, sys.version, mypy.version.__version__)).encode()).hexdigest()
    folder = platformdirs.user_cache_path("tidemill") / "benchmarks" / key[:16]
    if not (folder / "built").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "mypyc", *texts]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        (folder / "built").touch()
    sys.path.insert(0, str(folder))


def with_tidemill(program: Callable[[int], int]) -> Callable[[int], int]:
    """Include giving the memory back, as the end of a tick does."""
    thread = compile_functions(program, trusted=False, modules=[scratch])
    run, reset = thread.bind(program.__name__), thread.bind(scratch.reset_scratch)

    def work(size: int) -> int:
        checksum: int = run(size)
        reset()
        return checksum

    return work


def figures() -> Iterator[Figure]:
    build_with_mypyc()
    ratios = []
    for name, size in SIZES.items():
        program = importlib.import_module(f"benchmarks.workloads.{name}").run
        contenders = {
            "Tidemill": partial(with_tidemill(program), size),
            "mypyc": partial(importlib.import_module(f"mypyc_{name}").run, size),
            "CPython": partial(program, size),
        }
        checksums = {who: work() for who, work in contenders.items()}
        if len(set(checksums.values())) > 1:
            raise SystemExit(f"{name} gave different answers: {checksums}")
        figure = speedup(name.replace("_", " "), race(contenders), "mypyc", at_least=1)
        ratios.append(figure.value)
        yield figure
    yield Figure("Geometric mean, against mypyc", statistics.geometric_mean(ratios), at_least=2)


if __name__ == "__main__":
    raise SystemExit(report("Ordinary programs", figures()))
