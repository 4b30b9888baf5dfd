"""Taking out of a kept program all that an edit has made wrong.

A function's IR depends on its own text, on the signatures that it calls and on the classes that its
types are built from. So one that is outdated is checked again in place, and its callers lose only
their effects. If they may have taken more from it, such as an inferred result, or if its signature
is outdated too, they are dropped with it, and made again when a part asks for them.

A class is never changed in place. It is declared anew, and so gives new types.
"""

from collections.abc import Callable, Iterator
from functools import cache

from tidemill.compiler.check.core.model.program import Program, has_type
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.game.effects.analysis import effects_of
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.incremental.part_writer import PartWriter
from tidemill.compiler.incremental.reading import types_in
from tidemill.compiler.incremental.record import Record, require
from tidemill.compiler.incremental.scope import Scope
from tidemill.compiler.incremental.shapes import classes_within
from tidemill.compiler.incremental.source.edited_file import read_edited
from tidemill.compiler.incremental.source.edited_tide import replace_bodies
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.compiler.syntax.walk import walk

IsStale = Callable[[types.Type], bool]


def _can_declare_anew(program: Program, scope: Scope, record: Record) -> bool:
    """Only what a game's Python writes can be declared anew, and no alias that contains itself."""
    reshaped = (record.classes[each] for each in scope.reshaped & record.classes.keys())
    kinds = (each for each in program.memos().values() if isinstance(each, types.Class))
    has_tied = bool(scope.names) and any(each.tied for each in kinds)
    return all(each.is_written for each in reshaped) and not has_tied


def invalidate(
    program: Program, in_tide: Declarations, scope: Scope, record: Record, capture: Capture
) -> None:
    """Follow an edit, as `record` already has. `capture` is of the live objects as they now are.

    After a `CannotRevise`, the program is fit for nothing.
    """
    require(_can_declare_anew(program, scope, record), "a class cannot be declared anew")
    front, edit = program.python, scope.edit
    before, front.capture = front.capture, capture
    classes = {each for each, name in front.games_classes.items() if name in scope.names}
    gone = {
        each
        for each in front.games_functions
        if each.owner in classes or _has_left(each.traits.live, before, capture)
    }
    front.forget(scope.names | scope.rebound, {*gone, *classes})
    is_stale = cache(lambda kind: any(each.decl in classes for each in classes_within(kind)))
    read = (each for each in front.games_functions if "node" in vars(each))
    touched = {each for each in read if edit.touches([each.node.span.place])}
    gone.update(each for each in touched if not scope.names.isdisjoint(_names_in_signature(each)))
    replaced = [each for each in program.instances.values() if each.decl in gone]
    replaced += _declared_with(program, is_stale) if classes else ()
    forget(program, reachable(replaced, program.users))
    edited = {each for each in program.instances.values() if each.decl in touched}
    edited.update(f for f in program.users if classes and any(map(is_stale, f.fact(types_in))))
    reached = reachable(edited, program.users)
    outdated = edited | {each for each in reached if _was_rewritten(program, each)}
    stay = {each for each in outdated if _shows_only_signature(program, each)}
    replace_bodies(in_tide, edit)
    for decl in touched:
        del decl.node
    read_edited(front, record, edit.shifts)
    stay = {each for each in stay if _shows_only_signature(program, each)}  # As it is now, too.
    effects_of(program).forget(reached)
    forget(program, dropped := reachable(outdated - stay, program.users))
    for function in stay - dropped:
        program.check_again(function)
        registry_of(program).asked.pop(function, None)
    if classes:
        _forget_types(program, is_stale)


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


def _shows_only_signature(program: Program, function: ir.Function) -> bool:
    """Say whether a function's callers have taken nothing from its body."""
    node = function.decl and function.decl.node
    if not node or node.generator or node.asynchronous or "counted" in function.attributes:
        return False
    return function not in program.inferred
