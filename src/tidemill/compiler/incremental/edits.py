"""Finding the functions whose bodies were edited, without parsing the rest of a file."""

import ast
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from tidemill.compiler.backend.objects import Line
from tidemill.compiler.incremental.record import CannotRevise, Record

_MARGIN = re.compile(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Chunk(NamedTuple):
    """A top-level statement, with the comments that follow it."""

    line: int
    text: str

    def parse(self, path: str) -> ast.Module:
        return ast.parse("\n" * (self.line - 1) + self.text, path)


def chunks_of(text: str, false_starts: Collection[int] = ()) -> list[Chunk]:
    """Cut a file at each line that starts in the margin, unless a decorator leads up to it."""
    chunks: list[Chunk] = []
    line, follows_decorator = 1, False
    for piece in _MARGIN.split(text):
        if follows_decorator or line in false_starts:
            chunks[-1] = Chunk(chunks[-1].line, f"{chunks[-1].text}\n{piece}")
        else:
            chunks.append(Chunk(line, piece))
        follows_decorator = piece.startswith("@") and line not in false_starts
        line += piece.count("\n") + 1
    is_blank = all(each.lstrip()[:1] in ("", "#") for each in chunks[0].text.split("\n"))
    return chunks[is_blank:]


def false_starts_of(text: str, module: ast.Module) -> list[int]:
    """List the lines that `chunks_of` must be told start no statement, as in a long string."""
    inner = {n for each in module.body for n in _lines_of(each)[1:]}
    found: list[int] = []
    while more := [each.line for each in chunks_of(text, set(found)) if each.line in inner]:
        found += more
    return found


def _top(statement: ast.stmt) -> int:
    return min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))


def _lines_of(statement: ast.stmt) -> range:
    return range(_top(statement), (statement.end_lineno or 0) + 1)


class Edit:
    """A change of some files that leaves all but functions' bodies as they were.

    Any other raises `CannotRevise`. Lines are given as they were before it.
    """

    def __init__(self, record: Record, texts: Mapping[str, str]) -> None:
        if texts.keys() != record.texts.keys():
            raise CannotRevise("the game has other files")
        self.texts = dict(texts)
        self._edited: dict[str, list[range]] = {}
        self._written: list[tuple[str, range]] = []  # The same functions, as they are now.
        self._shifts: dict[str, dict[int, int]] = {}  # How far the lines from each one on moved.
        for path, text in texts.items():
            if text != record.texts[path]:
                self._edited[path], self._shifts[path] = [], {0: 0}
                try:
                    inner = {line for at, line in record.false_starts if at == path}
                    self._compare_files(path, record.texts[path], text, inner)
                except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                    raise CannotRevise(f"a statement does not parse: {error}") from None
        self._anchors = {path: sorted(shifts) for path, shifts in self._shifts.items()}

    def touches(self, lines: Iterable[Line]) -> bool:
        """Say whether any of some lines was in a function that has been edited."""
        edited = self._edited
        return any(line in each for path, line in lines for each in edited.get(path, ()))

    def wrote(self, place: Line) -> bool:
        """Say whether a line of the new text is in a function that has been edited."""
        return any(path == place[0] and place[1] in lines for path, lines in self._written)

    def moved(self, place: Line) -> Line:
        path, line = place
        if (anchors := self._anchors.get(path)) is None:
            return place
        return path, line + self._shifts[path][anchors[bisect_right(anchors, line) - 1]]

    def follow(self, record: Record) -> Record:
        """Return a record with the new texts, and with its lines where they now are."""
        moved = self.moved
        return replace(
            record,
            texts=self.texts,
            false_starts=[*map(moved, record.false_starts)],
            captured=[*map(moved, record.captured)],
            fixed=[*map(moved, record.fixed)],
            routines={
                index: each._replace(functions=[*map(moved, each.functions)])
                for index, each in record.routines.items()
            },
            warnings=[each._replace(line=moved(each.line)) for each in record.warnings],
        )

    def _compare_files(self, path: str, before: str, after: str, false_starts: set[int]) -> None:
        olds, news = chunks_of(before), chunks_of(after)
        if len(olds) != len(news):
            raise CannotRevise("a top-level statement was added or removed")
        ends = [*(each.line for each in olds[1:]), 0]
        for old, new, end in zip(olds, news, ends):
            self._shifts[path][old.line] = new.line - old.line
            if old.line in false_starts or end in false_starts:
                is_last = end not in false_starts  # Blank lines after it are in no string.
                if old.text != new.text and not (is_last and _is_same(old, new)):
                    raise CannotRevise("a statement with lines in the margin was edited")
            elif not _is_same(old, new):
                self._compare_chunks(path, old, new)

    def _compare_chunks(self, path: str, old: Chunk, new: Chunk) -> None:
        before, after = old.parse(path), new.parse(path)
        compile(after, path, "exec", dont_inherit=True)  # Some mistakes get past the parser.
        for was, now in zip(_functions(before.body), _functions(after.body)):
            if _text_of(was, old) != _text_of(now, new):
                if _declares(was) != _declares(now):
                    raise CannotRevise(f"`{now.name}` declares other attributes or variables")
                self._edited[path].append(_lines_of(was))
                self._written.append((path, _lines_of(now)))
            was.body, now.body = [], []
        if ast.dump(before) != ast.dump(after):
            raise CannotRevise("more than a function's body was edited")
        for first, second in zip(ast.walk(before), ast.walk(after)):
            if isinstance(first, ast.expr | ast.stmt) and isinstance(second, ast.expr | ast.stmt):
                shift = second.lineno - first.lineno
                is_in_step = self._shifts[path].setdefault(first.lineno, shift) == shift
                if not is_in_step or first.col_offset != second.col_offset:
                    raise CannotRevise("a statement was laid out anew")


def _is_same(old: Chunk, new: Chunk) -> bool:
    return old.text.rstrip() == new.text.rstrip()


def _functions(body: list[ast.stmt]) -> Iterator[_Function]:
    """Yield the functions and the methods that some statements define."""
    for node in body:
        if isinstance(node, _Function):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body)


def _text_of(function: _Function, chunk: Chunk) -> list[str]:
    lines = chunk.text.split("\n")
    return [lines[number - chunk.line] for number in _lines_of(function)]


def _declares(function: _Function) -> set[object]:
    """Return what a body says about the game, even if nothing calls the function."""
    found: set[object] = set()
    if any(ast.unparse(each).endswith("overload") for each in function.decorator_list):
        found.add(function)  # A body of `...` changes what the others mean.
    for node in ast.walk(function):
        if isinstance(node, ast.Global):
            found.update(("global", name) for name in node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            is_own = function.col_offset and node.value.id in _receiver(function)
            if is_own and (isinstance(node.ctx, ast.Store) or function.name == "__init__"):
                found.add(node.attr)
    return found


def _receiver(method: _Function) -> list[str]:
    return [each.arg for each in (*method.args.posonlyargs, *method.args.args)][:1]
