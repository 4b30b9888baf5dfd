"""Each kind of statement, sent to the module that knows it; and assignments and branches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, assert_never

from tidemill.compiler.check import (
    closures,
    coercion,
    conditions,
    failures,
    functions,
    loops,
    members,
    operators,
    patterns,
    shapes,
    special,
    storing,
    targets,
    variables,
)
from tidemill.compiler.check.annotations import is_open, passed
from tidemill.compiler.frontend.python import caching
from tidemill.compiler.syntax import scopes, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.walk import names_in
from tidemill.compiler.typed import ir, types

if TYPE_CHECKING:
    from tidemill.compiler.check.body import Body


def check_all(body: Body, nodes: Sequence[tree.Stmt]) -> None:
    """Check statements until one cannot be reached."""
    for node in nodes:
        if body.flow is None:
            return
        body.span = node.span
        with body.reporting():
            body.statement(node)


def check(body: Body, node: tree.Stmt) -> None:
    match node:
        case tree.Assign():
            _assign(body, node)
        case tree.Evaluate():
            body.emit(ir.Do(_for_effect(body, node.value)))
        case tree.If():
            _branch(body, node)
        case tree.Return():
            _return(body, node)
        case tree.Update():
            _update(body, node)
        case tree.For():
            loops.check_for(body, node)
        case tree.While():
            loops.check_while(body, node)
        case tree.Jump():
            loops.jump(body, node)
        case tree.Yield():
            want = body.function.result
            value = body.expression(node.value, want) if node.value else ir.NOTHING
            body.emit(ir.Yield(functions.give(body, value, node.span)))
        case tree.Raise():
            failures.check_raise(body, node)
        case tree.Assert():
            failures.check_assert(body, node)
        case tree.Try():
            failures.check_try(body, node)
        case tree.With():
            failures.check_with(body, node)
        case tree.Match():
            patterns.check_match(body, node)
        case tree.Delete():
            _delete(body, node)
        case tree.Define():
            name = tree.Name(node.span, node.function.name)
            _assign(body, tree.Assign(node.span, [name], node.function))
        case tree.Nonlocal():
            pass
        case tree.Special():
            special.statement(node, body)
        case tree.Unsupported():
            raise Refusal(node.span, node.message, node.fix)
        case _:
            assert_never(node)


def _for_effect(body: Body, node: tree.Expr) -> ir.Expr:
    """Check an expression whose value is dropped, and refuse one that only names what to do."""
    value = body.expression(node)
    if not (body.dialect.trusted or body.dialect.strict):
        if isinstance(value.type, types.Generator) and isinstance(node, tree.Call):
            fix = "put it after `with` or `for`"
            raise Refusal(node.span, f"`{node.span.text}` does nothing alone", fix)
        if isinstance(value.type, types.Closure) and isinstance(node, tree.Attribute):
            raise Refusal(node.span, f"`{node.span.text}` is never called", "add `()`")
    return value


def _assign(body: Body, node: tree.Assign) -> None:
    first = node.targets[0]
    if singles := _one_by_one(node):
        check_all(body, singles)
        return
    try:
        if node.annotation:
            _annotate(body, first, node.annotation)
        if node.value is None:
            return
        value = _value(body, first, node.value)
        is_sliced = isinstance(first, tree.Index) and isinstance(first.index, tree.Slice)
        runs = not node.targets[1:] and (is_sliced or isinstance(first, tree.Tuple | tree.Display))
        if isinstance(value.type, types.Generator) and not (body.dialect.trusted or runs):
            value = _kept_generator(body, node, node.value)
        if len(node.targets) > 1:
            value = body.let(coercion.natural(body, value))
        for target in node.targets:
            targets.assign(body, target, value, node.value.span)
    except (Refusal, AlreadyReported):
        for target in node.targets:
            variables.poison(body, target)
            if isinstance(target, tree.Attribute) and _is_new_field(body, target):
                assert body.discovering
                body.discovering.fields.append(
                    types.Field(target.name, shapes.BROKEN, body.discovering)
                )
        raise


def _kept_generator(body: Body, node: tree.Assign, value: tree.Expr) -> ir.Expr:
    """A generator runs where it is used, from its start, so a name for it may be used only once."""
    match node.targets:
        case [tree.Name() as name] if body.node and scopes.is_used_once(body.node, name):
            with closures.outlasting(body, value):
                return body.expression(value)
    message = "a generator can be kept only in a variable that is used once"
    raise Refusal(value.span, message, "put `list(...)` or `iter(...)` around it")


def _one_by_one(node: tree.Assign) -> list[tree.Stmt]:
    """Split `found, count = [], 0`, so that an empty container can wait for its type."""
    match node:
        case tree.Assign(targets=[tree.Tuple(items=names)], value=tree.Tuple(items=values)):
            simple = len(names) == len(values) and all(isinstance(n, tree.Name) for n in names)
            if (
                simple
                and any(map(_looks_empty, values))
                and not set(names_in(names)) & set(names_in(values))
            ):
                return [tree.Assign(node.span, [n], v) for n, v in zip(names, values)]
    return []


def _looks_empty(node: tree.Expr) -> bool:
    if isinstance(node, tree.Call):
        return isinstance(node.callee, tree.Name) and node.callee.text in ("set", "deque")
    return isinstance(node, tree.Display) and not node.items


def _is_new_field(body: Body, target: tree.Attribute) -> bool:
    if body.discovering is None or body.node is None or not isinstance(target.owner, tree.Name):
        return False
    on_self = target.owner.text == body.node.parameters[0].name
    return on_self and body.discovering.field_index(target.name) is None


def _annotate(body: Body, target: tree.Expr, annotation: tree.Expr) -> None:
    kind = storing.exact_container(body.program, body.annotation(annotation))
    if isinstance(target, tree.Attribute) and _is_new_field(body, target) and kind is not types.ANY:
        body.notes["annotated"] = True
        targets.declare_field(body, target, kind)
        body.notes.pop("annotated", None)
    elif isinstance(target, tree.Name) and not is_open(kind):
        variables.declare(body, variables.obtain(body, target), passed(kind))


def _value(body: Body, target: tree.Expr, node: tree.Expr) -> ir.Expr:
    """Check an assignment's value. An empty container waits for a later line to give its type."""
    if isinstance(node, tree.Function):
        return closures.make(body, node, lasting=True)
    plain = isinstance(node, tree.Name | tree.Constant | tree.Attribute | tree.Index)
    try:
        return body.expression(
            node,
            None if plain and not isinstance(target, tree.Name) else targets.expected(body, target),
        )
    except variables.Undetermined as problem:
        if isinstance(target, tree.Tuple):
            return body.expression(node, types.tuple_of(_held(body, each) for each in target.items))
        if not isinstance(target, tree.Name):
            if plain and (kind := targets.expected(body, target)):
                return body.expression(node, kind)
            raise
        variable = variables.obtain(body, target)
        known = body.hints.settled.get(variable.key) or (
            variable.place.type if variable.place else None
        )
        if kind := variables.fitting(problem.shape, known):
            return body.expression(node, kind)
        variable.waiting = problem.shape
        body.flow = body.flow and body.flow.assigning(variable)
        raise


def _held(body: Body, target: tree.Expr) -> types.Type:
    """Return the type that a target has had so far."""
    variable = variables.find(body, target.text) if isinstance(target, tree.Name) else None
    known = variable.place.type if variable and variable.place else targets.expected(body, target)
    return known or types.ANY


def _update(body: Body, node: tree.Update) -> None:
    unread = dict(body.unread_lanes)
    try:
        target = targets.locate(body, node.target, node.value.span)
        old = target.load()
    except variables.Waiting as waiting:
        if isinstance(node.target, tree.Name):
            callee = tree.Attribute(
                node.span, node.target, "extend" if node.operator is tree.Operator.ADD else "update"
            )
            members.call_attribute(body, callee, [tree.Argument(node.value)], node.span, None)
            return
        targets.settle_by_store(body, waiting, node.target, node.value)
        return
    body.unread_lanes |= unread if not isinstance(node.target, tree.Name) else {}
    change = body.expression(node.value, old.type if types.is_cell(old.type) else None)
    result = operators.try_method(body, old, f"__i{node.operator.stem}__", change, node.span)
    target.store(result or operators.binary(body, node.operator, old, change, node.span))


def _delete(body: Body, node: tree.Delete) -> None:
    target = node.target
    if isinstance(target, tree.Index):
        owner, arguments = body.expression(target.owner), [tree.Argument(target.index)]
        body.emit(ir.Do(members.call_member(body, owner, "__delitem__", arguments, node.span)))
    elif isinstance(target, tree.Attribute) and _is_cached(body, target):
        kept = tree.Attribute(target.span, target.owner, caching.field_name(target.name))
        targets.assign(body, kept, ir.NOTHING, node.span)
    elif isinstance(target, tree.Name) and (variable := variables.find(body, target.text)):
        body.expression(target)
        body.emit(*[ir.Assign(variable.flag, ir.FALSE)] if variable.flag else [])
        body.flow = body.flow and type(body.flow)(
            body.flow.assigned - {variable}, body.flow.narrowed
        )
    else:
        raise Refusal(node.span, "only an item or a local name can be deleted")


def _is_cached(body: Body, node: tree.Attribute) -> bool:
    owner = body.expression(node.owner).type
    return members.field_index(body, owner, caching.field_name(node.name), node.span) is not None


def recovering(body: Body, node: tree.Expr) -> conditions.Test:
    """Check a condition. If it is refused, go on as if it could be either, to check the rest."""
    with body.reporting():
        return body.condition(node)
    return conditions.plain(body, ir.Local(types.BOOL))


def _branch(body: Body, node: tree.If) -> None:
    test = recovering(body, node.condition)
    body.flow = test.yes
    chosen, after = body.block(node.body), body.flow
    body.flow = test.no
    other = body.block(node.otherwise)
    body.merge(after, body.flow)
    if test.yes and test.no:
        body.emit(ir.If(test.value, chosen, other, node.span))
    else:
        body.emit(*[ir.Do(test.value)] * (not isinstance(test.value, ir.Const)), *chosen, *other)


def _declines_equality(body: Body, node: tree.Return) -> bool:
    declines = isinstance(node.value, tree.Name) and node.value.text == "NotImplemented"
    return declines and body.node is not None and body.node.name == "__eq__"


def _return(body: Body, node: tree.Return) -> None:
    try:
        if body.node and body.node.generator:
            body.emit(ir.Return(ir.NOTHING))
            return
        result = body.function.result
        want = body.setting.aim if result is functions.UNKNOWN else result
        if _declines_equality(body, node):
            value: ir.Expr = ir.FALSE
        else:
            value = body.expression(node.value, want) if node.value else ir.NOTHING
        span = node.value.span if node.value else node.span
        body.emit(ir.Return(functions.give(body, value, span), span))
    finally:
        body.flow = None
