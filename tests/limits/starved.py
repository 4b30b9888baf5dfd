"""Plays a game again and again, and each time the system refuses a later one of its allocations.

It is a program of its own, since it replaces `calloc` before anything is linked.
"""

import ctypes
import faulthandler
import itertools
import sys

import tidemill
from tidemill.engine.core.primitives.raw import host_calloc
from tidemill.runtime.native import host_functions

calloc = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)(
    host_functions.c_address("calloc")
)
granted = itertools.repeat(True)


def outcome(match):
    return match.hash(), match.singleton("Hoard"), match.count("Crate")


def main(path):
    global granted
    faulthandler.enable()
    host_functions.provide(host_calloc, lambda count, size: next(granted) and calloc(count, size))
    game = tidemill.load(path)
    expected = None
    for allowed in itertools.chain([sys.maxsize], itertools.count()):
        match = game.match(threads=1)
        match.step()
        match.render(8, 8)
        match.hash()
        saved, failure = match.snapshot(), None
        granted = itertools.chain(itertools.repeat(True, allowed), itertools.repeat(False))
        try:
            match.step(8)
        except tidemill.Failure as caught:
            failure = caught
        granted = itertools.repeat(True)
        if failure:
            assert failure.kind == "MemoryError", failure
            outcome(match)
            match.render(8, 8)
            match.restore(saved)
            match.step(8)
        elif expected:
            print(f"survived {allowed} refusals")
            return
        expected = expected or outcome(match)
        assert outcome(match) == expected


if __name__ == "__main__":
    main(sys.argv[1])
