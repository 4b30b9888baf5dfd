"""The edits that a benchmark makes to a game, in either language."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

Change = Callable[[str], str]


class Edits(NamedTuple):
    marker: str  # A view that prints "edit 0".
    system: str
    constant: re.Pattern[str]  # Up to the end of its number.
    component: re.Pattern[str]  # Up to the end of its fields.
    field: str
    bodies: Callable[[str], Iterator[Change]]  # Each changes a float, and moves every line down.

    def with_field(self, source: str) -> str:
        return self.component.sub(lambda found: found[0] + self.field, source, count=1)

    def with_constant(self, source: str) -> str:
        return self.constant.sub(r"\g<0>1", source, count=1)


def _python_bodies(source: str) -> Iterator[Change]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef) and _float_in(node):
            yield partial(_with_other_number, node.name)


def _float_in(function: ast.FunctionDef) -> ast.Constant | None:
    nodes = (node for statement in function.body for node in ast.walk(statement))
    return next((n for n in nodes if isinstance(n, ast.Constant) and type(n.value) is float), None)


def _with_other_number(name: str, source: str) -> str:
    functions = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))
    number = next(filter(None, (_float_in(each) for each in functions if each.name == name)))
    lines = source.splitlines(keepends=True)
    line, end = lines[number.lineno - 1], number.end_col_offset
    lines[number.lineno - 1] = f"{line[:end]}1{line[end:]}"
    return "\n" + "".join(lines)


_TIDE_FLOAT = re.compile(r"^ +.*\(.*\b\d+\.\d+", re.MULTILINE)  # In a statement with a call.


def _tide_bodies(source: str) -> Iterator[Change]:
    def change(index: int, text: str) -> str:
        end = [*_TIDE_FLOAT.finditer(text)][index].end()
        return f"\n{text[:end]}1{text[end:]}"

    return (partial(change, index) for index in range(len(_TIDE_FLOAT.findall(source))))


PYTHON = Edits(
    '\n\nimport tidemill as _t\n\n@_t.view\ndef _edited() -> None:\n    print("edit 0")\n',
    "\n@_t.system\ndef _added(time: _t.Time) -> None:\n    assert time.dt > 0\n",
    re.compile(r"^[A-Z_]+ = \d+\.\d+", re.MULTILINE),
    re.compile(r"@component\nclass \w+:\n(?:    .*\n|\n(?=    \w+:))+"),
    "    added: int = 0\n",
    _python_bodies,
)
TIDE = Edits(
    '\nview Edited()\n{\n    Debug.Log("edit 0");\n}\n',
    '\nsystem Added(Time time)\n{\n    Debug.Assert(time.dt > 0, "time stands still");\n}\n',
    re.compile(r"^const float \w+ = \d+\.\d+", re.MULTILINE),
    re.compile(r"^component \w+\s*\{[^}]*", re.MULTILINE),
    "    int added;\n",
    _tide_bodies,
)
