"""Finding a type's fields and members by the names that a game writes."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.operations import members
from tidemill.compiler.check.tide.model import messages, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import values, widgets
from tidemill.compiler.frontend.tide import postponed
from tidemill.compiler.frontend.tide.spelling import spell_member
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import symbols
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl, Symbol, functions_of
from tidemill.engine.tide.index import ADVICE, EXTENSIONS


def _spellings(body: TideState, kind: Type, name: str) -> Sequence[str]:
    return (name,) if sorts.is_game_type(kind) else body.language.spellings(name)


def _hides_python_members(kind: Type) -> bool:
    """Say whether a type shows only its extension's members, and none of Python's."""
    return sorts.is_text(kind) or sorts.is_collection(kind) or bool(kind.traits.given)


def _extension(body: TideState, kind: Type) -> ClassDecl | None:
    name = kind.name if sorts.is_number(kind) else types.unreferenced(kind).hook
    if name not in EXTENSIONS:
        return None
    found = body.program.python.engine(EXTENSIONS[name])
    assert isinstance(found, ClassDecl)
    return found


def is_extension(body: TideState, kind: Type, function: FunctionDecl) -> bool:
    return function.owner is not None and function.owner is _extension(body, kind)


def field_index(body: TideState, kind: Type, name: str, span: Span) -> int | None:
    if not isinstance(kind, types.Class) or _hides_python_members(kind):
        return None
    if not sorts.is_game_type(kind):
        named = name[0].islower() and "_" not in name and not _is_extended(body, kind, name)
        return members.field_index(body, kind, name, span) if named else None
    index = kind.field_index(name)
    if index is not None and kind.fields[index].type is classes.BROKEN:
        raise AlreadyReported
    return index


def _is_extended(body: TideState, kind: Type, name: str) -> bool:
    extension = _extension(body, kind)
    spellings = _spellings(body, kind, name)
    return extension is not None and any(map(extension.body.member, spellings))


def member(body: TideState, kind: Type, name: str) -> Symbol | None:
    """Find a method, a property or a constant. The engine's methods start with a capital."""
    extension = _extension(body, kind)
    for spelling in _spellings(body, kind, name):
        found = extension.body.member(spelling) if extension else None
        found = found or (None if _hides_python_members(kind) else classes.member(kind, spelling))
        if found and (sorts.is_game_type(kind) or _fits_case(found, name)):
            return widgets.adapted(body.program, extension, found) if extension else found
    return None


def _is_method(symbol: Symbol | None) -> bool:
    return any(not function.traits.getter for function in functions_of(symbol))


def _fits_case(symbol: Symbol, name: str) -> bool:
    return isinstance(symbol, symbols.Captured) or _is_method(symbol) == name[0].isupper()


def field_names(kind: Type) -> list[str]:
    if not isinstance(kind, types.Class) or _hides_python_members(kind):
        return []
    names = [field.name for field in kind.fields]
    return (
        names
        if sorts.is_game_type(kind)
        else [spell_member(n, False) for n in names if n[0] != "_"]
    )


def _member_names(body: TideState, kind: Type) -> list[str]:
    if sorts.is_game_type(kind):
        return classes.member_names(kind)
    if isinstance(kind, types.Enum):
        return [spell_member(name, True) for name in kind.decl.numbers]
    holders = [each.decl for each in kind.lineage()] if isinstance(kind, types.Class) else []
    return field_names(kind) + [
        spell_member(name, _is_method(holder.body.member(name)))
        for holder in filter(
            None, (_extension(body, kind), *holders * (not _hides_python_members(kind)))
        )
        for name in holder.body.member_names()
        if not name.startswith("_")
    ]


def missing(body: TideState, kind: Type, name: str, span: Span) -> Exception:
    owner = span.text.rpartition(".")[0].strip()
    if kind is classes.BROKEN:
        return AlreadyReported()
    if span.text in postponed.MEMBERS:
        return postponed.refusal(span, span.text, postponed.MEMBERS)
    if span.text in ADVICE:
        return Refusal(span, f"there is no `{span.text}`", ADVICE[span.text])
    messages.require_unwrapped(body, kind, span, f"`{owner or 'this'}`")
    shown = owner if owner.isidentifier() and owner[0].isupper() else body.show(kind)
    fix = did_you_mean(name, _member_names(body, kind))
    if name.lower() in ("length", "count") and not fix:
        fix = did_you_mean(
            "count" if name.lower() == "length" else "length", _member_names(body, kind)
        )
    return Refusal(span, f"`{shown}` has no `{name}`", fix or _elsewhere(kind))


def _elsewhere(kind: Type) -> str:
    return "declare it" if sorts.is_game_type(kind) else "see the reference for its members"


def static_member(body: TideState, kind: Type, name: str, span: Span) -> ir.Expr:
    """Read an enum's member, or a constant or a property that belongs to a type."""
    if isinstance(kind, types.Enum):
        for spelling in _spellings(body, kind, name):
            if spelling in kind.decl.numbers:
                return ir.Const(kind, kind.decl.numbers[spelling])
    found = member(body, kind, name)
    if isinstance(found, symbols.Captured):
        return value_of(body, found, span)
    if any(
        function.kind == "static" and function.traits.getter for function in functions_of(found)
    ):
        return values.from_engine(body, body.call(found, [], span))
    if functions_of(found):
        raise Refusal(span, f"`{name}` is a function", f"call it: `{span.text}(...)`")
    if found or field_index(body, kind, name, span) is not None:
        message = f"`{body.show(kind)}` is a type, so it has no value for `{name}`"
        raise Refusal(span, message, f"take {messages.a(body, kind)} as a parameter, and read that")
    raise missing(body, kind, name, span)


def value_of(body: TideState, symbol: Symbol, span: Span) -> ir.Expr:
    """Return what a declared name is as a value."""
    if not isinstance(symbol, symbols.Captured):
        return body.value_of(symbol, span)
    if symbol.home.language is body.language:
        if symbol.value is None:
            raise AlreadyReported
        if not body.constants_take_assets:
            body.require_run_time(span, f"name the asset `{symbol.name}`")
    value = values.from_engine(body, body.value_of(symbol, span))
    body.borrowed[value] = None
    return value
