"""Choosing some statements of a top level that, run again, give what running it all would.

They are the edited ones, and all that use what those bind. Each must be an import from a module
that is already loaded, or else `repeatable`, and what it reads must not have changed since.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from types import ModuleType
from typing import NamedTuple

from tidemill.compiler.frontend.python.statements import is_for_type_checker
from tidemill.compiler.incremental.record import CannotRevise, require
from tidemill.compiler.incremental.source.edits import Edit, Run
from tidemill.compiler.incremental.source.repeatable import is_written_out, require_repeatable
from tidemill.compiler.incremental.source.statements import (
    Function,
    FunctionOrClass,
    dotted_name,
    head_of,
    names_stored,
    run_at_once,
)
from tidemill.compiler.incremental.source.top_level import Binding, TopLevel, is_exported, path_of

_REFLECTS = re.compile(r"\b(?:globals|vars|dir|[gs]etattr|eval|exec|getmembers)\(|__dict__")

_Import = tuple[str | None, str, str | None]  # A module, a name in it, and any alias.


class Statement(NamedTuple):
    path: str
    node: ast.stmt


class Redefinitions:
    """What to do to a game's live modules to follow an edit.

    `modules` has them by path, in the order in which they finished running. It raises
    `CannotRevise` unless the rest of the top level can be left as it ran. Each of its `statements`
    must still be found `repeatable`, once those before it have run.
    """

    def __init__(self, edit: Edit, modules: Mapping[str, ModuleType]) -> None:
        require(not any(map(_REFLECTS.search, edit.texts.values())), "it may list its names")
        self.modules, self._edit, self._top = modules, edit, TopLevel(edit, modules)
        # Each new routine, in the order of its file, with the name that is declared just before it.
        self.followers: dict[Binding, str] = {}
        self._binders: dict[Binding, Statement | None] = {}  # Of each that changes or goes.
        self._routines: dict[Binding, Statement] = {}  # Those whose decorators use a name.
        self._unchanged: set[Binding] = set()  # What edited imports bind as they did before.
        for run in edit.runs:
            self._take(run)
        known = {*self._binders, *self._unchanged}
        require(edit.redefined <= known, "a definition says more than its head")
        pending = list(self._binders)
        for binding in pending:
            count = len(self._binders)
            self._follow(binding)
            pending += list(self._binders)[count:]
        for binding in pending:
            self._require_last_binder(binding)
        self.statements = self._in_order()
        # These keep their functions, which then need only be decorated again.
        self.redeclared = [s for key, s in self._routines.items() if key not in self._binders]
        for statement in (*self.statements, *self.redeclared):
            self._require_same_inputs(statement)

    @property
    def bindings(self) -> list[Binding]:
        return list(self._binders)

    @property
    def names(self) -> set[str]:
        return {name for _, name in self._binders}

    def _take(self, run: Run) -> None:
        """Statements that must keep their places have to be the same ones, in the same order."""
        path, parse = run.path, self._edit.statements_in
        require(path in self.modules, f"{path} is not one of the game's modules")
        olds, news = ([node for each in side for node in parse(each, path)] for side in run[1:])
        known = {name for each in olds for name in names_stored(each)}
        functions = (each for each in news if isinstance(each, Function))
        routines = [each for each in functions if each.name not in known and each.decorator_list]
        self.followers |= {
            (path, each.name): self._declared_before(path, each) for each in routines
        }
        others = [each for each in news if each not in routines]
        old_places, new_places = ([*filter(None, map(_place, side))] for side in (olds, others))
        require(old_places == new_places, "a statement with a place has come, gone or moved")
        old_heads, new_heads = ({str(head_of(n)): n for n in side} for side in (olds, news))
        kept = [head for head in old_heads if head in new_heads]
        require(kept == [head for head in new_heads if head in old_heads], "statements have moved")
        removed = [node for head, node in old_heads.items() if head not in new_heads]
        added = [node for head, node in new_heads.items() if head not in old_heads]
        same = set(_imports(removed)).intersection(_imports(added))
        self._unchanged.update((path, alias or name) for _, name, alias in same)
        for node in removed:
            self._require_undoable(path, node)
            for name in names_stored(_without(node, same)):
                self._binders.setdefault((path, name), None)
        for node in added:
            self._add(path, _without(node, same))

    def _declared_before(self, path: str, routine: ast.stmt) -> str:
        """Nothing between the two may import a module or declare more."""
        chunks = (
            each for each in reversed(self._edit.chunks_now(path)) if each.line < routine.lineno
        )
        for chunk in chunks:
            for node in reversed(self._edit.statements_in(chunk, path)):
                if node.lineno >= routine.lineno:
                    continue
                if isinstance(node, FunctionOrClass) and _place(node):
                    return node.name
                may_declare = any(isinstance(each, ast.Call) for each in run_at_once(node))
                require(not (may_declare or _place(node)), "a new routine has no known place")
        raise CannotRevise("a new routine has no known place")

    def _require_undoable(self, path: str, node: ast.stmt) -> None:
        if isinstance(node, ast.ImportFrom):
            require(node.names[0].name != "*", "it may have hidden any name")
        else:
            require_repeatable(node, vars(self.modules[path]))

    def _add(self, path: str, node: ast.stmt) -> None:
        if isinstance(node, ast.ImportFrom):
            module = self._top.imported_by(path, node)
            is_package = hasattr(module, "__path__") and node.module != "tidemill"
            require(module is not None and not is_package, "it may import another module")
            require(all(each.name != "*" for each in node.names), "it may hide any name")
        elif not isinstance(node, FunctionOrClass | ast.Assign | ast.AnnAssign):
            require_repeatable(node, {})
        for name in names_stored(node):
            other = self._binders.get((path, name))  # As through a second `import *`.
            if not (other and other.node.lineno > node.lineno):
                self._binders[path, name] = Statement(path, node)

    def _follow(self, binding: Binding) -> None:
        """Add the statements that use a name, in any module."""
        home, name = binding
        for path in self.modules:
            for node in self._top.statements_with(path, name):
                uses = self._top.uses(path, node)
                if isinstance(node, ast.ImportFrom):
                    for alias in self._top.takes(path, node, binding):
                        only = ast.ImportFrom(node.module, [alias], node.level)
                        self._add(path, ast.copy_location(only, node))
                elif name in uses.attributes or (path == home and name in uses.read):
                    self._repeat(path, node, name)
                elif not is_for_type_checker(node) and any(
                    self._top.takes(path, each, binding) for each in uses.imports
                ):
                    raise CannotRevise(f"`{name}` may be imported in another way")

    def _repeat(self, path: str, node: ast.stmt, name: str) -> None:
        binders = (self._binders.get((path, each)) for each in self._top.uses(path, node).stored)
        if any(each and each.node is node for each in binders):
            return
        try:
            require_repeatable(node, vars(self.modules[path]))
        except CannotRevise as reason:
            raise CannotRevise(f"the top level uses `{name}`, and {reason}") from None
        if isinstance(node, Function) and len(node.decorator_list) == 1:
            signature = (
                self._top.uses(path, each) for each in filter(None, (node.args, node.returns))
            )
            if not any(name in each.read or name in each.attributes for each in signature):
                self._routines[path, node.name] = Statement(path, node)
                return
        self._add(path, node)

    def _binders_of(self, path: str, name: str) -> list[ast.stmt]:
        """List the statements that may bind a name, in order."""

        def binds(node: ast.stmt) -> bool:
            uses = self._top.uses(path, node)
            require(name not in uses.variables, f"`{name}` is a variable")
            stars = (each for each in uses.imports if each.names[0].name == "*")
            sources = (self._top.imported_by(path, each) for each in stars)
            return name in uses.stored or any(self._offers(each, name) for each in sources)

        return [*filter(binds, self._top.statements_with(path, name))]

    def _offers(self, module: ModuleType | None, name: str) -> bool:
        """Say whether `import *` takes a name from a module, as that will be."""
        binding = path_of(module), name
        has_it = bool(self._binders[binding]) if binding in self._binders else hasattr(module, name)
        return module is None or (has_it and is_exported(module, name))

    def _require_last_binder(self, binding: Binding) -> None:
        """Nothing else may give a value to a name that changes, but for an earlier import."""
        binder, found = self._binders[binding], self._binders_of(*binding)
        lines = [binder.node.lineno] if binder else []
        is_last = [each.lineno for each in found[-1:]] == lines
        are_imports = all(isinstance(each, ast.ImportFrom) for each in found[:-1])
        require(is_last and are_imports, f"the top level binds `{binding[1]}` elsewhere")
        require(len(found) < 2 or not self._is_read_between(binding, found), "it has two values")

    def _is_read_between(self, binding: Binding, binders: list[ast.stmt]) -> bool:
        path, name = binding
        return any(
            binders[0].lineno < each.lineno <= binders[-1].lineno
            for each in self._top.statements_with(path, name)
            if name in self._top.uses(path, each).read
        )

    def _in_order(self) -> list[Statement]:
        """Put each statement after those that bind what it uses."""
        statements = sorted(filter(None, set(self._binders.values())), key=_position)
        try:
            return [*TopologicalSorter({s: self._needs(s) for s in statements}).static_order()]
        except CycleError:
            raise CannotRevise("some definitions use each other") from None

    def _needs(self, statement: Statement) -> list[Statement]:
        path, node = statement
        if isinstance(node, ast.ImportFrom):
            used = [each for each in self._binders if self._top.takes(path, node, each)]
        else:
            uses = self._top.uses(path, node)
            used = [(path, name) for name in uses.read]
            used += (each for each in self._binders if each[1] in uses.attributes)
        return [found for found in map(self._binders.get, used) if found and found != statement]

    def _require_same_inputs(self, statement: Statement) -> None:
        """See that all that a statement reads is now as a whole run would have it there."""
        path, node = statement
        if isinstance(node, ast.ImportFrom):
            self._top.require_finished(source := self._top.imported_by(path, node), path)
            home = path_of(source)
            for name in (each.name for each in node.names if home in self.modules):
                self._binders_of(home, name)  # It refuses a variable.
                self._top.require_settled(home, name)
            return
        uses = self._top.uses(path, node)
        for name in uses.read:
            self._require_bound(path, name, node.lineno)
            self._top.require_settled(path, name)
            self._top.require_finished(vars(self.modules[path]).get(name), path)
        for module in self.modules.values():
            package, _, name = module.__name__.rpartition(".")
            if package and name in uses.attributes:
                self._top.require_finished(module, path)

    def _require_bound(self, path: str, name: str, line: int) -> None:
        """See that a name will have the value that a whole run would give it on some line."""
        found = self._binders_of(path, name)
        is_builtin = not found and name not in vars(self.modules[path])
        require(is_builtin or (bool(found) and found[-1].lineno < line), f"`{name}` may change")


def _position(statement: Statement) -> tuple[str, int]:
    return statement.path, statement.node.lineno


def _place(statement: ast.stmt) -> object:
    """Name a statement whose place among the others matters. Others give nothing."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            decorators = [dotted_name(each)[-1:] for each in statement.decorator_list]
            return decorators not in ([], [["dataclass"]]) and (decorators, statement.name)
        case ast.Assign(targets=[ast.Name()]) | ast.AnnAssign(target=ast.Name()):
            return None if is_written_out(statement.value) else head_of(statement)
        case ast.Expr(value=ast.Constant()):
            return None
        case ast.ImportFrom() if statement.module != "__future__":
            return statement.level, statement.module
    return head_of(statement)


def _imports(statements: Iterable[ast.stmt]) -> Iterator[_Import]:
    imports = (each for each in statements if isinstance(each, ast.ImportFrom))
    return ((each.module, alias.name, alias.asname) for each in imports for alias in each.names)


def _without(statement: ast.stmt, imports: set[_Import]) -> ast.stmt:
    if not isinstance(statement, ast.ImportFrom):
        return statement
    names = [a for a in statement.names if (statement.module, a.name, a.asname) not in imports]
    return ast.copy_location(ast.ImportFrom(statement.module, names, statement.level), statement)
