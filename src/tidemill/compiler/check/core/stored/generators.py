"""Storing a generator, so that it runs one item at a time.

A generator that a loop consumes on the spot is inlined instead, and never comes here.
"""

from collections.abc import Sequence
from typing import Any

from tidemill.compiler.check.core.model import classes, made_classes
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.made_classes import Variant
from tidemill.compiler.check.core.model.open_types import passed
from tidemill.compiler.check.core.model.program import Program, Setting
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.operations import closures, construction
from tidemill.compiler.check.core.stored import dispatch, sending, waits
from tidemill.compiler.check.core.stored.frames import (
    Live,
    Outline,
    declare_frame,
    kept_of,
    live_variables,
)
from tidemill.compiler.check.core.stored.hoisting import hoist
from tidemill.compiler.check.core.stored.resuming import Machine
from tidemill.compiler.check.core.values import iteration
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.expansion import expand, unpack
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import INT32, NONE, Class, Type
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.syntax.symbols import FunctionDecl, Storage


def store(body: Builder, value: ir.Expr, base: Class) -> ir.Expr | None:
    """Put a generator or another iterator in a cell. Its body is split once it is reached."""
    kind, program = value.type, body.program
    if not isinstance(kind, types.Generator):
        if not (kind.traits.iterator or classes.member(kind, "__next__")):
            return None
        return store(body, iteration.source_of(body, value, body.span), base)
    span = body.function.origin if body.span.source.engine else body.span
    if kind.function.result is not types.NEVER:
        body.coerce(ir.Local(kind.function.result), base.arguments[0], span, f"an `{base}`")

    def declare() -> ir.Function:
        symbol = program.unique(f"start {kind.symbol}")
        starter = ir.Function(symbol, [ir.Local(kind)], base, origin=span)
        program.unchecked[starter] = lambda: _write_starter(program, starter)
        return starter

    return ir.Call(base, program.memo(("starter", kind, base), declare), [value], span)


def open_cycles(program: Program, function: ir.Function) -> None:
    """Check the generators that one would inline, and store any that would inline itself."""
    finished: dict[ir.Function, bool] = program.memo("inlined generators", dict)
    if function in finished:
        return
    finished[function] = False
    program.check(function)
    for loop in [node for node in function.references if isinstance(node, ir.Each)]:
        inner = ir.callee_of(loop)
        assert inner is not None
        open_cycles(program, inner)
        if not finished[inner]:
            body = _engine_checker(program, function)
            cell = body.coerce(loop.generator, program.hook_type("StoredGenerator", inner.result))
            loop.generator = iteration.source_of(body, cell, loop.span)
            function.body = [*(function.body or ())]
            program.check(ir.callee_of(loop) or inner)
    finished[function] = True


def _engine_checker(program: Program, function: ir.Function) -> Checker:
    body = Setting(program, program.hook_type("error").decl.home).checker(function)
    body.span = function.origin
    return body


def _write_starter(program: Program, starter: ir.Function) -> None:
    body = _engine_checker(program, starter)
    with body.reporting():
        _start(body, starter.parameters[0])
    starter.body, program.problems[starter] = body.out, body.diagnostics


def _start(body: Checker, generator: ir.Expr) -> None:
    """Emit what makes a generator's cell, waiting before its first line."""
    program, base, span = body.program, body.function.result, body.span
    assert isinstance(base, Class) and isinstance(generator.type, types.Generator)
    function = generator.type.function
    open_cycles(program, function)
    item = ir.Local(function.result)
    handed = waits.pause(body.coerce(item, base.arguments[0]), span)
    (*arguments, block), own = _opened(ir.Each(generator, item, [ir.Do(handed)], span))
    steps = hoist([ir.Do(waits.pause(ir.Const(base.arguments[0]), span)), block], ())
    live = live_variables(program, steps, ())
    if unkept := next((each for each in kept_of(live) if _is_fleeting(each.type)), None):
        _run_ahead(body, generator, unkept)
        return
    frame = declare_frame(program, base, "generator", Outline(closures.label_of(function)), live)
    machine, resumer = _resumer(program, frame, steps, live, function)
    made_classes.variants(program)[frame] = Variant(resumer, span, body.setting.home)
    received = [each for each in own if each.name == sending.RECEIVED]
    sending.receivers(program)[frame] = sending.Receiver(machine, received, function)
    blank = construction.allocated(body, frame, [ir.Const(f.type) for f in frame.fields], span)
    body.emit(*arguments, ir.Assign(machine.task, blank), *machine.saving(next(iter(live))))
    body.emit(ir.Return(ops.retype(machine.task, base)))


def _opened(loop: ir.Each) -> tuple[list[ir.Stmt], list[ir.Local]]:
    """Write out a loop that waits, so that its generator's variables are kept too. List those."""

    def copy(node: Any) -> Any:
        if isinstance(node, ir.Each) and any(map(waits.is_wait, ir.walk(node.body))):
            return ir.Block(ir.Label(), _opened(node)[0])
        return ir.rebuilt(node, copy)

    steps, arguments = unpack(loop.generator)
    generator, block, variables = expand(loop, None)
    steps += map(ir.Assign, (variables[each] for each in generator.parameters), arguments)
    return [*steps, copy(block)], list(variables.values())


def _is_fleeting(kind: Type) -> bool:
    """Say whether a value may point into a stack, or is only half made."""
    if isinstance(kind, types.Reference):
        return not types.is_record(kind.target) or kind.target.hook == "builder"
    if isinstance(kind, Class) and (kind.storage is Storage.NATIVE or kind.hook == "builder"):
        return True
    is_raw = isinstance(kind, types.Pointer | types.Code)
    return is_raw or (kind.hook != "str" and any(map(_is_fleeting, kind.parts)))


def _run_ahead(body: Checker, generator: ir.Expr, unkept: ir.Local) -> None:
    """Put the items of a builtin that cannot wait, such as a query's, in a list at once."""
    assert isinstance(generator.type, types.Generator)
    function = generator.type.function
    if not (function.decl.home.trusted if function.decl else "<genexpr>" in function.symbol):
        message = f"a stored generator cannot wait while it uses a `{unkept.type}`"
        raise Refusal(body.span, message, "loop over a `list(...)` of what it needs")
    items = iteration.source_of(body, body.call(body.program.hook("list"), [generator]), body.span)
    body.emit(ir.Return(body.coerce(items, body.function.result)))


def _found(base: Class) -> Type:
    return types.union_of((types.tuple_of(base.arguments), NONE))


def _resumer(
    program: Program, frame: Class, steps: Sequence[ir.Stmt], live: Live, generator: ir.Function
) -> tuple[Machine, ir.Function]:
    assert frame.shape.base
    result, pair = ir.Local(_found(frame.shape.base)), types.tuple_of(frame.shape.base.arguments)

    def suspend(body: Builder, _: ir.Expr, wait: ir.Call, leave: list[ir.Stmt]) -> list[ir.Stmt]:
        return [ir.Assign(result, body.coerce(ir.Make(pair, wait.arguments), result.type)), *leave]

    def write(body: Builder) -> None:
        ended = ops.negate(_waits_at(machine.state, len(live)))
        body.emit(ir.Assign(result, ir.Const(result.type)))
        body.emit(ir.Assign(machine.state, machine.stored_state), ir.If(ended, [ir.Return(result)]))
        body.emit(ir.Do(body.hook("touch", [machine.task])))
        body.emit(ir.Assign(machine.stored_state, ir.integer(0, INT32)))
        machine.emit(body)
        body.emit(ir.Return(result))

    machine = Machine(frame, steps, live, suspend)
    resumer = program.generate(f"resume {frame.symbol}", [machine.task], result.type, write)
    resumer.origin = generator.origin
    program.problems[resumer] += _problems_within(program, generator, set())
    return machine, resumer


def _waits_at(state: ir.Expr, count: int) -> ir.Expr:
    first = ir.Prim(types.BOOL, Op.GE, [state, ir.integer(1, INT32)])
    return ops.both([first, ir.Prim(types.BOOL, Op.LE, [state, ir.integer(count, INT32)])])


def _problems_within(
    program: Program, generator: ir.Function, seen: set[ir.Function]
) -> list[Diagnostic]:
    """List the mistakes in a generator and those that it inlines, which no call now leads to."""
    seen.add(generator)
    found = [*program.problems.get(generator, ())]
    for loop in generator.references:
        if isinstance(loop, ir.Each) and (inner := ir.callee_of(loop)) and inner not in seen:
            found += _problems_within(program, inner, seen)
    return found


@implements("resume_generator")
def _resume(site: Site) -> ir.Expr:
    def arm(body: Checker, variant: Variant, cells: Sequence[ir.Expr]) -> ir.Expr:
        assert isinstance(variant.code, ir.Function)
        return ir.Call(variant.code.result, variant.code, cells)

    cell = site.value(0)
    assert isinstance(cell.type, Class)
    function = dispatch.switch(site.body.program, "resume", [cell.type], _found(cell.type), arm)
    return ir.Call(function.result, function, [cell], site.span)


@implements("lazily")
def _lazily(site: Site) -> ir.Expr:
    body, value = site.body, site.value(0)
    own = classes.member(value.type, "__iter__")
    if isinstance(own, FunctionDecl) and not own.home.trusted:
        value = iteration.source_of(body, value, site.span)
    if not isinstance(value.type, types.Generator):
        return ir.NOTHING
    item = passed(value.type.function.result)
    return body.coerce(value, body.program.hook_type("StoredGenerator", item), site.span)
