"""The type that a container or a field takes from a function or a generator that is put in it.

Each of those has a type of its own, so the first would otherwise shut out all others.
"""

from tidemill.compiler.check.core.model import classes, containers, kinds, made_classes
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.open_types import arguments_of, is_open, mentions, passed
from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.core.operations import closures, functions
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl


def storable(body: Builder, kind: Type, span: Span) -> Type:
    """Replace each of a game's functions by a `Callable`, and each generator by an `Iterator`."""
    if body.trusted:
        return kind
    match kind:
        case types.Generator():
            return body.program.hook_type("StoredGenerator", passed(kind.function.result))
        case types.Tuple():
            return types.tuple_of(storable(body, each, span) for each in kind.items)
        case types.Union():
            found = types.union_of(storable(body, each, span) for each in kind.members)
            members = types.members_of(found)
            stored = [each for each in members if each.hook == "StoredFunction"]
            others = [each for each in members if each not in stored]
            if stored:
                others = [each for each in others if not kinds.is_callable(each)]
            return types.union_of([coercion.join_all(body, stored), *others])
        case types.Closure() | types.Static():
            return _as_callable(body, kind) or kind
    return kind


def storable_within(body: Builder, kind: Type, span: Span) -> Type:
    """Do the same inside containers, which suits a constant, as it can be built at either type."""
    if kind.hook not in made_classes.STORED and (parts := arguments_of(kind)):
        kind = body.program.resolve.rebuilt(kind, [storable_within(body, p, span) for p in parts])
    return storable(body, kind, span)


def has_generator(kind: Type) -> bool:
    return mentions(kind, lambda each: isinstance(each, types.Generator))


def resumable(body: Builder, value: ir.Expr, span: Span) -> ir.Expr:
    """Store each generator in a value, where each use of an inlined one would start it again."""
    if body.trusted or not has_generator(value.type):
        return value
    return body.coerce(value, storable(body, value.type, span), span)


def _as_callable(body: Builder, kind: types.Closure | types.Static) -> Type | None:
    if (found := _definition(body, kind)) is None:
        is_bound = isinstance(kind.meaning, closures.BoundMethod)
        return made_classes.any_function(body.program) if is_bound else None
    setting, node, skipped = found
    slots = functions.slots_of(setting, node, skipped)
    parameters = [passed(containers.exact_container(body.program, slot.type)) for slot in slots]
    result = functions.result_of(setting, node)
    is_plain = not node.generator and all(s.kind == "plain" and not s.default for s in slots)
    if not is_plain or any(map(is_open, (*parameters, result))):
        return made_classes.any_function(body.program)
    return made_classes.function_type(body.program, parameters, result)


def _definition(
    body: Builder, kind: types.Closure | types.Static
) -> tuple[Setting, tree.Function, int] | None:
    """Find a function's syntax, where it is read, and how many parameters are bound already."""
    match kind.meaning:
        case closures.Nested(node=node, setting=setting):
            return setting, node, 0
        case closures.BoundMethod(name=name):
            decl, owner = classes.member(kind.parts[0], name), kind.parts[0]
        case _:
            decl, owner = kind.meaning, None  # type: ignore[assignment]
    if not isinstance(decl, FunctionDecl) or decl.home.trusted:
        return None
    is_bound = decl.kind in ("method", "class")
    if is_bound and owner is None:
        return None
    return functions.setting_of(body.program, decl, owner), decl.node, int(is_bound)
