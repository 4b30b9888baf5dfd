"""What a type is to a world."""

from collections.abc import Iterator
from typing import NamedTuple

from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Class, Type
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl
from tidemill.engine.core.primitives.marks import Traits

Path = tuple[int, ...]  # Field indexes, from a whole value down.

ON_ENTITIES = ("component", "scene")


class Watch(NamedTuple):
    """A field whose changes an event announces."""

    owner: ClassDecl
    path: Path


def watch_of(event: Type) -> Watch | None:
    """Return the field that a `Changed` event is about."""
    fields = event.fields if isinstance(event, Class) else []
    return fields[0].options.get("watch") if fields else None


def class_traits(kind: Type) -> Traits:
    """Return the traits of a class, or of the class that a reference or a type value names."""
    kind = subject_of(kind)
    return kind.traits if isinstance(kind, Class) else Type.traits


def subject_of(kind: Type) -> Type:
    """Look through a reference, or through the type of a type that is used as a value."""
    if isinstance(kind, types.Static) and isinstance(kind.meaning, Type):
        kind = kind.meaning
    return types.unreferenced(kind)


def role_of(kind: Type) -> str:
    return class_traits(kind).role


def is_local(kind: Type) -> bool:
    """Say whether a class, a handle or a tuple of components belongs to the local world."""
    if isinstance(kind, types.Tuple | types.Union):
        return any(map(is_local, kind.parts))
    if isinstance(kind, Class) and class_traits(kind).given == "query":
        return any(map(is_local, kind.arguments))
    return class_traits(kind).local or class_traits(kind).handle == "local"


def queried(query: Type) -> list[Type]:
    """Return a query's components. One with only local filters has `LocalEntity` in their place."""
    assert isinstance(query, Class)
    return [types.unreferenced(kind) for kind in query.arguments if not class_traits(kind).handle]


def side_name(kind: Type) -> str:
    return "local" if is_local(kind) else "match"


def fields_along(kind: Type, path: Path) -> Iterator[types.Field]:
    """List the named fields that a path goes through."""
    for index in path:
        if isinstance(kind, Class):
            yield kind.fields[index]
        kind = kind.parts[index]


def type_at(kind: Type, path: Path) -> Type:
    for index in path:
        kind = kind.parts[index]
    return kind


def is_local_field(kind: Type, path: Path) -> bool:
    return any(field.options.get("local") for field in fields_along(kind, path[:1]))


def overlaps(first: Path, second: Path) -> bool:
    """Say whether one path leads to or through the other."""
    return first[: len(second)] == second[: len(first)]


def shown_path(kind: Type, path: Path) -> str:
    """Name a component's field as `Body.position`, or with no path the component."""
    return ".".join([kind.name, *(field.name for field in fields_along(kind, path[:1]))])


def method_named(kind: Class, name: str) -> FunctionDecl | None:
    """Find a method that the engine calls, however the class's language spells it."""
    found = kind.decl.body.member(name) or kind.decl.body.member(name.capitalize())
    return found if isinstance(found, FunctionDecl) else None


def holds_only_text(kind: Type) -> bool:
    """Say whether a value has no cells but those of text, which never change."""
    if class_traits(kind).text or not types.holds_cells(kind):
        return True
    return bool(kind.parts) and all(map(holds_only_text, kind.parts))
