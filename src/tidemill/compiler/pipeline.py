"""The passes that take a game's declarations to the IR that the back ends read, in order.

A pass rewrites the IR of an `Assembly` in place. To add one, write it in `passes`, give it a line
in `PASSES` before `recursion`, where builds stop, and a case in `tests/compiler/passes/cases`.
"""

from collections.abc import Callable, Iterator, Sequence

from tidemill.compiler.build import lower
from tidemill.compiler.check.core.model.program import Program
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
from tidemill.compiler.passes.tasks.planning import Tasks
from tidemill.compiler.passes.unboxing import unbox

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


def _check(unit: Assembly) -> None:
    unit.game = check_code(unit.program, unit.declarations)
    unit.roots += (plan.function for plan in unit.game.plans.values())


def _tasks(unit: Assembly) -> None:
    """A game is validated only now, since what a task may do is read from its resumer."""
    unit.tasks = Tasks(unit.program, list(unit.game.plans.values()))
    routines, unit.inputs = validate(unit.game, unit.tasks.plans)
    unit.plans = [*routines, *unit.tasks.plans]
    unit.roots += (plan.function for plan in unit.tasks.plans)


def _unboxing(unit: Assembly) -> None:
    effects = unit.game.effects
    if sum(unbox(effects, function) for function in effects.own_functions()):
        effects.forget_own()
        for plan in unit.game.plans.values():
            plan.summary = effects.of(plan.function)


def _rows(unit: Assembly) -> None:
    program, game, start = unit.program, unit.game, unit.game.start
    remembered = remembered_paths(unit.plans)
    for plan in unit.plans:
        plan.remembered = remembered
    if start:
        reach(program, [start.load])
    if game.prefabs:
        reach(program, (made for each in game.prefabs for made in (each.spawn, each.load) if made))
    unit.description = description = unit.describe(program, game.effects, unit.plans, unit.inputs)
    description.hooks |= unit.tasks.hooks
    description.prefabs = game.prefabs
    main = program.class_type(unit.declarations.main) if unit.declarations.main else None
    if start:
        main, description.hooks["load_main"] = start.scene, start.load
        description.of_match += [] if is_local(main) else [start.load]
    unit.entry = description.entry(game.settings, main)
    unit.roots.append(unit.entry)


def _recursion(unit: Assembly) -> None:
    unit.checked = finish(unit.program, [unit.entry])
    sweep = hook_function(unit.program, "sweep_scratch")
    runs = {*unit.description.runs.values(), *unit.description.fused_runs}
    unit.checked.safepoints = Safepoints(sweep, runs)


def _generators(unit: Assembly) -> None:
    lower(unit.checked)


PASSES: dict[str, Callable[[Assembly], None]] = {
    "check": _check,  # Source becomes typed IR.
    "tasks": _tasks,  # An async function becomes a starter and a resumer.
    "unboxing": _unboxing,  # A record that nothing shares moves to the stack.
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
    unit = Assembly(program, game, describe)
    verified: dict[ir.Function, Sequence[ir.Stmt] | None] = {}
    for name, run in PASSES.items():
        run(unit)
        program.learnt.require_final()
        if program.asserts and _is_sound(unit):
            for function in unit.functions():
                if verified.get(function) is not function.body:
                    verify(function, name)
                    verified[function] = function.body
        if name == last:
            break
    return unit


def _is_sound(unit: Assembly) -> bool:
    program = unit.program
    own = (found for each in unit.functions() for found in program.problems.get(each, ()))
    return all(found.severity != "error" for found in (*program.diagnostics, *own))


def dump(unit: Assembly) -> str:
    """Print the game's own functions, and those that were generated for it."""
    own = (each for each in unit.functions() if not (each.decl and each.decl.home.trusted))
    return "\n\n".join(function_text(each) for each in own if each.body is not None)
