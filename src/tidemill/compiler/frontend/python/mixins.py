"""Several base classes, as one base and some mixins.

An instance is laid out as its one base is. Each other ancestor is a *mixin*: the class gets its own
copy of the mixin's fields and methods. A component has no base, so all of its ancestors are mixins.
"""

import abc
import dataclasses
import inspect
import typing
from types import FunctionType
from typing import Any

from tidemill._annotations import annotations_of
from tidemill.compiler.frontend.python.libraries import is_installed
from tidemill.compiler.frontend.python.live_parts import closed_over
from tidemill.engine.core.primitives.marks import traits_of

# Bases that add nothing that compiled code can see.
_EMPTY_BASES = (object, typing.Generic, typing.Protocol, abc.ABC, tuple)


def _origin(base: Any) -> Any:
    return typing.get_origin(base) or base


def _is_seen(cls: Any) -> bool:
    if not isinstance(cls, type) or cls in _EMPTY_BASES or vars(cls).get("_is_protocol"):
        return False
    return not untyped_fields(cls)


def written_bases(cls: type) -> list[Any]:
    """List the bases that matter, with any type arguments."""
    written = vars(cls).get("__orig_bases__", cls.__bases__)
    return [base for base in written if _is_seen(_origin(base))]


def untyped_fields(cls: type) -> tuple[str, ...]:
    """Name the fields of a `collections.namedtuple`, or of a class that extends one."""
    if not issubclass(cls, tuple) or any(map(annotations_of, cls.__mro__)):
        return ()
    return getattr(cls, "_fields", ())


def _can_be_mixed(base: Any) -> bool:
    def is_plain(cls: type) -> bool:
        is_foreign = is_installed(cls.__module__) or cls.__module__.startswith("tidemill.engine")
        is_generic = bool(getattr(cls, "__parameters__", ()))
        return not (is_foreign or is_generic or traits_of(cls).role)

    return isinstance(base, type) and all(map(is_plain, filter(_is_seen, base.__mro__)))


def laid_out_bases(cls: type) -> list[Any]:
    """List the bases that cannot be mixins, or else the best one. More than one is an error."""
    bases = written_bases(cls)
    if len(bases) < 2 and not traits_of(cls).role:
        return bases
    if (fixed := [base for base in bases if not _can_be_mixed(base)]) or traits_of(cls).role:
        return fixed
    # A dataclass takes its last base's fields first.
    with_fields = [b for b in bases if dataclasses.is_dataclass(b) and dataclasses.fields(b)]
    with_state = [base for base in bases if base.__init__ is not object.__init__]
    return with_fields[-1:] or with_state[:1] or bases[-1:]


def mixed_into(cls: type) -> list[type]:
    """List a class's mixins in the order of resolution, without those that its base has."""
    inherited = [each for base in laid_out_bases(cls) for each in _origin(base).__mro__]
    return [each for each in cls.__mro__[1:] if _is_seen(each) and each not in inherited]


def reorders(cls: type) -> bool:
    """Say whether `super()` may lead elsewhere than to the one base, in this class's instances."""
    return any(mixed_into(each) for each in cls.__mro__ if _is_seen(each))


def holder_of(method: FunctionType) -> object:
    """Return the class that a method which calls `super()` is written in."""
    return closed_over(inspect.unwrap(method)).get("__class__")


def calls_super(member: object) -> bool:
    function = getattr(member, "fget", None) or getattr(member, "__func__", member)
    return "__class__" in getattr(getattr(function, "__code__", None), "co_freevars", ())
