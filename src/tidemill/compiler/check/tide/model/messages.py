"""Messages about types that do not fit."""

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.open_types import is_callable
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import BOOL, NONE, Type
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import functions_of


def a(body: TideState, kind: Type) -> str:
    """Name a type with its article, as in "an `int`"."""
    shown = body.show(kind)
    return f"{'an' if shown[0] in 'aeioAEIO' else 'a'} `{shown}`"


def require_unwrapped(body: TideState, kind: Type, span: Span, subject: str = "") -> None:
    """Refuse an optional or a failable result where its value is needed."""
    start = f"{subject or f'`{span.text}`'} is `{body.show(kind)}`"
    if sorts.is_outcome(kind):
        fix = "unwrap it with `??`, `!` or `is`, or pass the failure on with `try`"
        raise Refusal(span, f"{start}, so it may have failed", fix)
    if sorts.optional_item(kind):
        raise Refusal(span, f"{start}, so it may be `null`", "unwrap it with `??`, `!` or `is`")


def mismatch(body: TideState, given: Type, kind: Type, span: Span, what: str) -> Exception:
    if classes.BROKEN in (given, kind):
        return AlreadyReported()
    if sorts.is_outcome(given) or not sorts.optional_item(kind):
        require_unwrapped(body, given, span)
    needs = f"{what or 'this'} needs `{body.show(kind)}`"
    if isinstance(given, types.Static) and functions_of(given.meaning) and is_callable(kind):
        message = f"{needs}, but `{span.text}` has other parameters or another result"
        fix = "change its declaration, or call it from a lambda"
        return Refusal(span, message, fix)
    if isinstance(given, types.Static) or (given is NONE and span.text != "null"):
        fix = "use a value, or a call that returns one"
        return Refusal(span, f"{needs}, but `{span.text}` has no value", fix)
    return Refusal(
        span, f"{needs}, but this is `{body.show(given)}`", _fix(body, given, kind, span)
    )


def _fix(body: TideState, given: Type, kind: Type, span: Span) -> str:
    if given is NONE:
        return f"declare it as `{body.show(kind)}?`"
    if sorts.is_text(kind):
        return f'print it: `$"{{{span.text}}}"`'
    if kind is BOOL:
        return "compare it, as in `x != 0`"
    converts = all(
        isinstance(each, types.Int | types.Float | types.Enum) or kinds.is_vector(each)
        for each in (given, kind)
    )
    return (
        f"convert it with `{body.show(kind)}(...)`" if converts else "change the value or the type"
    )
