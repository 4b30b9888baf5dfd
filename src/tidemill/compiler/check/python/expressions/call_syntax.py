"""Calls as they are written."""

from tidemill.compiler.check.core.model import checker, inference
from tidemill.compiler.check.core.operations import members
from tidemill.compiler.check.python import forwarded
from tidemill.compiler.check.python.expressions import templates
from tidemill.compiler.check.python.inference import (
    attributes,
    empty_containers,
    module_state,
    uses,
    variables,
)
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Span


def check(body: PythonState, node: tree.Call, want: Type | None) -> ir.Expr:
    if power := _as_power(body, node):
        return body.expression(power, want)
    if not isinstance(node.callee, tree.Attribute):
        callee = body.expression(node.callee)
        uses.learn_from_factory(body, node, callee.type, want)
        result = body.call_value(callee, node.arguments, node.span, want)
    else:
        result = call_attribute(body, node.callee, node.arguments, node.span, want)
    if result.type is types.NEVER:
        body.flow = None
    return result


def _as_power(body: PythonState, node: tree.Call) -> tree.Expr | None:
    """Read `pow(a, b)` as `a ** b`, so that a modulus after it keeps it exact."""
    match node:
        case tree.Call(callee=tree.Name(text="pow"), arguments=[base, exponent]):
            is_plain = not any(a.name or isinstance(a.value, tree.Starred) for a in node.arguments)
            called = getattr(body.expression(node.callee).type, "meaning", None)
            if is_plain and called is body.program.python.stand_in("builtins.pow"):
                return tree.Binary(node.span, tree.Operator.POWER, base.value, exponent.value)
    return None


def call_attribute(
    body: PythonState,
    callee: tree.Attribute,
    arguments: checker.Arguments,
    span: Span,
    want: Type | None,
) -> ir.Expr:
    if callee.name in module_state.CHANGING:
        module_state.note_change(body, callee.owner)
    try:
        owner = body.expression(callee.owner)
    except inference.Waiting as waiting:
        empty_containers.settle_by_use(body, waiting.variable, callee, arguments)
        owner = body.expression(callee.owner)
    template = body.program.texts.get(owner, "") if callee.name in templates.METHODS else ""
    if template and (filled := templates.check(body, template, callee.name, arguments, span)):
        return filled
    if body.discovering is owner.type:
        attributes.find_attributes_of(body.program, body.discovering, callee.name)
    path = variables.path_of(body, callee)
    if body.flow and path in body.flow.narrowed:  # A field that holds a function, or else `None`.
        return body.call_value(body.expression(callee), arguments, span, want)
    name = forwarded.method_for(body, callee) if owner.type.hook == "Pattern" else callee.name
    added = [each.value.span for each in arguments] if name in uses.ADDING else []
    with uses.filling(body, callee.owner, owner.type, added):
        return members.call_member(body, owner, name, arguments, span, want)
