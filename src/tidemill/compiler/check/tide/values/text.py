"""Interpolated and joined text: what can be printed, and in which formats."""

import re

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.tide.model import messages, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import values
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span

Piece = tuple[ir.Expr, tuple[int, int], Span]  # A value, its format's letter and count, its place.
PLAIN = 0, 0


def interpolated(body: TideState, node: tree.Format) -> ir.Expr:
    pieces: list[Piece] = []
    steps: list[ir.Stmt] = []
    waits = body.node and body.node.asynchronous and values.awaits(node)
    for piece in node.pieces:
        if isinstance(piece, str):
            pieces.append((body.text(piece), PLAIN, node.span))
            continue
        value = body.operand(piece.value)
        _check_printable(body, value.type, piece.value.span)
        style = _format(body, piece.spec, value.type) if piece.spec else PLAIN
        if waits:  # Text that is half built cannot be kept.
            value = body.let(values.copied(body, value, piece.value.span), steps)
        pieces.append((value, style, piece.value.span))
    return ir.then(steps, _built(body, pieces, node.span))


def joined(body: TideState, left: ir.Expr, right: ir.Expr, span: Span) -> ir.Expr:
    """Check `+` with text on either side. Adding to the end of the newest text copies nothing."""
    for side in (left, right):
        _check_printable(body, side.type, span)
    texts = body.program.texts
    if left in texts and right in texts:
        return body.text(texts[left] + texts[right])
    first, second = (_printed(body, side, span) for side in (left, right))
    return body.method(first, "__add__", [second], span)


def _printed(body: TideState, value: ir.Expr, span: Span) -> ir.Expr:
    if sorts.is_text(value.type):
        return value
    steps: list[ir.Stmt] = []
    return ir.then(steps, _built(body, [(body.let(value, steps), PLAIN, span)], span))


def _built(body: TideState, pieces: list[Piece], span: Span) -> ir.Expr:
    texts = body.program.texts
    if all(value in texts for value, _, _ in pieces):
        return body.text("".join(texts[value] for value, _, _ in pieces))
    if len(pieces) == 1 and sorts.is_text(pieces[0][0].type):
        return pieces[0][0]
    builder = ir.Local(body.program.hook_type("builder"))
    out = ir.AddressOf(types.reference_to(builder.type), builder)
    steps: list[ir.Stmt] = [ir.Assign(builder, ir.Const(builder.type))]
    for value, style, where in pieces:
        if sorts.is_text(value.type):
            steps.append(ir.Do(body.method(out, "write", [value], where)))
        else:
            arguments = [out, value, ir.FALSE, *map(ir.integer, style)]
            steps.append(ir.Do(body.hook("write_value", arguments, where)))
    return ir.then(steps, body.method(out, "finish", [], span))


def _is_printable(kind: Type) -> bool:
    if isinstance(kind, types.Static | types.Generator) or sorts.axes_of(kind):
        return False
    if not isinstance(kind, types.Class) or sorts.is_game_type(kind):
        return True
    its = kind.traits
    if sorts.sort_of(kind) or any((its.vector, its.quaternion, its.handle, its.role, its.random)):
        return True
    return (its.generated_init or its.opaque) and not its.of_devices


def _check_printable(body: TideState, kind: Type, span: Span) -> None:
    messages.require_unwrapped(body, kind, span)
    if kind is types.NONE:
        fix = "call it in a statement of its own"
        raise Refusal(span, f"`{span.text}` has no value to print", fix)
    for part in sorts.types_within(kind):
        if part is classes.BROKEN:
            raise AlreadyReported
        if not _is_printable(part):
            fix = "print the parts that you need"
            raise Refusal(span, f"{messages.a(body, part)} cannot be printed", fix)


def _format(body: TideState, spec: tree.Expr, kind: Type) -> tuple[int, int]:
    written = spec.span.text
    found = re.fullmatch(r"([FfDdXx])([0-9]{0,2})", written)
    if not found:
        fix = "use `F2`, `D3` or `X4`; put a `?:` in parentheses"
        raise Refusal(spec.span, f"`{written}` is not a format", fix)
    lane = kind
    if kinds.is_vector(kind) or sorts.sort_of(kind) == "Rect" or kind.traits.quaternion:
        lane = next(each for each in sorts.types_within(kind) if sorts.is_number(each))
    letter = found[1].upper()
    whole = isinstance(lane, types.Int) and lane is not types.CHAR
    if not (whole or (letter == "F" and isinstance(lane, types.Float))):
        fix = "use `F0` for a whole number" if isinstance(lane, types.Float) else "leave it out"
        raise Refusal(spec.span, f"`{written}` is not a format for {messages.a(body, kind)}", fix)
    most = {"F": 17 if lane is types.FLOAT else 9, "D": 32, "X": 16 if lane is types.INT else 8}
    count = int(found[2]) if found[2] else 2 * (letter == "F")
    if count > most[letter]:
        message = f"`{written}` is too wide for {messages.a(body, kind)}"
        raise Refusal(spec.span, message, f"use at most `{letter}{most[letter]}`")
    return ord(found[1] if letter == "X" else letter), count
