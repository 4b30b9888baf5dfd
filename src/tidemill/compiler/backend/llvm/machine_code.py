"""Turning IR into objects, several at a time.

llvmlite lets one thread into LLVM at a time, so all but the longest of several texts go to
processes that run this module. Neither it nor they import the checker.
"""

import marshal
import os
import subprocess
import sys
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from typing import NamedTuple

from tidemill._home import PACKAGE
from tidemill.compiler.backend.llvm import target as targets
from tidemill.compiler.backend.llvm.demotion import demoted_in_pairs
from tidemill.compiler.backend.llvm.target import Target

WORTH_PROCESSES = 400_000  # Characters of IR, beside those of the longest text.
_PATIENCE = 0.05  # Seconds between looks at whether work in the background is still wanted.
_Process = subprocess.Popen[bytes]
_standing_by: list[_Process] = []


class MachineCode(NamedTuple):
    code: bytes
    imports: list[str]  # The functions that it calls and does not define.
    draft: bytes  # The compressed IR, if it was not optimised.


class Cancelled(Exception):
    """Work in the background was told to stop."""


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def generate(text: str, target: Target, draft: bool = False) -> MachineCode:
    """Compile IR in this process. LLVM's complaint about it is a `RuntimeError`."""
    module = targets.tidy(text, target) if draft else targets.optimise(text, target)
    if target == targets.WEB:
        module = targets.rewritten(module, demoted_in_pairs)
    code = targets.machine(target, draft).emit_object(module)
    imports = [function.name for function in module.functions if function.is_declaration]
    return MachineCode(code, imports, packed(text) if draft else b"")


def packed(text: str) -> bytes:
    """Return IR as a draft keeps it."""
    return zlib.compress(text.encode(), 1)


def unpacked(draft: bytes) -> str:
    return zlib.decompress(draft).decode()


def generate_all(texts: Sequence[str], target: Target, draft: bool) -> list[MachineCode]:
    """Compile some texts, at the same time if there is enough of them."""
    lengths = sorted(map(len, texts))
    if sum(lengths[:-1]) < WORTH_PROCESSES or cores() == 1:
        return [generate(text, target, draft) for text in texts]
    return _in_processes(texts, target, draft, None)


def optimise_drafts(
    drafts: Sequence[bytes], target: Target, stop: threading.Event | None = None
) -> list[MachineCode]:
    """Compile drafts again. With `stop` it is work in the background, which leaves LLVM free."""
    texts = [*map(unpacked, drafts)]
    return _in_processes(texts, target, False, stop) if stop else generate_all(texts, target, False)


@contextmanager
def standing_by(count: int) -> Iterator[None]:
    """Have some processes load LLVM meanwhile, on the cores that the checker leaves idle."""
    _standing_by.extend(filter(None, [_start() for _ in range(count)]))
    try:
        yield
    finally:
        while process := _next_standing_by():
            with process:
                process.kill()


def _in_processes(
    texts: Sequence[str], target: Target, draft: bool, stop: threading.Event | None
) -> list[MachineCode]:
    from concurrent.futures import ThreadPoolExecutor

    # With more texts than cores, another process for the data would only slow the others.
    kept = [max(texts, key=len), *(texts[-1:] if len(texts) > cores() else ())]

    def work(text: str) -> MachineCode:
        is_here = stop is None and (text in kept or len(text) < WORTH_PROCESSES)
        order = (text, astuple(target), draft, stop is not None)
        # What a process fails at is done here, where the reason can be raised.
        answer = b"" if is_here else _ask_process(marshal.dumps(order), stop)
        return MachineCode(*marshal.loads(answer)) if answer else generate(text, target, draft)

    with ThreadPoolExecutor(cores() + (stop is None)) as pool:  # The data is an extra text.
        return list(pool.map(work, texts))


def _start() -> _Process | None:
    places = [os.path.dirname(PACKAGE), *filter(None, [os.environ.get("PYTHONPATH")])]
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(places)},
        )
    except OSError:
        return None


def _ask_process(order: bytes, stop: threading.Event | None) -> bytes:
    """Return what a process answers, or nothing if it fails."""
    if (process := _start() if stop else _next_standing_by() or _start()) is None:
        return b""
    with process:
        assert process.stdin
        try:
            with process.stdin as given:
                given.write(order)
            process.stdin = None
            while not (stop and stop.is_set()):
                try:
                    answer = process.communicate(timeout=_PATIENCE if stop else None)[0]
                except subprocess.TimeoutExpired:
                    continue
                return b"" if process.returncode else answer
            raise Cancelled
        except OSError:
            return b""
        finally:
            process.kill()


def _next_standing_by() -> _Process | None:
    try:
        return _standing_by.pop()
    except IndexError:
        return None


def _serve() -> None:
    targets.llvm()
    text, target, draft, in_background = marshal.loads(sys.stdin.buffer.read())
    if in_background and sys.platform != "win32":
        os.nice(10)
    sys.stdout.buffer.write(marshal.dumps(tuple(generate(text, Target(*target), draft))))
    sys.stdout.flush()
    os._exit(0)  # Freeing the module would only keep the build waiting.


if __name__ == "__main__":
    _serve()
