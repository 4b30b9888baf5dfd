"""Running only the edited statements of a top level, in the modules that it has already made."""

import __future__

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import ModuleType

from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.incremental.record import CannotRevise, require
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.compiler.incremental.source.redefinitions import Redefinitions
from tidemill.compiler.incremental.source.repeatable import require_repeatable
from tidemill.compiler.incremental.source.statements import Function
from tidemill.compiler.incremental.source.top_level import Binding, defers_annotations
from tidemill.compiler.syntax.source import Line
from tidemill.engine.world.api.declare import REGISTER, Declared
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.build.sources import Sources, find_sources, installed, noting_calls


def modules_by_path(sources: Sources) -> dict[str, ModuleType]:
    """They are in the order in which they finished running."""
    places = {name: place for place, name in enumerate(sources.finished)}
    modules = sorted(sources.modules, key=lambda each: places.get(each.__name__, -1))
    return {vars(each).get("__file__", ""): each for each in modules}


def move_functions(capture: Capture, lines: Mapping[Line, Line]) -> None:
    """Make each live function start on the line that it has moved to."""
    for function in capture.functions():
        code = function.__code__
        if place := lines.get((code.co_filename, code.co_firstlineno)):
            function.__code__ = code.replace(co_firstlineno=place[1])


def plan_redefinitions(
    sources: Sources, capture: Capture, edit: Edit, called: set[Line]
) -> Redefinitions:
    """Raise `CannotRevise` unless `redefine` can follow an edit. The top level `called` those."""
    with installed(sources.modules):
        plan = Redefinitions(edit, modules_by_path(sources))
    edit.touch_uses(plan.bindings, capture.segments)
    values = (vars(plan.modules[path]).get(name) for path, name in plan.bindings)
    require(all(capture.root_number(each) is None for each in values), "data must be packed again")
    require(not edit.touches(called), "the top level may make other values")
    return plan


@in_standard_mode
def redefine(sources: Sources, plan: Redefinitions) -> Sources:
    """Leave a game's modules as a new run would. `CannotRevise` leaves them fit for nothing."""
    with installed(sources.modules):
        _, called = noting_calls(lambda: _carry_out(plan), 1)
        require(called == set(), "it runs the game's own code, which may have been edited")
        found = find_sources(sources.modules[0])
    return replace(found, called=sources.called, finished=sources.finished)


def _carry_out(plan: Redefinitions) -> None:
    names = {path: list(vars(module)) for path, module in plan.modules.items()}
    places = {(path, name): _undeclare(plan.modules[path], name) for path, name in plan.bindings}
    for path, node in plan.statements:
        if not isinstance(node, ast.ImportFrom):
            require_repeatable(node, vars(plan.modules[path]))
        declared = _run(node, path, plan.modules[path])
        binding = path, getattr(node, "name", "")
        if declared and binding not in plan.followers:
            _move(plan, binding, places.get(binding))
    for path, node in plan.redeclared:
        _redeclare(plan, path, node)
    for binding in plan.followers:
        _move(plan, binding, _room_after(plan, binding))
    for path in {each.path for each in (*plan.statements, *plan.redeclared)}:
        reorder(vars(plan.modules[path]), names[path])


def _undeclare(module: ModuleType, name: str) -> int | None:
    """Take a name out of a module. If it was declared, return its place in the default order."""
    index, values = _entry_of(module, name), vars(module)
    values.pop(name, None)
    values.get("__annotations__", {}).pop(name, None)
    return None if index is None else int(values[REGISTER].pop(index).order)


def _redeclare(plan: Redefinitions, path: str, routine: ast.stmt) -> None:
    """Apply a routine's decorator again, to the function that it has."""
    assert isinstance(routine, Function)
    module, name = plan.modules[path], routine.name
    function, place = vars(module)[name], _undeclare(module, name)
    vars(module)[name] = function
    [decorator] = routine.decorator_list
    applied = ast.Expr(ast.Call(decorator, [ast.Name(name, ast.Load())], []))
    _run(ast.fix_missing_locations(ast.copy_location(applied, decorator)), path, module)
    _move(plan, (path, name), place)


def _entry_of(module: ModuleType, name: str) -> int | None:
    """Find the function or the class that has a name, in a module's register."""
    target, entries = vars(module).get(name), vars(module).get(REGISTER, ())
    found = (n for n, each in enumerate(entries) if callable(target) and each.target is target)
    return next(found, None)


def _move(plan: Redefinitions, binding: Binding, order: int | None) -> None:
    """Give what has just been declared its place in the default order."""
    module = plan.modules[binding[0]]
    if (index := _entry_of(module, binding[1])) is None or order is None:
        raise CannotRevise("more is declared")
    entries: list[Declared] = vars(module)[REGISTER]
    entries[index] = entries[index]._replace(order=order)


def _room_after(plan: Redefinitions, routine: Binding) -> int | None:
    """Free the place in the default order after a new routine's neighbour, if that has one."""
    module = plan.modules[routine[0]]
    if (index := _entry_of(module, plan.followers[routine])) is None:
        return None
    last: int = vars(module)[REGISTER][index].order
    for entries in (vars(each).get(REGISTER, []) for each in plan.modules.values()):
        entries[:] = [each._replace(order=each.order + (each.order > last)) for each in entries]
    return last + 1


def reorder(values: dict[str, object], names: Sequence[str]) -> None:
    """Put names back in their order, on which the capture's numbers depend. New ones go last."""
    for name in dict.fromkeys([*names, *values]):
        if name in values:
            values[name] = values.pop(name)


def _run(statement: ast.stmt, path: str, module: ModuleType) -> bool:
    """Run a statement, and say whether it has declared something."""
    values = vars(module)
    before = len(values.get(REGISTER, ()))
    flags = __future__.annotations.compiler_flag * defers_annotations(module)
    try:
        exec(compile(ast.Module([statement], []), path, "exec", flags, True), values)
    except Exception as error:  # The whole top level will report it.
        raise CannotRevise(str(error)) from None
    declared = len(values.get(REGISTER, ())) - before
    require(declared <= 1, "more is declared")
    return bool(declared)
