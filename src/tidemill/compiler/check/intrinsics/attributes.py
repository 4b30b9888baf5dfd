"""The attributes that a name chosen at run time may pick, such as one in a template.

Code to read each is compiled whether or not it is ever picked. So those are left out that are no
values, or that only some code may read.
"""

from collections.abc import Iterable

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.operations import members
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import symbols
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


def readable(body: Checker, value: ir.Expr, span: Span) -> list[str]:
    """List the names that `getattr` can be given for a value of exactly this class."""
    kind = types.unreferenced(value.type)
    stored, declared = _names_of(kind)

    def is_value(name: str) -> bool:
        try:
            if name not in stored and not _is_data(classes.member(kind, name)):
                return False
            found = members.read(body, value, name, span).type
        except Refusal:
            return False
        if types.is_record(types.unreferenced(found)):  # To pass one on counts as changing it.
            return False
        return not isinstance(found, types.Static | types.Closure | types.Generator)

    return list(filter(is_value, dict.fromkeys([*stored, *declared])))


def _names_of(kind: Type) -> tuple[list[str], list[str]]:
    """Return the names of what each instance stores, and of its class's other members."""
    if isinstance(kind, types.Enum):
        live = getattr(kind.decl.traits.live, "__members__", {}).values()
        own = [name for member in live for name in vars(member)]
        declared = kind.decl.body.member_names() if kind.decl.body else ()
        return ["name", "value", *_public(own)], _public(declared)
    if not (isinstance(kind, types.Class) and _has_plain_attributes(kind)):
        return [], []
    fields = (f for f in kind.fields if not (f.is_flag or f.options.get("local")))
    stored = [field.name for field in fields if not members.is_internal(field)]
    return stored, [name for name in classes.member_names(kind) if kind.field_index(name) is None]


def _public(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith("_")]


def _has_plain_attributes(kind: types.Class) -> bool:
    is_container = kind.traits.typed_dict or kind.traits.container
    return not (is_container or classes.member(kind, "__getattr__"))


def _is_data(member: symbols.Symbol | None) -> bool:
    """Recognise a game's class attribute, or a property that declares no effect."""
    if isinstance(member, symbols.Property) and (getter := member.getter):
        return getter.traits.effect is None and not getter.traits.host
    return isinstance(member, symbols.Captured) and not member.home.trusted
