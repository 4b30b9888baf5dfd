"""Finding a game's tasks, and giving each a starter and a routine that resumes it."""

from collections.abc import Callable, Sequence

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations import construction
from tidemill.compiler.check.core.operations.awaiting import is_async
from tidemill.compiler.check.core.operations.off_thread import is_worker
from tidemill.compiler.check.core.reachability import reach
from tidemill.compiler.check.core.stored.frames import Outline
from tidemill.compiler.check.core.stored.hoisting import hoist
from tidemill.compiler.check.core.stored.resuming import Machine
from tidemill.compiler.game.effects.analysis import name_of
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.model.declarations import Binding, Routine
from tidemill.compiler.game.model.plans import Parameter, Plan, Side
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.signatures import given_by, parameter_problems
from tidemill.compiler.ir import checked as graphs, nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import INT, INT32, NONE
from tidemill.compiler.passes.tasks.awaiting import starts_in
from tidemill.compiler.passes.tasks.frames import Frames
from tidemill.compiler.passes.tasks.parameters import (
    argument_problems,
    signature_problems,
    tense_problems,
)
from tidemill.compiler.passes.tasks.splicing import Bodies, Splicer, is_fetched
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.syntax.symbols import ClassDecl

SIDES: dict[Side, tuple[str, str]] = {
    "match": ("Tasks", "resume_tasks"),
    "local": ("LocalTasks", "resume_local_tasks"),
}


class Tasks:
    """Rewrites the async functions that some plans start. A call of one then starts its task."""

    def __init__(self, program: Program, plans: Sequence[Plan]) -> None:
        self.program = program
        self.plans: list[Plan] = []  # The routines that resume.
        self.hooks: dict[str, ir.Function] = {}  # By their fields in `GameInfo`.
        calls = reach(program, (plan.function for plan in plans)).calls
        problems: list[Diagnostic] = []
        authored = [each for each in calls if not (each.decl and each.decl.home.trusted)]
        starts = {function: starts_in(program, function, problems) for function in authored}
        self.bodies: Bodies = {each: each.body or () for each in authored if is_async(each)}
        for function in self.bodies:
            problems += signature_problems(function, any(function is p.function for p in plans))
        problems += (found for caller in authored for found in argument_problems(caller))
        problems += (found for plan in plans for found in tense_problems(plan))
        program.diagnostics += problems
        problems += (found for each in authored for found in program.problems.get(each, ()))
        if not self.bodies or any(found.severity == "error" for found in problems):
            return
        self.has_workers = any(map(is_worker, authored))
        self.started: dict[Side, list[ir.Function]] = {}
        for side in SIDES:
            roots = [p.function for p in plans if (p.side == "match") == (side == "match")]
            reached = graphs.reachable(roots, calls)
            callees = {call.callee for each in reached for call in starts.get(each, ())}
            self.started[side] = [each for each in self.bodies if each in callees or each in roots]
        self._lower_all()

    def _lower_all(self) -> None:
        self.frames = Frames(self.program)
        self.singletons = {side: self._keep(side) for side in SIDES if self.started[side]}
        resumers = {}
        for function in dict.fromkeys(each for side in SIDES for each in self.started[side]):
            try:
                resumers[function] = self._lower(function)
            except Refusal as refusal:
                self.program.diagnostics.append(refusal.diagnostic)
        for side, functions in self.started.items():
            self.plans += [
                self._plan(*resumers[each], side) for each in functions if each in resumers
            ]

    def _keep(self, side: Side) -> int:
        """Give a world the singleton that lists its tasks, and return its number."""
        name, hook = SIDES[side]
        decl = self.program.hook(name)
        assert isinstance(decl, ClassDecl)
        number = registry_of(self.program).number(self.program.class_type(decl, [self.frames.base]))

        def write(body: Builder) -> None:
            build.do(body, "resume_tasks", number)
            if side == "local" and self.has_workers:
                build.do(body, "drop_jobs")

        self.hooks[hook] = self.program.generate(hook, [], NONE, write)
        return number

    def _lower(self, function: ir.Function) -> tuple[ir.Function, types.Class]:
        """Make a function start its task, and return what resumes it and the task's class."""
        assert function.decl
        span = function.decl.node.span
        given = [each for each in function.parameters if is_fetched(each.type)]
        copies: list[ir.Stmt] = []
        arguments: list[ir.Expr] = []
        for parameter in function.parameters:
            argument: ir.Expr = parameter
            if parameter not in given and isinstance(kind := parameter.type, types.Reference):
                copy = ir.Local(kind.target, parameter.name)
                copies.append(ir.Assign(copy, ir.Deref(kind.target, parameter)))
                argument = ir.AddressOf(kind, copy)
            arguments.append(argument)
        splicer = Splicer(self.program, self.bodies, given)
        whole = splicer.call(function, arguments, span, False)
        kinds = (types.unreferenced(each.type) for each in given)
        components = [kind.name for kind in kinds if given_by(kind) == "component"]
        outline = Outline(self._name(function), components, splicer.awaits)
        machine = self.frames.add(outline, hoist([*copies, ir.Do(whole)], given), given)
        resumer = self._generate(function, "task", given, lambda body: _resume(body, machine))
        starter = self._generate(
            function, "start", function.parameters, lambda b: self._start(b, function, machine)
        )
        function.body = starter.body
        return resumer, machine.frame

    def _name(self, function: ir.Function) -> str:
        """Name a task after its function, and its module only where another has the same name."""
        assert function.decl
        name, home = name_of(function), function.decl.home
        rivals = (each.decl for each in self.bodies if each.decl and name_of(each) == name)
        return f"{home.name}.{name}" if any(each.home is not home for each in rivals) else name

    def _generate(
        self,
        function: ir.Function,
        role: str,
        parameters: list[ir.Local],
        write: Callable[[Builder], None],
    ) -> ir.Function:
        made = self.program.generate(f"{function.symbol}.{role}", parameters, NONE, write)
        made.decl = function.decl
        return made

    def _start(self, body: Builder, function: ir.Function, machine: Machine) -> None:
        frame, pair = machine.frame, types.tuple_of((INT, INT))
        blank = construction.allocated(
            body, frame, [ir.Const(f.type) for f in frame.fields], body.span
        )
        body.emit(ir.Assign(machine.task, blank), ir.Assign(machine.state, ir.integer(0, INT32)))
        worlds = [
            (self.singletons[side], started.index(function)) if function in started else (-1, -1)
            for side, started in self.started.items()
        ]
        numbers = (ir.Make(pair, [*map(ir.integer, world)]) for world in worlds)
        build.do(body, "begin_task", machine.task, *numbers)
        machine.emit(body)
        body.emit(ir.Return(ir.Const(function.result)))

    def _plan(self, resumer: ir.Function, frame: types.Class, side: Side) -> Plan:
        assert resumer.decl
        nodes = {node.name: node for node in resumer.decl.node.parameters}
        plan = Plan(Routine("task", resumer.decl, local=side == "local"), side, resumer, [])
        plan.frame = frame
        for index, local in enumerate(resumer.parameters):
            node, given = nodes[local.name], given_by(local.type)
            assert given
            parameter = Parameter(index, local.name, node.span, local.type, given, Binding())
            parameter.mutable = node.mode == "mut"
            plan.parameters.append(parameter)
            self.program.diagnostics += parameter_problems(self.program, parameter, side)
            if given != "world":
                registry_of(self.program).number(parameter.kind)
        plan.having = [(each.kind, "now") for each in plan.taking("component")]
        if plan.having and plan.entity_is_local != (side == "local"):
            message = f"`{plan.name}` is a {side} task, so it cannot take `{plan.having[0][0]}`"
            self.program.diagnostics.append(Diagnostic(plan.span, message, "pass its values"))
        return plan


def _resume(body: Builder, machine: Machine) -> None:
    task = body.let(build.call(body, "running_task"))
    body.emit(ir.If(ops.is_exactly(task, machine.frame), [], [ir.Return(ir.NOTHING)]))
    body.emit(ir.Assign(machine.task, ops.retype(task, machine.frame)))
    body.emit(ir.Assign(machine.state, build.member(task, "state")))
    earlier = build.compare(Op.LE, machine.state, ir.integer(0, INT32))
    later = build.compare(Op.GT, machine.state, ir.integer(len(machine.numbers), INT32))
    body.emit(ir.If(ops.either([earlier, later]), [ir.Return(ir.NOTHING)]))
    machine.emit(body)
