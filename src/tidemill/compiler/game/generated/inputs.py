"""The functions that make, repair and guess a player's input."""

from collections.abc import Callable, Sequence

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations.functions import instantiate
from tidemill.compiler.check.core.values import constants
from tidemill.compiler.game.effects.analysis import Effects
from tidemill.compiler.game.effects.rights import Rights
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.generated.building import call, do, member
from tidemill.compiler.game.generated.defaults import default_of
from tidemill.compiler.game.generated.repair import each_item, repair
from tidemill.compiler.game.model.plans import Parameter, Plan, Side
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import method_named
from tidemill.compiler.game.model.signatures import parameter_problems, read_parameters
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import BOOL, BYTES, NONE, Class
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import NOWHERE


class Inputs:
    """A seat holds the game's input and a `DeviceInput`, with `None` for each that is not used."""

    def __init__(
        self, program: Program, effects: Effects, kind: Class | None, plans: Sequence[Plan]
    ) -> None:
        self.program = program
        self.effects = effects
        self.kind = kind
        self.readers = [plan for plan in plans if plan.side == "match" and plan.taking("devices")]
        registry = registry_of(program)
        packed = registry.program.hook_type("DeviceInput") if self.readers else NONE
        self.seat = types.tuple_of([kind or NONE, packed])
        self.methods = {
            name: self._method(name, "sample" if name == "sample" else "pure")
            for name in ("sample", "sanitize", "predict")
        }

    def _method(self, name: str, side: Side) -> tuple[ir.Function, list[Parameter]] | None:
        program = self.program
        decl = method_named(self.kind, name) if self.kind else None
        parameters = read_parameters(program, decl, {}, first=1) if decl else None
        if self.kind is None or decl is None or parameters is None:
            return None
        problems = [found for p in parameters for found in parameter_problems(program, p, side)]
        if decl.node.asynchronous or not decl.node.parameters:
            message = f"`{decl.name}` must be a plain method"
            fix = "give it `self`, and no `async`"
            problems.append(Diagnostic(decl.node.span, message, fix))
        program.diagnostics += problems
        if problems:
            return None
        given = [types.reference_to(self.kind), *(each.type for each in parameters)]
        function = instantiate(program, decl, given, decl.node.span)
        program.diagnostics += Rights(side, decl, parameters, self.effects.of(function)).problems()
        return function, parameters

    def _generate(
        self,
        name: str,
        extra: Sequence[ir.Local],
        write: Callable[[Builder, ir.Expr, ir.Expr], None],
    ) -> ir.Function:
        value = ir.Local(BYTES, "value")
        seat = build.place_at(value, self.seat)
        return self.program.generate(
            f"input.{name}",
            [value, *extra],
            NONE,
            lambda body: write(body, ir.field_of(seat, 0), ir.field_of(seat, 1)),
        )

    def _run(self, body: Builder, name: str, value: ir.Expr, devices: ir.Expr = ir.NOTHING) -> None:
        if method := self.methods[name]:
            function, parameters = method
            given = [self._argument(body, parameter, devices) for parameter in parameters]
            receiver = build.passed_as(value, function.parameters[0].type)
            body.emit(ir.Do(build.call_function(function, [receiver, *given])))

    def _argument(self, body: Builder, parameter: Parameter, devices: ir.Expr) -> ir.Expr:
        kind = parameter.kind
        if parameter.given == "devices":
            return build.passed_as(ir.Deref(kind, devices), parameter.type)
        table = call(
            body,
            "singletons_of",
            call(body, "runner"),
            True,
            False,
        )
        block = call(
            body,
            "block_of",
            table,
            registry_of(self.program).number(kind),
            False,
        )
        return build.passed_as(build.place_at(body.let(block), kind), parameter.type)

    def default(self) -> ir.Function:
        def write(body: Builder, value: ir.Expr, packed: ir.Expr) -> None:
            if self.kind:
                body.emit(ir.Assign(value, default_of(body, self.kind)))

        return self._generate("default", [], write)

    def sample(self) -> ir.Function:
        def write(body: Builder, value: ir.Expr, packed: ir.Expr) -> None:
            method, devices = self.methods["sample"], ir.NOTHING
            if self.readers or (method and any(p.given == "devices" for p in method[1])):
                do(body, "open_devices")
                sampled = body.let(call(body, "sample_devices"))
                self._run(body, "sample", value, sampled)
            else:
                self._run(body, "sample", value, devices)
            if self.readers:
                do(body, "pack_devices", self._wanted(body), packed)

        return self._generate("sample", [], write)

    def _wanted(self, body: Builder) -> ir.Expr:
        """Only the controls that match code reads leave the machine."""
        from tidemill.engine.devices.controls import EVERYTHING
        from tidemill.engine.devices.device_input import wanted_controls

        named = {field for plan in self.readers for field in plan.summary.subjects("name")}
        wanted = wanted_controls(sorted((field.owner.name, field.name) for field in named))
        if any(map(reads_whole_device, self.readers)):
            wanted = EVERYTHING
        return constants.capture(body, wanted, None, NOWHERE)

    def repair(self) -> ir.Function:
        def write(body: Builder, value: ir.Expr, packed: ir.Expr) -> None:
            if self.kind:
                repair(body, value)
                self._run(body, "sanitize", value)
            if self.readers:
                do(body, "repair_devices", packed)

        return self._generate("repair", [], write)

    def guess(self) -> ir.Function:
        stale = ir.Local(BOOL, "stale")

        def write(body: Builder, value: ir.Expr, packed: ir.Expr) -> None:
            resets: list[ir.Stmt] = (
                [ir.Assign(packed, ir.Const(packed.type))] if self.readers else []
            )
            if self.kind:
                default = body.let(default_of(body, self.kind))
                for index, field in enumerate(self.kind.fields):
                    reset = ir.Assign(ir.field_of(value, index), ir.field_of(default, index))
                    body.emit(*[reset] * (field.options.get("predict") == "never"))
                    resets += [reset] * (field.options.get("predict") != "absolute")
                self._run(body, "predict", value)
            body.emit(ir.If(stale, resets))

        return self._generate("guess", [stale], write)

    def find_edges(self) -> ir.Function:
        last = ir.Local(BYTES, "last")

        def write(body: Builder, value: ir.Expr, packed: ir.Expr) -> None:
            _find_edges(body, value, ir.field_of(build.place_at(last, self.seat), 0))

        return self._generate("find_edges", [last], write)


def reads_whole_device(plan: Plan) -> bool:
    """Say whether a device goes somewhere that its members are not named, such as a `print`."""
    taken = {parameter.index for parameter in plan.taking("devices")}
    return any(o.root in taken and len(o.path) < 2 for o in plan.summary.subjects("lend"))


def _has_buttons(kind: types.Type) -> bool:
    inner = [kind.item] if isinstance(kind, types.Fixed) else kind.parts
    return kind.hook == "Button" or any(map(_has_buttons, inner))


def _find_edges(body: Builder, now: ir.Expr, last: ir.Expr) -> None:
    kind = now.type
    if kind.hook == "Button":
        held, was_held = member(now, "pressed"), member(last, "pressed")
        body.emit(
            ir.Assign(member(now, "down"), ir.Choose(BOOL, was_held, ir.FALSE, held)),
            ir.Assign(member(now, "up"), ir.Choose(BOOL, held, ir.FALSE, was_held)),
        )
    elif isinstance(kind, types.Fixed) and _has_buttons(kind):
        item = kind.item
        each_item(
            body,
            ir.integer(kind.count),
            lambda at: _find_edges(body, ir.Element(item, now, at), ir.Element(item, last, at)),
        )
    else:
        for index in range(len(kind.parts)):
            _find_edges(body, ir.field_of(now, index), ir.field_of(last, index))
