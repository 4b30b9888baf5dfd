"""Storing a function, a closure or a bound method as a `Callable`, and calling what was stored."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import kinds, learning, made_classes
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.checker import Checker, given
from tidemill.compiler.check.core.model.made_classes import Variant
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.operations import binding, construction
from tidemill.compiler.check.core.stored import dispatch
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, NONE, Class, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal


def store(body: Builder, value: ir.Expr, base: Class) -> ir.Expr | None:
    """Put anything that can be called in a cell. Its signature is checked with the call's arm."""
    kind, program = value.type, body.program
    if not kinds.is_callable(kind) or isinstance(kind, types.Code):
        return None
    if _shares_stack(kind):
        fix = "define it with `def`, in the function that owns the variable"
        raise Refusal(body.span, "this function shares a variable that may end before it", fix)
    span = body.function.origin if body.span.source.engine else body.span
    variant = made_classes.function_variant(program, base, kind, span, body.setting.home)
    if not variant.fields:
        only: ir.Expr = program.memo(("only", variant), lambda: ir.Data(variant, []))
        return ops.after(value, ops.retype(only, base))
    steps: list[ir.Stmt] = []
    parts = coercion.items_of(body, value, steps) if isinstance(kind, types.Closure) else [value]
    return ir.then(steps, ops.retype(construction.allocated(body, variant, parts, span), base))


def _shares_stack(kind: Type) -> bool:
    return isinstance(kind, types.Closure) and any(
        isinstance(part, types.Pointer) or _shares_stack(part) for part in kind.parts
    )


def _held(variant: Variant, cell: ir.Expr) -> ir.Expr:
    """Take the function out of its cell."""
    kind = variant.code
    assert isinstance(kind, Type) and isinstance(cell.type, Class)
    parts = [ir.field_of(cell, index) for index in range(len(cell.type.fields))]
    if isinstance(kind, types.Closure):
        return ir.Make(kind, parts)
    return parts[0] if parts else ir.Const(kind)


@implements("__call__")
def _call(site: Site) -> ir.Expr:
    cell = site.value(0)
    base = cell.type
    assert isinstance(base, Class)
    parameters, result = base.arguments
    if parameters is NONE:
        return _call_any(site, cell)

    def arm(body: Checker, variant: Variant, values: Sequence[ir.Expr]) -> ir.Expr:
        arguments = given(values[1:], variant.span)
        called = body.call_value(_held(variant, values[0]), arguments, variant.span, result)
        if result is NONE and not isinstance(called.type, types.Generator):
            return ir.then([ir.Do(called)], ir.NOTHING)
        return body.coerce(called, result, variant.span, f"the result of a `{base}`")

    slots = [binding.Slot(f"argument {n}", kind) for n, kind in enumerate(parameters.parts, 1)]
    steps: list[ir.Stmt] = []
    cell = site.body.let(cell, steps)
    bound = binding.bind(site.body, base.name, slots, site.arguments[1:], site.span)
    function = dispatch.switch(site.body.program, "call", [base, *parameters.parts], result, arm)
    call = ir.Call(result, function, [cell, *bound.values], site.span)
    return ir.then([*steps, *bound.steps], call)


def _call_any(site: Site, cell: ir.Expr) -> ir.Expr:
    """Call a function that has no signature. Each variant is compiled for these arguments.

    Its result is whatever those return, as the last round of checking learnt.
    """
    program, arguments = site.body.program, site.arguments[1:]
    values = [coercion.natural(site.body, value) for value in site.values(1)]
    if vacant := next((each for each in values if learning.is_vacant(each.type)), None):
        return vacant
    names = [each.name for each in arguments]
    name = f"call({', '.join(f'{n}: {value.type}' for n, value in zip(names, values))})"
    key = ("result of a stored function", name)
    known = program.resolve.of(key)
    result = known or program.resolve.opened(key, types.ANY, NONE)

    def arm(body: Checker, variant: Variant, values: Sequence[ir.Expr]) -> ir.Expr:
        span, before = variant.span, program.resolve.of(key)
        passing = [tree.Argument(tree.Known(span, v), n) for v, n in zip(values[1:], names)]
        called = coercion.natural(body, body.call_value(_held(variant, values[0]), passing, span))
        if isinstance(kind := called.type, types.Generator):
            kind = program.hook_type("StoredGenerator", kind.function.result)
        elif isinstance(kind, types.Closure):
            kind = made_classes.any_function(program)
        wider = coercion.join(body, before or types.NEVER, kind)
        if not learning.is_vacant(kind) and wider is not before:
            program.learnt.teach(key, wider, span)
        return body.coerce(called, result, span) if known else ops.after(called, ir.Const(result))

    kinds = [cell.type, *(value.type for value in values)]
    function = dispatch.switch(program, name, kinds, result, arm, lenient=True)
    return ir.Call(result, function, [cell, *values], site.span)


@implements("same_function")
def _same_function(site: Site) -> ir.Expr:
    def arm(body: Checker, variant: Variant, cells: Sequence[ir.Expr]) -> ir.Expr:
        first, second = cells
        alike = _identical(_held(variant, first), _held(variant, ops.retype(second, first.type)))
        return ops.both([ops.is_exactly(second, first.type), alike])

    cells = site.values()
    function = dispatch.switch(site.body.program, "compare", [c.type for c in cells], BOOL, arm)
    return ir.Call(BOOL, function, cells, site.span)


def _identical(first: ir.Expr, second: ir.Expr) -> ir.Expr:
    kind = first.type
    if kind.parts:
        pairs = ((ops.part_of(first, i), ops.part_of(second, i)) for i in range(len(kind.parts)))
        return ops.both([_identical(*pair) for pair in pairs])
    if types.is_address(kind) or kinds.is_number(kind) or isinstance(kind, types.Enum):
        return ir.Prim(BOOL, Op.EQ, [first, second])
    return ir.Const(BOOL, not isinstance(kind, types.Fixed | types.Lanes))
