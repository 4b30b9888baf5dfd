"""Constant expressions: checking that one is constant, and working out its value."""

from typing import Any

from tidemill.compiler.check.core.model.program import Program, Setting
from tidemill.compiler.check.tide.model import messages, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import folding
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Definition, Namespace

LONGEST_CHAIN = 200  # Of constants that each wait for the next.


def body_at(program: Program, home: Namespace, span: Span) -> TideState:
    """Return a body for checking an expression that is in no function."""
    function = ir.Function("<constant>", [], types.NONE, origin=span)
    body = Setting(program, home).checker(function)
    assert isinstance(body, TideState)
    body.span = span
    return body


def checked(body: TideState, node: tree.Expr, kind: Type | None, what: str) -> ir.Expr:
    """Check a constant expression, and fold it if that can be done before the build."""
    with body.only_constants(what):
        value = body.expression(node, kind) if kind else body.operand(node)
    if kind is types.CHAR and value.type is not kind:
        raise messages.mismatch(body, value.type, kind, node.span, what)
    value = body.coerce(value, kind, node.span, what) if kind else value
    return folding.fold(body, value) or value


def required(body: TideState, node: tree.Expr, kind: Type | None, what: str) -> ir.Expr:
    """Check a constant expression whose value the compiler itself needs."""
    folded = folding.fold(body, checked(body, node, kind, what))
    if folded is None:
        raise Refusal(node.span, f"{what} must be known before the game runs", "write it out")
    return folded


def plain_value(
    program: Program, home: Namespace, node: tree.Expr, annotation: tree.Expr | None
) -> Any:
    """Return a constant as Python has it. A vector or a struct is a tuple."""
    body = body_at(program, home, node.span)
    kind = body.annotation(annotation) if annotation else None
    return _plain(program, required(body, node, kind, "this"))


def _plain(program: Program, value: ir.Expr) -> Any:
    if value in program.texts:
        return program.texts[value]
    if isinstance(value, ir.Make):
        return tuple(_plain(program, part) for part in value.parts)
    assert isinstance(value, ir.Const)
    live = value.type.traits.live
    return live(value.value or 0) if callable(live) else value.value


def defined(program: Program, definition: Definition) -> ir.Expr:
    """Return a `const`. One that is wrong is reported where it is declared, and only there."""
    found: dict[Definition, ir.Expr | None] = program.memo("constants", dict)
    active: list[Definition] = program.memo("constants being defined", list)
    name, span = definition.name, definition.value.span
    if definition in active:
        raise Refusal(span, f"`{name}` is defined in terms of itself", "give it a plain value")
    if len(active) > LONGEST_CHAIN:
        raise Refusal(
            span,
            f"`{name}` ends a chain of over {LONGEST_CHAIN} constants",
            "declare each before its use",
        )
    if definition not in found:
        active.append(definition)
        try:
            found[definition] = _define(program, definition)
        except Refusal as refusal:
            program.diagnostics.append(refusal.diagnostic)
        finally:
            found.setdefault(definition, None)
            active.pop()
    if (value := found[definition]) is None:
        raise AlreadyReported
    return value


def _define(program: Program, definition: Definition) -> ir.Expr:
    assert definition.annotation
    span = definition.annotation.span
    body = body_at(program, definition.home, span)
    kind = body.annotation(definition.annotation)
    sorts.check_storable(kind, span, f"`{definition.name}`")
    item = sorts.inner_types(kind)[0] if sorts.sort_of(kind) == "list" else kind
    if item.traits.handle or sorts.holds_collections(item):
        message = f"a constant cannot be `{span.text}`: it is a plain value, or a table of them"
        raise Refusal(span, message, "make it a field of a singleton, or a function's result")
    return checked(body, definition.value, kind, f"`{definition.name}`")
