"""Live classes and enums as declarations."""

from __future__ import annotations

import enum
import re
import sys
import typing
from collections.abc import Callable
from functools import cached_property
from typing import Any

from tidemill._annotations import annotations_of
from tidemill.compiler.frontend.python import aliases, mixins
from tidemill.compiler.frontend.python.class_bodies import LiveBody
from tidemill.compiler.frontend.python.class_facts import (
    children,
    descendants,
    engine_mixins,
    generates_init,
    is_written,
)
from tidemill.compiler.frontend.python.namespaces import Globals
from tidemill.compiler.syntax import symbols
from tidemill.compiler.syntax.symbols import ClassDecl, EnumDecl, Storage
from tidemill.engine.core.primitives.marks import Traits, traits_of


def declare_class(cls: type, home: Globals, symbol: str) -> ClassDecl:
    traits = home.traits | Traits(live=cls, match_args=getattr(cls, "__match_args__", ()))
    for base in reversed(cls.__mro__):
        traits |= traits_of(base)
    traits.name = traits_of(cls).name
    if given := getattr(cls, "__dataclass_params__", None):
        traits |= Traits(dataclass=True, order=given.order, frozen=given.frozen)
        traits.generated_init = generates_init(cls)
        inherited = (getattr(base, "__dataclass_params__", None) for base in cls.__mro__)
        traits.eq = any(each and each.eq for each in inherited)
        traits.hashed = given.unsafe_hash or (given.frozen and given.eq)
        own = (name for name in ("__repr__", "__eq__") if name in vars(cls))
        traits.generated = tuple(name for name in own if not is_written(vars(cls)[name]))
    if issubclass(cls, tuple):
        traits |= Traits(dataclass=True, generated_init=True, named_tuple=True)
        traits |= Traits(eq=True, order=True, frozen=True, hashed=True)
    orderings = (getattr(cls, name) for name in ("__le__", "__ge__"))
    traits.total_ordering = any(getattr(f, "__module__", "") == "functools" for f in orderings)
    traits.exception |= issubclass(cls, BaseException)
    if any(isinstance(each, typing.TypeVarTuple) for each in getattr(cls, "__parameters__", ())):
        traits.variadic = True
    storage = Storage(traits.storage or ("value" if _fits_inline(cls, traits) else "cell"))
    home = home.within({each.__name__: each for each in vars(cls).get("__type_params__", ())})
    body = LiveBody(cls, home)
    variables: Any = [home.front.symbol_of(v) for v in getattr(cls, "__parameters__", ())]
    variables += map(symbols.TypeVariable, mixins.untyped_fields(cls))
    body.decl = ClassDecl(cls.__name__, symbol, body.span, home, storage, body, traits, variables)
    before: Any = [home.front.symbol_of(mixin) for mixin in engine_mixins(cls, home)]
    body.decl.mixins = before
    if not home.trusted and (mixers := _mixers(cls, home)):
        body.decl.as_mixin = symbols.ProtocolDecl(cls.__name__, symbol, mixers)
    return body.decl


def _mixers(mixin: type, home: Globals) -> Callable[[], list[ClassDecl]] | None:
    """Return what lists the classes that an annotation covers, if it names a mixin."""
    family = [
        each for each in dict.fromkeys(descendants(mixin)) if home.front.is_current(each, mixin)
    ]
    found = [each for each in family if mixin in mixins.mixed_into(each)]
    if not found:
        return None
    found += [each for each in children(mixin) if mixins.laid_out_bases(each) == [mixin]]
    if "__init__" in vars(mixin):  # It may have instances of its own.
        found = [mixin, *(each for each in found if mixin in mixins.mixed_into(each))]
    declare: Any = home.front.symbol_of
    return lambda: [declare(each) for each in found]


def declare_enum(cls: type[enum.Enum], home: Globals, symbol: str) -> EnumDecl:
    values = {name: member.value for name, member in cls.__members__.items()}
    traits = traits_of(cls) | Traits(
        live=cls,
        int_enum=issubclass(cls, int),
        flag=issubclass(cls, enum.Flag),
        str_enum=issubclass(cls, str),
        valued=issubclass(cls, float | tuple),
        shows_value=issubclass(cls, enum.ReprEnum),
    )
    body = LiveBody(cls, home)
    if all(type(value) is int and -(1 << 63) <= value < 1 << 63 for value in values.values()):
        bits = 32 if all(-(1 << 31) <= value < 1 << 31 for value in values.values()) else 64
        return EnumDecl(cls.__name__, symbol, home, values, None, bits, traits, body)
    places = {member: place for place, member in enumerate(cls)}
    numbers = {name: places[member] for name, member in cls.__members__.items()}
    return EnumDecl(cls.__name__, symbol, home, numbers, values, 32, traits, body)


def _fits_inline(cls: type, traits: Traits) -> bool:
    """A frozen class is stored inline, unless it has relatives or its fields lead back to it."""
    has_relatives = mixins.written_bases(cls) or descendants(cls)
    if not traits.frozen or (has_relatives and not mixins.untyped_fields(cls)):
        return False
    if any(isinstance(member, cached_property) for member in vars(cls).values()):
        return False
    seen: set[object] = set()
    pending = _named_types(cls)
    while pending:
        named = pending.pop()
        if named is cls:
            return False
        if named not in seen:
            seen.add(named)
            pending += _named_types(named)
    return True


def _named_types(kind: Any) -> list[Any]:
    """List the frozen classes and the aliases that a frozen class or an alias mentions."""
    if isinstance(kind, type):
        frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
        if not (frozen or issubclass(kind, tuple)):
            return []
        scope = getattr(sys.modules.get(kind.__module__), "__dict__", {}) | {kind.__name__: kind}
        written = map(str, annotations_of(kind).values())
        words = re.findall(r"\w+", " ".join(text for text in written if "ClassVar" not in text))
        mentioned = [scope.get(word) for word in words]
    else:
        mentioned = list(typing.get_args(kind))
    return [each for each in mentioned if isinstance(each, type) or aliases.is_alias(each)]
