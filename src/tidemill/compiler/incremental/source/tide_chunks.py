"""Tide's top-level declarations, found by matching brackets. A prefab's file is one function."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.lexer import Token, tokenize
from tidemill.compiler.frontend.tide.parser import parse
from tidemill.compiler.incremental.source.chunks import EVERYTHING, Chunk, Definition
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import Source

_STRUCTURE = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|\#.*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'
    | (?P<namespace>\bnamespace\s+[\w.]+\s*\{)
    | (?P<opens>[(\[{]) | (?P<closes>[)\]}]) | (?P<assigns>=) | (?P<ends>;)""",
    re.VERBOSE,
)
_END_OF_LINE = re.compile(r"[^\S\n]*(?://.*)?\n")
_DIRECTIVE = re.compile(r"^[^\S\n]*#.*", re.MULTILINE)


def chunks_of(text: str, false_starts: Collection[int] = ()) -> list[Chunk]:
    """Cut a file after each line that ends a declaration, or opens or closes a namespace."""
    return [*_cut(text)]


@lru_cache(4)  # An edit's new text is the next one's old.
def _cut(text: str) -> tuple[Chunk, ...]:
    chunks, start, line, depth, is_value = [], 0, 1, 0, False
    for found in _STRUCTURE.finditer(text):
        kind = found.lastgroup
        depth = max(depth + (kind == "opens") - (kind == "closes"), 0)
        if depth or kind is None:
            continue
        is_value = kind == "assigns" or (is_value and kind != "ends")
        is_end = not is_value and found[0][-1] in "{};"
        if is_end and (rest := _END_OF_LINE.match(text, found.end())):
            chunks.append(Chunk(line, text[start : rest.end() - 1]))
            start, line = rest.end(), chunks[-1].lines.stop
    return *chunks, Chunk(line, text[start:])


def with_only(text: str, chunks: Iterable[Chunk]) -> str:
    """Blank all the lines of a file but its directives, and those of some chunks."""
    kept = {line for each in chunks for line in each.lines}
    lines = enumerate(text.split("\n"), 1)
    return "\n".join(each * bool(n in kept or _DIRECTIVE.match(each)) for n, each in lines)


def false_starts_in(text: str, path: str) -> list[int]:
    return []


def definition_in(chunk: Chunk, path: str) -> Definition:
    """Both sides of an `#if` are read. A mistake in a body is left for the checker to find."""
    source = Source(path, _DIRECTIVE.sub("", chunk.text))
    problems: list[Diagnostic] = []
    file = parse(source, (), problems)
    tokens = [each._replace(line=each.line + chunk.line - 1) for each in tokenize(source, (), [])]
    head, signatures, functions = _without_bodies(tokens[:-1])
    directives = [
        text
        for line, text in zip(chunk.lines, chunk.text.split("\n"))
        if _DIRECTIVE.match(text) and not any(line in each for each in functions)
    ]
    names = {name for each in file.region.items for name in _names_of(each)}
    if directives or file.usings or file.region.path or not file.complete or (head and not names):
        names.add(EVERYTHING)
    return Definition(
        frozenset(names),
        frozenset(each.text for each in {*head} - signatures if each.kind == "name"),
        ([each.text for each in head], directives),
        [(each.line, each.column) for each in head],
        functions,
    )


def _names_of(item: items.Item | items.Region) -> Iterator[str]:
    if isinstance(item, items.Region) or item.keyword == "setting":
        yield EVERYTHING
    else:
        yield item.name.text.rpartition(".")[2]


def _without_bodies(tokens: Sequence[Token]) -> tuple[list[Token], set[Token], list[range]]:
    """Return the tokens outside all bodies, those of signatures, and each function's lines."""
    signatures: set[Token] = set()
    head: list[Token] = []
    member: list[Token] = []  # What has been read of the current one, outside its brackets.
    functions, brackets, braces = [], 0, 0
    for token in tokens:
        word = token.text if token.kind == "symbol" else ""
        if braces:
            braces += (word == "{") - (word == "}")
            if not braces:
                functions.append(range(member[0].line, token.line + 1))
                member = []
        elif word == "{" and not brackets and _has_body(member):
            signatures.update(head[head.index(member[0]) :])
            braces = 1
        else:
            head.append(token)
            member += [] if brackets else [token]
            brackets += (word in ("(", "[")) - (word in (")", "]"))
            is_value = any(each.text == "=" for each in member)
            if not brackets and (word == ";" or (word in ("{", "}") and not is_value)):
                member = []
    if braces:
        head.append(tokens[-1])  # An unclosed body is like no other.
    return head, signatures, functions


def _has_body(member: Sequence[Token]) -> bool:
    words = [each.text for each in member]
    return "=" not in words and ("(" in words or words[-1:] in (["get"], ["set"]))


class PrefabFiles:
    """Any edit of one may change every prefab, and changes no declaration."""

    def false_starts_in(self, text: str, path: str) -> list[int]:
        return []

    def chunks_of(self, text: str, false_starts: Collection[int] = ()) -> list[Chunk]:
        return [Chunk(1, text)]

    def definition_in(self, chunk: Chunk, path: str) -> Definition:
        return Definition(frozenset(), frozenset(), None, [], [chunk.lines])
