"""`breakpoint()` in compiled code, which opens pdb on copies of the function's locals."""

import ast
import bdb
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tidemill.engine.debug import breakpoints
from tidemill.runtime.native import interrupts
from tidemill.runtime.native.host_functions import provide
from tidemill.runtime.native.reading import Classes, Reader
from tidemill.runtime.native.type_info import RuntimeType


class Debugger:
    """Gathers what each thread shows, and lets one thread at a time stop."""

    def __init__(self) -> None:
        # Lends the terminal to pdb, if a game's picture has it.
        self.lending: Callable[[], AbstractContextManager[object]] = nullcontext
        self._games: dict[str, Sequence[ModuleType]] = {}  # The newest that has each file.
        self._shown: dict[int, tuple[Reader, list[Any]]] = {}  # By thread.
        self._turn = threading.Lock()

    def add_game(self, modules: Sequence[ModuleType]) -> None:
        """Note the modules whose classes and values a stop in one of them will see."""
        self._games |= {vars(module).get("__file__") or "": modules for module in modules}

    def _modules(self, path: str) -> Sequence[ModuleType]:
        return self._games.get(path) or self._games.get("", ())

    def show(self, info: int, value: int) -> None:
        if (thread := threading.get_ident()) in self._shown:
            reader, values = self._shown[thread]
            values.append(reader.read(RuntimeType(info), value))
        else:
            path = Reader(Classes(())).read(RuntimeType(info), value)
            self._shown[thread] = Reader(Classes(self._modules(path))), [path]

    def stop(self) -> None:
        _, (path, line, name, *rest) = self._shown.pop(threading.get_ident())
        values = dict(zip(rest[::2], rest[1::2]))
        homes = (vars(each) for each in self._modules(path))
        home = next((each for each in homes if each.get("__file__", path) == path), {})
        stand_in = FunctionType(_stand_in(path, line, name, list(values)), dict(home))
        tracer = sys.gettrace()
        with self._turn, self.lending():
            try:
                stand_in(**values)
            except bdb.BdbQuit:
                interrupts.set_flags(True)
                raise KeyboardInterrupt from None
            finally:
                sys.settrace(tracer)


def _stand_in(path: str, line: int, name: str, parameters: list[str]) -> CodeType:
    """Make the code of a function that only calls `breakpoint()`, at a line of the game."""
    source = ast.parse(f"def stand_in({', '.join(parameters)}): breakpoint()")
    for node in ast.walk(source):
        if isinstance(node, ast.stmt | ast.expr | ast.arg):
            node.lineno, node.end_lineno, node.col_offset, node.end_col_offset = line, line, 0, 0
    code = next(c for c in compile(source, path, "exec").co_consts if isinstance(c, CodeType))
    return code.replace(co_name=name, co_qualname=name)


DEBUGGER = Debugger()
provide(breakpoints.host_show, DEBUGGER.show)
provide(breakpoints.host_stop, DEBUGGER.stop)
