"""A class's fields, members and relatives."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import containers, learning
from tidemill.compiler.check.core.model.annotations import evaluate
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.checker import default_of
from tidemill.compiler.check.core.model.open_types import is_callable, is_open, mentions
from tidemill.compiler.check.core.model.program import Program, Setting
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Class, Field, Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, FieldDecl, FunctionDecl, Symbol
from tidemill.compiler.syntax.walk import walk

BROKEN = Type("<unknown>")  # The type of a field whose declaration was refused.


def setting_of(program: Program, kind: Class) -> Setting:
    """Return the setting in which a class's own declarations are read."""
    return Setting(program, kind.decl.home, dict(zip(kind.decl.variables, kind.arguments)), kind)


def fill(program: Program, kind: Class, shape: types.Shape) -> None:
    """Work out a class's base and fields, reporting what is wrong with them."""
    setting = setting_of(program, kind)
    shape.mixins = [program.class_type(decl) for decl in kind.decl.mixins]
    try:
        if base_node := kind.decl.body.base():
            base = evaluate(setting, base_node, inline=True)
            if not isinstance(base, Class) or not _may_inherit(kind, base):
                message = f"`{kind.decl.name}` cannot inherit from `{base}`"
                raise Refusal(kind.decl.span, message, "hold one in a field")
            shape.base = base
            shape.fields += base.fields
    except Refusal as refusal:
        program.diagnostics.append(refusal.diagnostic)
    for decl in kind.decl.body.fields():
        added = Field(decl.name, _field_type(setting, kind, decl), kind, decl)
        inherited = kind.field_index(decl.name)
        if inherited is None:
            shape.fields.append(added)
        elif decl.default:
            shape.fields[inherited] = Field(decl.name, shape.fields[inherited].type, kind, decl)


def _may_inherit(kind: Class, base: Class) -> bool:
    is_engines = base.decl.home.trusted
    return kind.decl.home.trusted or not is_engines or base.decl.traits.exception


def _field_type(setting: Setting, kind: Class, decl: FieldDecl) -> Type:
    try:
        found = evaluate(setting, decl.annotation, inline=True)
        if decl.options.get("final") and decl.default:
            found = _type_of_default(setting, decl.default)
        found = containers.concrete(setting.program, found)
        if is_open(found) and is_inferable(kind) and learning.is_learnable(found):
            found = inferred_type(setting.program, kind, decl.name, found)
        if is_open(found) and not is_open(kind):
            raise refuse_open_field(decl.span, decl.name, found)
        if _contains(found, kind):
            message = f"`{kind.decl.name}` contains itself through `{decl.name}`"
            raise Refusal(decl.span, message, "keep it in a list")
    except Refusal as refusal:
        setting.program.diagnostics.append(refusal.diagnostic)
        return BROKEN
    except AlreadyReported:
        return BROKEN
    return found


def is_inferable(kind: Class) -> bool:
    """Say whether a class's fields can take their types from their uses."""
    home = kind.decl.home
    return home.language is symbols.PYTHON and not home.trusted and not kind.arguments


def inferred_type(program: Program, kind: Class, name: str, start: Type) -> Type:
    """Return the type that uses have given a field, or else `start` with unknowns where open."""
    key = kind.decl, name
    program.learnt.inferred.add(key)
    if known := program.resolve.of(key):
        return known
    return program.resolve.opened(key, start, types.NONE) if is_open(start) else start


def _type_of_default(setting: Setting, default: tree.Expr) -> Type:
    return types.unreferenced(default_of(setting, default)(None, default.span).type)


def refuse_open_field(span: Span, name: str, found: Type) -> Refusal:
    if mentions(found, is_callable) or isinstance(found, types.Closure | types.Static):
        fix = "annotate it, as in `Callable[[int], None]`"
        return Refusal(span, f"nothing says what the function in `{name}` takes", fix)
    if isinstance(found, types.Interface):
        fix = "declare a class with those members, or annotate this with a class"
        return Refusal(span, f"no class of the game has the members of `{found}`", fix)
    fix = "give its exact type, such as `list[int]`"
    return Refusal(span, f"`{found}` does not say enough about what `{name}` holds", fix)


def _contains(holder: Type, kind: Class) -> bool:
    if kind.by_address:
        return False
    inner = [holder.item] if isinstance(holder, types.Fixed) else holder.parts
    return holder is kind or any(_contains(part, kind) for part in inner)


def member(kind: Type, name: str) -> Symbol | None:
    """Find a method, a property or a constant of a class, its bases or an enum."""
    kind = types.unreferenced(kind)
    if isinstance(kind, types.Enum):
        return kind.decl.body.member(name) if kind.decl.body else None
    if not isinstance(kind, Class):
        return None
    for decl in (kind.decl, *kind.decl.mixins):
        if found := decl.body.member(name):
            return found
    if name in kind.traits.generated:
        return None
    return member(kind.shape.base, name) if kind.shape.base else None


def member_names(kind: Type, private: bool = False) -> list[str]:
    """List a type's fields and members, with those that start with `_` only if `private`."""
    if isinstance(kind, types.Enum):
        return list(kind.decl.numbers)
    if not isinstance(kind, Class):
        return []
    names = [name for each in kind.lineage() for name in each.decl.body.member_names()]
    fields = (field.name for field in kind.fields if not field.is_flag)
    return [name for name in (*fields, *names) if private or not name.startswith("_")]


def is_subclass(kind: Type, base: Type) -> bool:
    return kind is base or (
        isinstance(kind, Class) and types.is_cell(base) and base in kind.lineage()
    )


def subclasses(program: Program, kind: Type) -> list[Class]:
    """List every class under this one, parents before their children."""
    if not isinstance(kind, Class) or not types.is_cell(kind):
        return []
    found = []
    for decl in kind.decl.body.subclasses():
        if decl.traits.lazy_subclass:
            continue
        if len(decl.variables) not in (0, len(kind.arguments)) or decl.storage is not kind.storage:
            continue
        child = program.class_type(decl, kind.arguments[: len(decl.variables)])
        if child.shape.base is kind:
            found += [child, *subclasses(program, child)]
    return found


def abstract_methods(kind: Type) -> frozenset[str]:
    return getattr(kind.traits.live, "__abstractmethods__", frozenset())


def instantiable(family: Sequence[Type]) -> Sequence[Type]:
    """Leave out the abstract classes, which no value has as its own, unless that is all of them."""
    return [each for each in family if not abstract_methods(each)] or family


def lazy_subclasses(program: Program, kind: Type) -> list[Class]:
    """Return the list of lazy subclasses that the game has used as this class, so far.

    Such a class costs a game nothing until then. Only `late` functions, which are checked after
    all others, and `TypeInfo` tell it from its base.
    """
    found: list[Class] = program.memo(("lazy_subclasses", kind), list)
    return found


def overriders(program: Program, kind: Type, name: str) -> list[Class]:
    """List the subclasses that declare a name anew, children before their parents."""
    return [
        sub
        for sub in reversed(subclasses(program, kind))
        if sub.decl.body.member(name) or any(f.name == name and f.owner is sub for f in sub.fields)
    ]


def qualified_name(kind: Type) -> str:
    """Return a type's `__qualname__`."""
    name = kind.name.partition("[")[0]
    live = getattr(kind.traits.live, "__qualname__", "")
    return live if live.endswith(f".{name}") else name


def may_change(kind: Type) -> bool:
    """Say whether a value reaches something that other code could change."""
    if kind.traits.text:
        return False
    shares = types.is_address(kind) or isinstance(kind, types.Reference)
    return shares or any(map(may_change, kind.parts))


def is_function(symbol: object) -> bool:
    return isinstance(symbol, FunctionDecl | symbols.Overloads)


def open_class(body: Builder, decl: ClassDecl) -> Class:
    """Return a generic class with its own variables as arguments."""
    unbound = [body.program.memo(v, lambda v=v: types.Variable(v)) for v in decl.variables]  # type: ignore[misc]
    return body.program.class_type(decl, unbound)


def initialiser_of(kind: Class) -> FunctionDecl | symbols.Overloads | Class | None:
    """Return the nearest `__init__`, or the nearest dataclass with a generated one."""
    for each in kind.lineage():
        if isinstance(
            written := each.decl.body.member("__init__"), FunctionDecl | symbols.Overloads
        ):
            return written
        if each.decl.traits.generated_init:
            return each
    return None


def awaits_field(body: Builder, kind: Class, name: str) -> bool:
    """Say whether other code is reading an attribute that an unchecked `__init__` assigns."""
    is_learnt = name in body.program.learnt.attributes.get(kind.decl, ())
    if is_learnt or not is_inferable(kind) or body.setting.owner in kind.lineage():
        return False
    nodes = walk([each.node.body for each in symbols.functions_of(initialiser_of(kind))])
    targets = walk([node.targets for node in nodes if isinstance(node, tree.Assign)])
    return any(isinstance(each, tree.Attribute) and each.name == name for each in targets)


def may_be_unset(kind: Class, field: types.Field) -> bool:
    """Say whether a game's field can be read before anything was stored in it."""
    if field.owner.decl.home.trusted or field.owner.traits.zeroed:
        return False
    if field.decl is None:
        return True
    if field.decl.default:
        return False
    return not isinstance(initialiser_of(kind), Class) or (
        not field.options.get("init", False) and not kind.traits.named_tuple
    )
