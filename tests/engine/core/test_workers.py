"""The parallel `for` runs each chunk once, fails in chunk order, and stops on Ctrl-C."""

import ctypes
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.support import compile_functions
from tidemill.engine.core import workers
from tidemill.engine.core.primitives.raw import Bytes, atomic_add, atomic_load, code_of
from tidemill.engine.core.workers import run_chunks, thread_index
from tidemill.runtime.native.library import Failure
from tidemill.runtime.native.workers import Workers


def count_visit(data: Bytes, chunk: int) -> None:
    atomic_add(data.cast(int) + chunk, 1)


def visit_all(data: Bytes, count: int, rounds: int) -> None:
    for _ in range(rounds):
        run_chunks(code_of(count_visit), data, count)


def meet(data: Bytes, chunk: int) -> None:
    atomic_add(data.cast(int), 1 << thread_index())
    while atomic_load(data.cast(int)) != 0b111:
        pass


def meet_all(data: Bytes) -> None:
    run_chunks(code_of(meet), data, 3)


def fail_some(data: Bytes, chunk: int) -> None:
    count_visit(data, chunk)
    if chunk % 10 == 7:
        raise ValueError(f"chunk {chunk}")


def fail_in_order(data: Bytes) -> None:
    run_chunks(code_of(fail_some), data, 100)


@pytest.fixture(scope="module")
def library():
    return compile_functions(visit_all, meet_all, fail_in_order, modules=[workers]).library


@pytest.fixture
def thread(library):
    thread = library.thread()
    pool = Workers(library, thread, 3)
    yield thread
    pool.close()


@pytest.mark.parametrize("count", [0, 1, 2, 3, 64, 1001])
def test_each_chunk_runs_once(thread, count):
    visits = (ctypes.c_int64 * (count + 1))()
    thread.call("visit_all", visits, count, 20)
    assert list(visits) == [20] * count + [0]


def test_sleeping_workers_wake_and_run_at_once(thread):
    for _ in range(3):
        met = ctypes.c_int64()
        thread.call("meet_all", ctypes.addressof(met))
        assert met.value == 0b111
        time.sleep(0.02)


def test_the_lowest_failing_chunk_is_raised_with_its_own_line(thread):
    for _ in range(20):
        visits = (ctypes.c_int64 * 100)()
        with pytest.raises(Failure, match=r"chunk 7$") as raised:
            thread.call("fail_in_order", visits)
        assert visits[:8] == [1] * 8
        assert raised.value.kind == "ValueError"


def test_threads_start_only_when_needed_and_end_with_the_pool(library):
    before, thread = threading.active_count(), library.thread()
    pool = Workers(library, thread, 4)
    thread.call("visit_all", (ctypes.c_int64 * 9)(), 1, 1)
    assert threading.active_count() == before
    thread.call("visit_all", (ctypes.c_int64 * 9)(), 9, 1)
    assert threading.active_count() == before + 3
    pool.close()
    assert threading.active_count() == before


ENDLESS = """
import tidemill
from tidemill import component, spawn, start, system

@component
class Spin:
    turns: int = 0

@start
def begin() -> None:
    for _ in range(50_000):
        spawn(Spin())

@system
def announce() -> None:
    print("running")

@system
def whirl(spin: Spin) -> None:
    while spin.turns >= 0:
        spin.turns = spin.turns % 7 + 1
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_stops_an_endless_system_and_names_it(tmp_path, threads):
    """Pitfall P10."""
    (tmp_path / "game.py").write_text(ENDLESS)
    command = [sys.executable, "-u", "-m", "tidemill", "sim", "game.py", "--threads", threads]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            assert child.stdout.readline() == "running\n"
            time.sleep(0.2)
            child.send_signal(signal.SIGINT)
            _, errors = child.communicate(timeout=20)
        finally:
            child.kill()
    assert child.returncode == 130
    assert "in whirl" in errors
    assert "runtime" not in errors
