"""Taking out of a kept program all that an edit has made wrong.

A function's IR depends on its own text, on the signatures that it calls and on the classes that its
types are built from. So one that is outdated is checked again in place, and its callers lose only
their effects. If they may have taken more from it, as from a generator, or if its signature or its
inferred result changes, they are dropped with it, and made again when a part asks for them.

A class is never changed in place. It is declared anew, and so gives new types.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache

from tidemill.compiler.check.core.model.learning import Learnt
from tidemill.compiler.check.core.model.program import Program, has_type
from tidemill.compiler.check.core.stored import dispatch
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.game.effects.analysis import effects_of
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.incremental.part_writer import PartWriter
from tidemill.compiler.incremental.reading import types_in
from tidemill.compiler.incremental.record import TASKS, Record, require
from tidemill.compiler.incremental.scope import Scope
from tidemill.compiler.incremental.shapes import classes_within
from tidemill.compiler.incremental.source.edited_file import read_edited
from tidemill.compiler.incremental.source.edited_tide import replace_bodies
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.passes.tasks.planning import Tasks
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.limits import with_stack_room
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.compiler.syntax.walk import walk

_DIGITS = re.compile(r"\d+")
IsStale = Callable[[types.Type], bool]


def invalidate(
    program: Program, in_tide: Declarations, scope: Scope, record: Record, capture: Capture
) -> None:
    """Follow an edit, as `record` already has. `capture` is of the live objects as they now are.

    After a `CannotRevise`, the program is fit for nothing.
    """
    front, edit = program.python, scope.edit
    classes = {each for each, name in front.games_classes.items() if name in scope.names}
    is_stale = _built_from(classes)
    require(_can_declare_anew(program, scope, record), "a class cannot be declared anew")
    require(_keeps_lessons(program.learnt, edit, is_stale), "a type must be learnt again")
    before, front.capture = front.capture, capture
    gone = {
        each
        for each in front.games_functions
        if each.owner in classes or _has_left(each.traits.live, before, capture)
    }
    front.forget(scope.names | scope.rebound, {*gone, *classes})
    read = (each for each in front.games_functions if "node" in vars(each))
    touched = {each for each in read if edit.touches([each.node.span.place])}
    gone.update(each for each in touched if not scope.names.isdisjoint(_names_in_signature(each)))
    _drop(program, (each for each in program.instances.values() if each.decl in gone))
    edited = _users_left(program, is_stale) if classes else set()
    edited.update(each for each in program.instances.values() if each.decl in touched)
    replaced = {each for each in edited if not _shows_only_signature(each)}  # As it was.
    replace_bodies(in_tide, edit)
    for decl in touched:
        del decl.node
    read_edited(front, record, edit.shifts)
    _check_again(program, edited, replaced)
    if classes:
        _forget_types(program, is_stale)


@with_stack_room
def infer_again(program: Program) -> None:
    """Check the outdated functions whose results are inferred, and drop the users of new ones."""
    earlier, program.earlier_results = program.earlier_results, {}
    for function in earlier:
        program.check(function)
    _drop(program, (each for each, result in earlier.items() if each.result is not result))


def forget_tasks(program: Program, tasks: Tasks) -> None:
    """Undo the lowering of a part's tasks, so that the next can number them and lay them out."""
    if tasks.bodies:
        is_stale = _built_from(tasks.frames.classes)
        _check_again(program, {*_users_left(program, is_stale), *tasks.bodies}, set())
        _forget_types(program, is_stale)
        program.release_symbols(each.symbol for each in tasks.frames.classes)


def _can_declare_anew(program: Program, scope: Scope, record: Record) -> bool:
    """Only what a game's Python writes can be, and tasks, and no alias that contains itself."""
    reshaped = (record.classes[each] for each in scope.reshaped & record.classes.keys())
    kinds = (each for each in program.memos().values() if isinstance(each, types.Class))
    has_tied = bool(scope.names) and any(each.tied for each in kinds)
    return all(each.is_written or TASKS in each.ties for each in reshaped) and not has_tied


def _keeps_lessons(learnt: Learnt, edit: Edit, is_stale: IsStale) -> bool:
    """Say whether the lines that taught types are there but for their digits, and the types too."""
    for span in (each for each in learnt.lessons if edit.touches([each.place])):
        line, text = span.source.lines[span.line - 1], edit.texts[span.source.path]
        if _DIGITS.sub("0", f"{line}\n") not in _DIGITS.sub("0", text):
            return False
    return not any(map(is_stale, filter(None, (*learnt.types.values(), *learnt.filled.values()))))


def _built_from(classes: Container[object]) -> IsStale:
    return cache(lambda kind: any(each.decl in classes for each in classes_within(kind)))


def _users_left(program: Program, is_stale: IsStale) -> set[ir.Function]:
    """Drop the functions that are declared with stale types, and find the others that have any."""
    _drop(program, _declared_with(program, is_stale))
    return {each for each in program.users if any(map(is_stale, each.fact(types_in)))}


def _check_again(program: Program, edited: set[ir.Function], replaced: set[ir.Function]) -> None:
    """Outdate some functions. Those that are `replaced` cannot be checked in place."""
    reached = reachable(edited, program.users)
    outdated = edited | {each for each in reached if _was_rewritten(program, each)}
    stay = {each for each in outdated - replaced if _shows_only_signature(each)}
    effects_of(program).forget(reached)
    for function in stay - _drop(program, outdated - stay):
        program.check_again(function)
        registry_of(program).asked.pop(function, None)


def _drop(program: Program, functions: Iterable[ir.Function]) -> set[ir.Function]:
    """Forget some functions with their users, and return them all."""
    dropped = reachable(functions, program.users)
    switches = (function for function, _, _ in dispatch.arms(program))
    require(dropped.isdisjoint(switches), "a stored function must be declared anew")
    forget(program, dropped)
    return dropped


def forget(program: Program, functions: set[ir.Function]) -> None:
    """Drop some functions, which nothing that is left may use."""
    if not functions:
        return
    program.forget(functions)
    effects_of(program).forget(functions)
    for function in functions:
        registry_of(program).asked.pop(function, None)
    if writer := program.memos().get(PartWriter):
        writer.forget(functions)


def _forget_types(program: Program, is_stale: IsStale) -> None:
    program.forget_types(is_stale)
    registry_of(program).forget(is_stale)
    if writer := program.memos().get(PartWriter):
        writer.data.forget(is_stale)


def _has_left(live: object, before: Capture, now: Capture) -> bool:
    return before.number_of(live) is not None and now.number_of(live) is None


def _names_in_signature(decl: FunctionDecl) -> Iterator[str]:
    for annotation in (decl.node.result, *(each.annotation for each in decl.node.parameters)):
        for node in walk(annotation) if annotation else ():
            if isinstance(node, tree.Name | tree.Attribute):
                yield node.text if isinstance(node, tree.Name) else node.name


def _declared_with(program: Program, is_stale: IsStale) -> Iterator[ir.Function]:
    """Find the functions with a stale type in their signatures, or among their type arguments."""
    yield from (each for key, each in program.instances.items() if has_type(key, is_stale))
    for function in {*program.users, *program.instances.values()}:
        if any(map(is_stale, (function.result, *(each.type for each in function.parameters)))):
            yield function


def _was_rewritten(program: Program, function: ir.Function) -> bool:
    """Say whether a pass has been through a function with the effects of those that it calls."""
    return function in program.as_checked and program.as_checked[function][1] is not function.body


def _shows_only_signature(function: ir.Function) -> bool:
    """Say whether a function's callers have taken nothing from its body but its result's type."""
    node = function.decl and function.decl.node
    return bool(node and not node.generator and "counted" not in function.attributes)
