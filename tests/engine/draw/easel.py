"""Running a function of numbers that draws, with no world, and getting its frame."""

from collections import defaultdict
from functools import cache

from tests.support import compile_functions
from tidemill.engine.core import workers
from tidemill.runtime.native.workers import Workers
from tidemill.runtime.services.canvas import MODULES, Canvas

_FUNCTIONS = defaultdict(list)


@cache
def _easel(module):
    """Compile all of a module's pictures at once."""
    thread = compile_functions(*_FUNCTIONS[module], trusted=False, modules=(*MODULES, workers))
    return thread, Canvas(thread)


class picture:
    """A function that draws. Calling it gives the frame, as an array of rows of RGBA."""

    def __init__(self, function):
        self._function = function
        _FUNCTIONS[function.__module__].append(function)

    @property
    def canvas(self):
        return _easel(self._function.__module__)[1]

    def __call__(self, *arguments, size=(64, 64), threads=1, **frame):
        thread, canvas = _easel(self._function.__module__)
        canvas.begin(*size, **frame)
        thread.call(self._function.__name__, *arguments)
        if threads == 1:
            return canvas.to_array()
        pool = Workers(thread.library, thread, threads)
        try:
            return canvas.to_array()
        finally:
            pool.close()
