"""What running one of Python's top-level statements reads and binds."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from tidemill.compiler.incremental.source.chunks import MOST_REMEMBERED

Function = ast.FunctionDef | ast.AsyncFunctionDef
FunctionOrClass = Function | ast.ClassDef


def run_at_once(node: ast.AST, with_annotations: bool = True) -> list[ast.AST]:
    """List the nodes of a statement, but for the bodies of its functions. Parents come first."""
    found = [node]
    for each in found:
        skipped = ["body"] * isinstance(each, Function)
        skipped += () if with_annotations else ("annotation", "returns")
        for name, value in ast.iter_fields(each):
            children = () if name in skipped else value if isinstance(value, list) else [value]
            found += (child for child in children if isinstance(child, ast.AST))
    return found


def head_of(statement: ast.stmt) -> list[object]:
    """Spell all of a statement that the top level runs."""

    def spelt(value: object) -> object:
        if isinstance(value, list):
            return [*map(spelt, value)]
        return type(value) if isinstance(value, ast.AST) else repr(value)

    return [
        (type(node), name, spelt(value))
        for node in run_at_once(statement)
        for name, value in ast.iter_fields(node)
        if not (name == "body" and isinstance(node, Function))
    ]


def names_stored(statement: ast.AST) -> Iterator[str]:
    """Yield each name of the module that a statement binds, but for those of `import *`."""
    for node in [statement] if isinstance(statement, FunctionOrClass) else run_at_once(statement):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.Name(ctx=ast.Store() | ast.Del()):
                yield node.id
            case ast.alias() if node.name != "*":
                yield node.asname or node.name.partition(".")[0]


def names_declared_global(statement: ast.AST) -> list[str]:
    return [name for each in ast.walk(statement) if type(each) is ast.Global for name in each.names]


def names_in_targets(statement: ast.AST) -> set[str]:
    """Find the names in such as `a.b.c = 1` and `del a.b[0]`, in a statement's functions too."""
    parts = (
        each for each in ast.walk(statement) if isinstance(each, ast.Attribute | ast.Subscript)
    )
    targets = (each for each in parts if not isinstance(each.ctx, ast.Load))
    owners = (each.value if isinstance(each, ast.Subscript) else each for each in targets)
    return {name for each in owners for name in dotted_name(each)}


@lru_cache(MOST_REMEMBERED)
def names_in_chunk(text: str) -> frozenset[str]:
    """Find each name that running a chunk may read or bind, in any module. `*` is one too."""
    found: set[str] = set()
    for statement in ast.parse(text).body:
        found.update(names_stored(statement))
        found.update(names_declared_global(statement) if "global" in text else ())
        for node in run_at_once(statement):
            match node:
                case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
                    found.add(name)
    return frozenset(found)


def dotted_name(node: ast.AST) -> list[str]:
    """Return the names in `a.b.c`, or in a call of it. Anything else has none."""
    match node:
        case ast.Name():
            return [node.id]
        case ast.Attribute(value=ast.Name() | ast.Attribute()):
            owner = dotted_name(node.value)
            return owner and [*owner, node.attr]
        case ast.Call():
            return dotted_name(node.func)
    return []
