"""Finding the text of a live function or class."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate
from types import CodeType
from typing import Any

from tidemill.compiler.frontend.python.capture import text_of
from tidemill.compiler.frontend.python.convert import AnyFunction, Converter
from tidemill.compiler.frontend.python.statements import is_for_type_checker
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.limits import DEEPEST, allow_deepest, too_deep
from tidemill.compiler.syntax.source import Source, Span

# These rely on the engine being formatted. Each ends before the next line that is indented no more.
_FUNCTION = re.compile(r"( *)(?:.*\n)*?\1(?:async )?def .*\n(?:(?:\1[ )].*| *#.*|)\n)*")
_PLAIN = re.compile(r"^(?!def |async |class )\w.*\n(?:(?:[ )\]}#].*|el[is].*:|)\n)*", re.MULTILINE)


class File:
    """A Python file, or a notebook's cell, parsed on first use."""

    def __init__(self, path: str, trusted: bool) -> None:
        self.path = path
        self.trusted = trusted
        self.read: set[int] = set()  # The line of each function that was converted, if untrusted.
        self._converted: dict[AnyFunction, tree.Function] = {}

    @cached_property
    def source(self) -> Source:
        return Source(self.path, text_of(self.path), self.trusted)

    @cached_property
    def converter(self) -> Converter:
        return Converter(self.source, self.trusted)

    @cached_property
    def module(self) -> ast.Module:
        return ast.parse(self.source.text, self.path)

    @cached_property
    def _definitions(self) -> dict[str, list[ast.stmt]]:
        found: dict[str, list[ast.stmt]] = {}
        for name, node in definitions_in(self.module.body, ""):
            found.setdefault(name, []).append(node)
        return found

    def defined(self, qualified_name: str) -> Sequence[ast.stmt]:
        """List the functions and classes that have a name."""
        return self._definitions.get(qualified_name, ())

    def statements_with(self, word: str) -> Sequence[ast.stmt]:
        """List at least the top-level statements that have a word and define nothing."""
        return self.module.body

    def around(self, line: int) -> ast.Module:
        """Return at least the top-level statement that has a line."""
        return self.module

    def line(self, number: int) -> Span:
        """Return a span for when only the line is known."""
        return Span(self.source, number, 0, number, 0)

    def function(self, code: CodeType) -> tree.Function | None:
        """Read a function, given its code. All that read a trusted one get the same tree."""
        if (node := self.node_of(code)) is None:
            return None
        if not self.trusted:
            self._check_nesting(node)
            converted = self.converter.function(node)
            self.read.add(converted.span.line)
            return converted
        if node not in self._converted:
            self._converted[node] = self.converter.function(node)
        return self._converted[node]

    def node_of(self, code: CodeType) -> AnyFunction | None:
        """Find a function by its code, whose first line is that of its first decorator."""
        if code.co_name == "<lambda>":
            return self._lambda(code)
        for node in self.defined(code.co_qualname):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                first = node.decorator_list[0] if node.decorator_list else node
                if first.lineno == code.co_firstlineno:
                    return node
        return None

    def _check_nesting(self, function: AnyFunction) -> None:
        """Refuse a function that is too deep for the passes that recurse over it."""
        allow_deepest()
        pending: list[tuple[ast.AST, int]] = [(function, 0)]
        while pending:
            node, depth = pending.pop()
            if depth > DEEPEST and isinstance(node, ast.expr | ast.stmt):
                raise too_deep(self.converter.span(node))
            pending += [(child, depth + 1) for child in ast.iter_child_nodes(node)]

    def _lambda(self, code: CodeType) -> ast.Lambda | None:
        starts = [(line, column) for line, _, column, end in code.co_positions() if end]
        on_line = [
            node
            for node in ast.walk(self.around(code.co_firstlineno))
            if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
        ]
        exact = (n for n in on_line if (n.body.lineno, n.body.col_offset) in starts)
        return next(exact, on_line[0] if on_line else None)

    def class_named(self, qualified_name: str) -> ast.ClassDef | None:
        nodes = reversed(self.defined(qualified_name))
        return next((node for node in nodes if isinstance(node, ast.ClassDef)), None)

    def assignment_of(self, name: str) -> ast.Assign | None:
        """Find the line that gives a module-level name its value."""
        assignments = (node for node in self.statements_with(name) if isinstance(node, ast.Assign))
        return next((each for each in assignments if ast.unparse(each.targets[0]) == name), None)

    def annotation_of(self, name: str) -> ast.expr | None:
        """Find the annotation of a module-level name."""
        for node in self.statements_with(name):
            match node:
                case ast.AnnAssign(target=ast.Name(id=target)) if target == name:
                    return node.annotation
        return None

    def imports_of(self, name: str) -> Iterator[tuple[str, str]]:
        """Give each module that a name may be imported from, and what it is called there."""
        for node in self.statements_with("import"):
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                if isinstance(node, ast.ImportFrom) and (alias.asname or alias.name) in (name, "*"):
                    module = "." * node.level + (node.module or "")
                    yield module, name if alias.name == "*" else alias.name

    def deferred_import(self, name: str) -> ast.stmt | None:
        """Find the import, under `if TYPE_CHECKING`, that would bind a name."""
        for node in self.statements_with(name):
            if isinstance(node, ast.If) and is_for_type_checker(node):
                for inner in node.body:
                    if isinstance(inner, ast.Import | ast.ImportFrom):
                        if any((alias.asname or alias.name) == name for alias in inner.names):
                            return inner
        return None


class EngineFile(File):
    """A file of the engine's. A game reads little of each, so only that much is parsed."""

    def __init__(self, path: str) -> None:
        super().__init__(path, trusted=True)
        self._parsed: dict[int, Sequence[ast.stmt]] = {}

    @cached_property
    def source(self) -> Source:
        with open(self.path, encoding="utf-8") as file:
            return Source(self.path, file.read(), engine=True)

    @cached_property
    def _starts(self) -> list[int]:
        """The offset of each line, counting lines from 1."""
        return [0, *accumulate((len(line) + 1 for line in self.source.lines), initial=0)]

    def _statement_at(self, line: int, pattern: re.Pattern[str]) -> Sequence[ast.stmt]:
        """Parse what a pattern matches from a line on. A match that is cut short raises."""
        if line not in self._parsed:
            found = pattern.match(self.source.text, self._starts[line])
            assert found
            if is_indented := found[0].startswith(" "):
                text = "if 1:" + "\n" * (line - 1) + found[0]
            else:
                text = "\n" * (line - 1) + found[0]
            body: list[Any] = ast.parse(text, self.path).body
            self._parsed[line] = body[0].body if is_indented else body
        return self._parsed[line]

    def node_of(self, code: CodeType) -> AnyFunction | None:
        if "<" not in code.co_qualname:
            with suppress(SyntaxError):
                node = self._statement_at(code.co_firstlineno, _FUNCTION)[0]
                assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
                return node
        return super().node_of(code)

    def statements_with(self, word: str) -> Sequence[ast.stmt]:
        text = self.source.text
        past_docstring = text.find('"""\n') + 1
        plain = (each for each in _PLAIN.finditer(text, past_docstring) if word in each[0])
        lines = [bisect_right(self._starts, each.start()) - 1 for each in plain]
        with suppress(SyntaxError):
            return [node for line in lines for node in self._statement_at(line, _PLAIN)]
        return super().statements_with(word)


@cache
def engine_file(path: str) -> File:
    """The engine does not change while it runs, so its files are read once for all builds."""
    return EngineFile(path)


def definitions_in(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield prefix + node.name, node
            yield from definitions_in(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name, node
            yield from definitions_in(node.body, f"{prefix}{node.name}.<locals>.")
        else:
            for part in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from definitions_in(getattr(node, part, []), prefix)
