"""Saves many values with one build's types and loads them with another's, in two compiles."""

import textwrap
from typing import NamedTuple

from tests.support import compile_functions, module_from, printed
from tidemill.runtime.services.files import DataFolder

IMPORTS = """
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import NamedTuple
from tidemill import Grid2, Grid3, Storage, double, field, float2, int2, int16, uint8
from tidemill.engine.core.primitives.numbers import uint64
"""


class Loaded(NamedTuple):
    shown: str
    losses: list[str]


def carry(folder, old, new, cases):
    """Each case has the lines that set `value` in the old build, the lines that set `default` in
    the new one, and an expression of the loaded `value` to show."""
    saves = [f"{saving}\nStorage.save('{n}', value)" for n, (saving, _, _) in enumerate(cases)]
    loads = [
        f"{default}\nvalue = Storage.load('{n}', default)\n"
        f"print({shown})\nprint(';'.join(Storage.losses('{n}')))"
        for n, (_, default, shown) in enumerate(cases)
    ]
    _run(folder, old, saves)
    lines = _run(folder, new, loads).splitlines()
    pairs = zip(lines[::2], lines[1::2], strict=True)
    return [Loaded(shown, losses.split(";") if losses else []) for shown, losses in pairs]


def _run(folder, declarations, bodies):
    source = IMPORTS + declarations
    for number, body in enumerate(bodies):
        source += f"\ndef case_{number}() -> None:\n{textwrap.indent(body, '    ')}\n"
    source += "\ndef main() -> None:\n" + "".join(f"    case_{n}()\n" for n in range(len(bodies)))
    thread = compile_functions(module_from(source).main, trusted=False)
    DataFolder(str(folder)).attach(thread)
    return printed(lambda: thread.call("main"))
