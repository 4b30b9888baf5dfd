"""Records, such as components: they are stored inline, yet Python's names share them."""

from tidemill.compiler.check.core.values import references
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


def reference(body: PythonState, value: ir.Expr) -> ir.Expr:
    """Refer to a record. One that a game has just made goes to the arena, as it may be kept."""
    if name := _template_name(body, value):
        return references.boxed(body, value, name)
    if references.is_fresh(value) and not body.trusted:
        return references.boxed(body, value)
    return references.reference(body, value)


def _template_name(body: PythonState, value: ir.Expr) -> str:
    """Return the name of the module-level record that a value is a copy of, if it is one."""
    place = value
    while isinstance(place, ir.Field | ir.Then) and not _is_tuple_item(place):
        place = place.value if isinstance(place, ir.Then) else place.owner
    if name := body.program.templates.get(place):
        return name
    in_cell = isinstance(place, ir.Element) and not references.is_plain(place)
    contained = in_cell or (_is_tuple_item(place) and not body.trusted)
    return value.type.name if contained and value.type.traits.role else ""


def _is_tuple_item(place: ir.Expr) -> bool:
    is_part = isinstance(place, ir.Field | ir.Element) and isinstance(place.owner.type, types.Tuple)
    return is_part and types.is_record(place.type)


def stored(body: PythonState, value: ir.Expr, kind: Type, span: Span, what: str = "") -> ir.Expr:
    """Convert a value for a field. That copies a record, so refuse where sharing was meant."""
    if (
        not body.trusted
        and types.is_record(kind)
        and not references.is_fresh(value)
        and not isinstance(value, ir.Call)
    ):
        message = f"a field keeps its own `{kind}`, so it cannot share `{span.text}`"
        raise Refusal(span, message, f"pass it as a parameter, or store `copy({span.text})`")
    return body.coerce(value, kind, span, what)
