"""Where a call may stand."""

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.tide.model import messages, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl


def check_callable(decl: FunctionDecl, span: Span) -> None:
    fix = "move its code to a function, and call that"
    if caller := decl.traits.called_by:
        raise Refusal(span, f"`{decl.name}` is called only by {caller}", fix)
    if role := decl.traits.run_as or decl.traits.shader:
        raise Refusal(span, f"`{decl.name}` is a {role}, which only the engine runs", fix)


def check_positional(name: str, node: tree.Call) -> None:
    for argument in node.arguments:
        if argument.name:
            message = f"`{name}` takes no named arguments"
            raise Refusal(argument.value.span, message, f"drop `{argument.name}:`")


def check_comparable(body: TideState, name: str, item: Type, span: Span) -> None:
    if not sorts.has_equality(item) and not kinds.is_vector(item):
        fix = "loop over the list, and compare the fields that matter"
        raise Refusal(span, f"`{name}` needs `==`, which {messages.a(body, item)} lacks", fix)


def check_position(body: TideState, decl: FunctionDecl, name: str, span: Span) -> None:
    """Refuse a call in a constant, or one that must run where it might not."""
    traits = decl.owner.traits | decl.traits if decl.owner else decl.traits
    if not decl.traits.constant or traits.random:
        body.require_run_time(span, f"call `{name}`")
    action = traits.action or traits.acts
    if body.conditional and (action in ("spawn", "load") or traits.unconditional):
        fix = "call it in a statement of its own, under an `if`"
        raise Refusal(span, f"`{name}` cannot go {body.conditional}", fix)
