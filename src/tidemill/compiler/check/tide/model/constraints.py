"""`where T : comparable` and its kin: what a type argument must be able to do."""

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.frontend.tide.spelling import spell
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import TypeVariable

# For each constraint: the types that have it built in, the operator that gives it, and the fix.
_RULES = {
    "equatable": (sorts.has_equality, "==", "use a type that has `==`"),
    "comparable": (sorts.is_number, "<", "use a number, or a struct that declares `<`"),
    "hashable": (sorts.is_key, "", "use an integer, a char, text, an enum, an entity or a player"),
}


def check(variable: TypeVariable, kind: Type, owner: str, span: Span) -> None:
    """Refuse a type argument of `owner`. One that is still open is checked once it is known."""
    for constraint in () if is_open(kind) else variable.constraints:
        is_built_in, operator, fix = _RULES[constraint]
        if not is_built_in(kind) and not classes.member(kind, f"operator{operator}"):
            needs = f"`{owner}` needs `{variable.name}` to be {constraint}"
            raise Refusal(span, f"{needs}, and `{spell(kind.name)}` is not", fix)
