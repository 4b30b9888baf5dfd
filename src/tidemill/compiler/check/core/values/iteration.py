"""What can be looped over, and the loops that both languages emit."""

from collections.abc import Callable

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.learning import is_vacant
from tidemill.compiler.check.core.values import coercion, enums, optionals
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, INT, Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


def source_of(body: Builder, value: ir.Expr, span: Span) -> ir.Expr:
    """Reduce an iterable to a generator, a fixed array or a tuple of one type."""
    value = optionals.present(body, value, "'NoneType' object is not iterable", span)
    if is_vacant(value.type):
        return ops.after(value, ir.Make(types.tuple_of(()), []))
    value = enums.as_text(body, enums.as_tuple(value), span)
    if value.type.traits.flag:
        return body.hook("flags_in", [value], span)
    if classes.member(value.type, "__next__"):
        return body.hook("items_by_next", [value], span)
    if isinstance(value.type, types.Union) and kinds.is_iterable(value.type):
        return body.hook("items_of_either", [value], span)
    if classes.member(value.type, "__iter__"):
        return source_of(body, body.method(value, "__iter__", [], span), span)
    if kinds.is_indexed(value.type) and not kinds.is_tuple(value.type):
        return body.hook("items_by_index", [value], span)
    if not kinds.is_iterable(value.type):
        fix = "loop over a container, or count with `range`"
        if types.NONE in types.members_of(value.type):
            fix = "test that it is not `None` first"
        raise Refusal(span, f"a `{value.type}` cannot be looped over", fix)
    return value if isinstance(value.type, types.Generator) else uniform(body, value, span)


def item_type(body: Builder, kind: Type, span: Span) -> Type:
    kind = source_of(body, ir.Local(kind), span).type
    if isinstance(kind, types.Generator):
        return kind.function.result
    return kind.item if isinstance(kind, types.Fixed) else next(iter(kind.parts), types.NEVER)


def uniform(body: Builder, owner: ir.Expr, span: Span) -> ir.Expr:
    """Give all of a tuple's items one type, so that any of them can be picked at run time."""
    parts = owner.type.parts
    if len(set(parts)) <= 1:
        return owner
    return body.coerce(owner, types.tuple_of([coercion.join_all(body, parts)] * len(parts)), span)


def count(
    body: Builder,
    start: ir.Expr,
    stop: ir.Expr,
    step: int,
    each: Callable[[ir.Expr], list[ir.Stmt]],
) -> None:
    """Emit a loop over a range, in the form that LLVM can count and vectorise."""
    counter, label = ir.Local(INT), ir.Label()
    body.emit(ir.Assign(counter, start))
    stop, before = body.let(stop), Op.LT if step > 0 else Op.GT
    more = ir.Prim(BOOL, before, [counter, stop])
    stepped = ir.Prim(INT, Op.ADD, [counter, ir.integer(step)])
    advance: list[ir.Stmt] = [ir.Assign(counter, stepped)]
    if _may_wrap(body, stop, step):
        advance.insert(0, ir.If(ir.Prim(BOOL, before, [stepped, counter]), [ir.Leave(label)]))
    body.emit(ir.Loop(label, [ir.If(more, [], [ir.Leave(label)]), *each(counter), *advance]))


def _may_wrap(body: Builder, stop: ir.Expr, step: int) -> bool:
    """Say whether the step after a range's last number could pass the end of the integers."""
    if abs(step) == 1 or body.trusted:
        return False
    beyond = (stop.value or 0) + step if isinstance(stop, ir.Const) else None
    return beyond is None or INT.wrap(beyond) != beyond


def poll(body: Builder, span: Span) -> list[ir.Stmt]:
    """Let Ctrl-C stop a loop that may never end."""
    if body.trusted:
        return []
    return [ir.If(ir.Prim(BOOL, Op.INTERRUPTED), [body.fail("fail_interrupted", [], span)])]
