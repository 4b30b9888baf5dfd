"""Python's top-level statements, found without parsing the rest of a file."""

import ast
import re
from collections.abc import Collection, Iterator

from tidemill.compiler.frontend.python.statements import MARGIN, is_for_type_checker
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.compiler.incremental.source.chunks import EVERYTHING, Chunk, Definition
from tidemill.compiler.incremental.source.statements import Function, names_declared_global

_PROSE = re.compile(r"""[^"'(]*\w\s+\w""")  # Two words in a row, outside any literal or call.


def parse(chunk: Chunk, path: str) -> ast.Module:
    return ast.parse("\n" * (chunk.line - 1) + chunk.text, path)


def chunks_of(text: str, false_starts: Collection[int] = ()) -> list[Chunk]:
    """Cut a file at each line that starts in the margin, unless a decorator leads up to it."""
    chunks: list[Chunk] = []
    line, follows_decorator = 1, False
    for piece in MARGIN.split(text):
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


def false_starts_in(text: str, path: str) -> list[int]:
    return false_starts_of(text, _compiled(Chunk(1, text), path))


def _compiled(chunk: Chunk, path: str) -> ast.Module:
    try:
        module = parse(chunk, path)
        compile(module, path, "exec", dont_inherit=True)  # Some mistakes get past the parser.
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise CannotRevise(f"a statement does not parse: {error}") from None
    return module


def definition_in(chunk: Chunk, path: str) -> Definition:
    module = _compiled(chunk, path)
    functions = list(_functions(module.body))
    declared = [_declares(each) for each in functions]
    names = {name for each in functions for name in names_declared_global(each)}
    for function in functions:
        function.body = []
    nodes = (each for each in ast.walk(module) if isinstance(each, ast.expr | ast.stmt))
    return Definition(
        frozenset(names.union(*map(_names_bound_by, module.body))),
        frozenset(_mentions(module)),
        (ast.dump(module), declared),
        [(each.lineno, each.col_offset) for each in nodes],
        [*map(_lines_of, functions)],
    )


def _lines_of(statement: ast.stmt) -> range:
    top = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    return range(top, (statement.end_lineno or 0) + 1)


def _functions(body: list[ast.stmt]) -> Iterator[Function]:
    """Yield the functions and the methods that some statements define."""
    for node in body:
        if isinstance(node, Function):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body)


def _names_bound_by(node: ast.AST) -> Iterator[str]:
    """Leave out loops' variables and plain imports, whose values say all that there is to know."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case ast.alias(asname=str(name)):
            yield name
        case ast.If() if is_for_type_checker(node):
            imports = (each for each in ast.walk(node) if isinstance(each, ast.alias))
            yield from (each.asname or each.name.partition(".")[0] for each in imports)
        case ast.ImportFrom(module="__future__"):
            yield EVERYTHING
        case ast.For():
            yield from (name for each in node.body for name in _names_bound_by(each))
        case _ if not isinstance(node, ast.comprehension):
            for child in ast.iter_child_nodes(node):
                yield from _names_bound_by(child)


def _mentions(node: ast.AST) -> Iterator[str]:
    """Find the names that a statement reads. A function without a body is skipped.

    Text may be an annotation, unless it is a docstring, prose or a dict's key.
    """
    match node:
        case ast.Expr(value=ast.Constant()):
            return
        case ast.AnnAssign(target=ast.Name()) if node.col_offset:  # A field's name is its own.
            parts = filter(None, (node.annotation, node.value))
            yield from (name for each in parts for name in _mentions(each))
            return
        case ast.Dict():
            keys = (each for each in node.keys if each and not isinstance(each, ast.Constant))
            yield from (name for each in (*keys, *node.values) for name in _mentions(each))
            return
        case ast.FunctionDef(body=[]) | ast.AsyncFunctionDef(body=[]):
            return
        case ast.Name(id=text) | ast.Attribute(attr=text) | ast.alias(name=text):
            yield text
        case ast.Constant(value=str(text)) if not _PROSE.match(text):
            yield from re.findall(r"\w+", text)
    for child in ast.iter_child_nodes(node):
        yield from _mentions(child)


def _declares(function: Function) -> set[str]:
    """Return what a body says about the game, even if nothing calls the function."""
    found = {f"global {name}" for name in names_declared_global(function)}
    if any(ast.unparse(each).endswith("overload") for each in function.decorator_list):
        found.add(ast.dump(function))  # A body of `...` changes what the others mean.
    receiver = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][:1]
    for node in ast.walk(function) if function.col_offset else ():
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            is_stored = isinstance(node.ctx, ast.Store) or function.name == "__init__"
            found.update([node.attr] if is_stored and node.value.id in receiver else [])
    return found
