"""`local worker`: a pure function, behind an async one that only local code can await.

The async one takes the copies, waits for the next frame, and then does the work in place.
"""

from dataclasses import replace

from tidemill.compiler.check.tide import signatures
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.literals import typed
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.declaring.tide import functions
from tidemill.compiler.game.declaring.tide.context import Game
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.engine.core.primitives.marks import Traits

_WORK, _WAIT = "tide_work", "tide_wait"


def declare_worker(game: Game, home: Home, item: items.Routine) -> FunctionDecl:
    span = item.name.span
    if "local" not in item.modifiers:
        game.refuse(span, f"the worker `{item.name.text}` must be `local`", "write `local worker`")
    work = functions.declare(game, home, item, Traits(steady="a worker"))
    functions.check_even_if_unused(game, work)
    game.later(lambda: signatures.check_worker(game.program, work))
    wait = home.prelude.lookup("Wait", span)
    assert wait
    starter = replace(item, keyword="function", modifiers=frozenset({"async"}), body=_starter(item))
    return functions.declare(game, home.within({_WORK: work, _WAIT: wait}), starter)


def _starter(item: items.Routine) -> list[tree.Stmt]:
    span, result = item.name.span, item.result
    frames = tree.Attribute(span, tree.Name(span, _WAIT), "Frames")
    pause = tree.Await(span, tree.Call(span, frames, [tree.Argument(typed(span, 1, "int32"))]))
    callee: tree.Expr = tree.Name(span, _WORK)
    if item.variables:
        callee = tide.Applied(span, callee, list(item.variables))
    arguments = [tree.Argument(each.name) for each in item.parameters if each.name]
    work: tree.Expr = tree.Call(span, callee, arguments)
    if isinstance(result, tide.Failable):
        work, result = tide.Propagate(span, work), result.value
    is_void = isinstance(result, tree.Constant)
    return [tree.Evaluate(span, pause), (tree.Evaluate if is_void else tree.Return)(span, work)]
