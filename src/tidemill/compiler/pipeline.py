"""The passes that take a game's declarations to the IR that the back ends read, in order.

A pass rewrites the IR of an `Assembly` in place. To add one, write it in `passes`, give it a line
in `PASSES` before `recursion`, where builds stop, and a case in `tests/compiler/passes/cases`.
"""

from collections.abc import Callable, Iterator, Sequence

from tidemill.compiler.build import lower
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations.off_thread import thread_entries
from tidemill.compiler.check.core.reachability import finish, hook_function, reach
from tidemill.compiler.check.core.rounds import in_rounds
from tidemill.compiler.game.effects.access import remembered_paths
from tidemill.compiler.game.effects.analysis import Effects
from tidemill.compiler.game.generated.inputs import Inputs
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import is_local
from tidemill.compiler.game.validation import Game, check_code, validate
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.checked import Checked, Safepoints
from tidemill.compiler.ir.printer import function_text
from tidemill.compiler.ir.verifier import verify
from tidemill.compiler.passes.description import Description
from tidemill.compiler.passes.parallel.sharing import share_loops
from tidemill.compiler.passes.safepoints import first_allocation
from tidemill.compiler.passes.tasks.planning import Tasks
from tidemill.compiler.passes.unboxing import unbox
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic

Describer = Callable[[Program, Effects, Sequence[Plan], Inputs], Description]


class Assembly:
    """A game on its way through the passes. Each of these is set by the pass that is named."""

    game: Game  # check
    tasks: Tasks  # tasks
    plans: list[Plan]  # tasks: every routine, in the order that they run
    inputs: Inputs  # tasks
    description: Description  # rows
    entry: ir.Function  # rows
    checked: Checked  # recursion

    def __init__(self, program: Program, declarations: Declarations, describe: Describer) -> None:
        self.describe = describe
        self.program = program
        self.declarations = declarations
        self.roots: list[ir.Function] = []

    def functions(self) -> Iterator[ir.Function]:
        """Yield what the roots call. Unlike `reach` this checks nothing, so it changes nothing."""
        found = list(dict.fromkeys(self.roots))
        seen = set(found)
        for function in found:
            yield function
            found += (callee for callee in function.callees if callee not in seen)
            seen.update(function.callees)


def _check(assembly: Assembly) -> None:
    assembly.game = check_code(assembly.program, assembly.declarations)
    assembly.roots += (plan.function for plan in assembly.game.plans.values())


def _tasks(assembly: Assembly) -> None:
    """A game is validated only now, since what a task may do is read from its resumer."""
    assembly.tasks = Tasks(assembly.program, list(assembly.game.plans.values()))
    routines, assembly.inputs = validate(assembly.game, assembly.tasks.plans)
    assembly.plans = [*routines, *assembly.tasks.plans]
    assembly.roots += (plan.function for plan in assembly.tasks.plans)


def _unboxing(assembly: Assembly) -> None:
    effects = assembly.game.effects
    if rewritten := [each for each in effects.own_functions() if unbox(effects, each)]:
        effects.forget(effects.callers_of(rewritten).intersection(effects.own_functions()))
        for plan in assembly.game.plans.values():
            plan.summary = effects.of(plan.function)


def _threads(assembly: Assembly) -> None:
    program, effects = assembly.program, assembly.game.effects
    for function in effects.own_functions():
        share_loops(effects, function)
    for function in assembly.game.audio_functions:
        assert function.decl
        if found := first_allocation(reach(program, [function]), function):
            span = getattr(found, "span", function.decl.node.span)
            span = function.decl.node.span if span.source.engine else span
            message = "an audio function cannot make or grow text, a container or an object"
            fix = "make it once, as part of the state"
            raise CompileError([Diagnostic(span, message, fix)])


def _rows(assembly: Assembly) -> None:
    program, game, start = assembly.program, assembly.game, assembly.game.start
    remembered = remembered_paths(assembly.plans)
    for plan in assembly.plans:
        plan.remembered = remembered
    if start:
        reach(program, [start.load])
    if game.prefabs:
        reach(program, (made for each in game.prefabs for made in (each.spawn, each.load) if made))
    assembly.description = description = assembly.describe(
        program, game.effects, assembly.plans, assembly.inputs
    )
    description.hooks |= assembly.tasks.hooks
    if game.audio_listing:
        description.hooks["list_audio_functions"] = game.audio_listing
    description.prefabs = game.prefabs
    main = program.class_type(assembly.declarations.main) if assembly.declarations.main else None
    if start:
        main, description.hooks["load_main"] = start.scene, start.load
        description.of_match += [] if is_local(main) else [start.load]
    assembly.entry = description.entry(game.settings, main)
    assembly.roots.append(assembly.entry)


def _recursion(assembly: Assembly) -> None:
    assembly.checked = finish(assembly.program, [assembly.entry])
    sweep = hook_function(assembly.program, "sweep_scratch")
    runs = {*assembly.description.runs.values(), *assembly.description.fused_runs}
    assembly.checked.safepoints = Safepoints(sweep, runs | thread_entries(assembly.program))


def _generators(assembly: Assembly) -> None:
    lower(assembly.checked.calls)


PASSES: dict[str, Callable[[Assembly], None]] = {
    "check": _check,  # Source becomes typed IR.
    "tasks": _tasks,  # An async function becomes a starter and a resumer.
    "unboxing": _unboxing,  # A record that nothing shares moves to the stack.
    "threads": _threads,  # The steps of a `parallel` loop become a function that threads share.
    "rows": _rows,  # A routine gets its loop over rows, in lanes if that pays, and an entry.
    "recursion": _recursion,  # A cycle of calls counts its depth, and what can fail is marked.
    "generators": _generators,  # A loop over a generator becomes a copy of its body.
}


def assemble(
    program: Program, game: Declarations, vector_bits: int = 128, last: str = "recursion"
) -> Assembly:
    """Run the passes up to `last`, or raise `CompileError` with every mistake.

    `generators` is usually left for `build` to run. It mixes the engine's code, which depends on
    the target, into the game's, so the simulation ID must be taken before it. The
    result has the program of the last round of checking, which may not be the one that was given.
    """
    return in_rounds(program, lambda current: assemble_once(current, game, vector_bits, last))


def assemble_once(
    program: Program,
    game: Declarations,
    vector_bits: int,
    last: str = "recursion",
    describe: Describer = Description,
) -> Assembly:
    """Run one round, which raises `CompileError` if it learns anything."""
    registry_of(program).vector_bits = vector_bits
    assembly = Assembly(program, game, describe)
    verified: dict[ir.Function, Sequence[ir.Stmt] | None] = {}
    for name, run in PASSES.items():
        run(assembly)
        program.learnt.require_final()
        if program.asserts and _is_sound(assembly):
            for function in assembly.functions():
                if verified.get(function) is not function.body:
                    verify(function, name)
                    verified[function] = function.body
        if name == last:
            break
    return assembly


def _is_sound(assembly: Assembly) -> bool:
    program = assembly.program
    own = (found for each in assembly.functions() for found in program.problems.get(each, ()))
    return all(found.severity != "error" for found in (*program.diagnostics, *own))


def dump(assembly: Assembly) -> str:
    """Print the game's own functions, and those that were generated for it."""
    own = (each for each in assembly.functions() if not (each.decl and each.decl.home.trusted))
    return "\n\n".join(function_text(each) for each in own if each.body is not None)
