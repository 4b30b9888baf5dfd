"""What the statements of a game's top level do with names, parsed only where a name is found."""

import __future__

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.util import resolve_name
from inspect import ismodule
from itertools import dropwhile
from types import ModuleType
from typing import NamedTuple

from tidemill.compiler.incremental.record import CannotRevise, require
from tidemill.compiler.incremental.source.chunks import Chunk
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.compiler.incremental.source.statements import (
    names_declared_global,
    names_in_chunk,
    names_in_targets,
    names_stored,
    run_at_once,
)
from tidemill.compiler.ir.checked import reversed_edges

Binding = tuple[str, str]  # A module's path, and one of its names.


class Uses(NamedTuple):
    """What a statement does with names."""

    stored: set[str]
    variables: set[str]  # Those that its functions may bind later.
    read: set[str]
    attributes: set[str]
    imports: list[ast.ImportFrom]


class TopLevel:
    """The texts after an edit, beside the live `modules` from before it.

    Those are by path, in the order in which they finished running.
    """

    def __init__(self, edit: Edit, modules: Mapping[str, ModuleType]) -> None:
        self.modules, self._edit = modules, edit
        self.uses, self._chunks_by_name = cache(self._find_uses), cache(self._index_chunks)
        self._settled: set[str] = set()  # The names that have passed `require_settled`.

    def statements_with(self, path: str, name: str) -> Iterator[ast.stmt]:
        """Yield at least the statements whose own running may bind or read a name."""
        index = self._chunks_by_name(path)
        chunks = sorted({*index.get(name, ()), *index.get("*", ())})
        return (node for chunk in chunks for node in self._edit.statements_in(chunk, path))

    def imported_by(self, path: str, node: ast.ImportFrom) -> ModuleType | None:
        written = "." * node.level + (node.module or "")
        return sys.modules.get(resolve_name(written, self.modules[path].__package__ or "__main__"))

    def takes(self, path: str, node: ast.ImportFrom, binding: Binding) -> list[ast.alias]:
        """List the ways in which an import takes one name."""
        home, name = binding
        if (source := self.imported_by(path, node)) is not self.modules[home]:
            return []
        if node.names[0].name == "*" and is_exported(source, name):
            return [ast.copy_location(ast.alias(name), node)]
        return [each for each in node.names if each.name == name]

    def require_finished(self, source: object, path: str) -> None:
        """In a circle of imports, a file may see another module when only part of that has run."""
        later = dropwhile(lambda each: each is not self.modules[path], self.modules.values())
        require(all(each is not source for each in later), "some modules import each other")

    def require_settled(self, home: str, name: str) -> None:
        """Nothing may assign a value by way of its module, or assign a part of it."""
        values = vars(self.modules[home])
        is_value = name in values and not (callable(values[name]) or ismodule(values[name]))
        if not is_value or name in self._settled:
            return
        self._settled.add(name)
        in_target = re.compile(rf"\.{name}\b|\b{name}[.\[]")
        for path in (each for each in self.modules if in_target.search(self._edit.texts[each])):
            for chunk in (c for c in self._edit.chunks_now(path) if in_target.search(c.text)):
                targets = map(names_in_targets, self._edit.statements_in(chunk, path))
                require(all(name not in each for each in targets), f"`{name}` may change")

    def _index_chunks(self, path: str) -> dict[str, list[Chunk]]:
        try:
            chunks = self._edit.chunks_now(path)
            return reversed_edges({each: names_in_chunk(each.text) for each in chunks})
        except SyntaxError:
            raise CannotRevise("a statement has lines in the margin") from None

    def _find_uses(self, path: str, node: ast.AST) -> Uses:
        nodes = run_at_once(node, not defers_annotations(self.modules[path]))
        return Uses(
            set(names_stored(node)),
            set(names_declared_global(node) if "global" in self._edit.texts[path] else ()),
            {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)},
            {each.attr for each in nodes if isinstance(each, ast.Attribute)},
            [each for each in nodes if isinstance(each, ast.ImportFrom)],
        )


def defers_annotations(module: ModuleType) -> bool:
    return vars(module).get("annotations") is __future__.annotations


def path_of(module: ModuleType | None) -> str:
    return vars(module).get("__file__", "") if module else ""


def is_exported(module: ModuleType, name: str) -> bool:
    return name in module.__all__ if "__all__" in vars(module) else not name.startswith("_")
