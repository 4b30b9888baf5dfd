"""The types that Tide has syntax for: `T?`, `T[N]`, `List<T>` and `fails`."""

from functools import reduce

from tidemill.compiler.check.core.model.annotations import evaluate
from tidemill.compiler.check.core.model.open_types import arguments_of, is_callable, is_open
from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.tide.model import constraints, sorts
from tidemill.compiler.check.tide.values import constants
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import NONE, Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal

LONGEST_ARRAY = 1 << 20  # In an audio function's state. See `sorts.check_copyable`.
DEEPEST_STRUCT = 8  # Of type arguments, or a struct could hold ever larger forms of itself.


def _item(setting: Setting, node: tree.Expr, where: str, is_copied: bool = True) -> Type:
    kind = sorts.written(setting, node)
    sorts.check_storable(kind, node.span, where, is_copied)
    if is_callable(kind):
        raise Refusal(
            node.span, f"{where} cannot be a function", "keep an enum, and `switch` on it"
        )
    if sorts.optional_item(kind) or sorts.axes_of(kind) or kind.traits.role:
        fix = "keep it in a struct" if sorts.optional_item(kind) else "keep its fields in a struct"
        raise Refusal(node.span, f"{where} cannot be a `{node.span.text}`", fix)
    return kind


def _optional(node: tide.OptionalOf, setting: Setting) -> Type:
    item = sorts.written(setting, node.item)
    sorts.check_storable(item, node.item.span, "an optional")
    if sorts.optional_item(item) or is_callable(item) or sorts.axes_of(item):
        raise Refusal(node.span, f"a `{node.item.span.text}` cannot be optional", "drop the `?`")
    return types.union_of((item, NONE))


def _array(node: tide.ArrayOf, setting: Setting) -> Type:
    item = _item(setting, node.item, "an array's element", is_copied=False)
    int32 = tree.Known(node.span, types.INT32)
    count = constants.plain_value(setting.program, setting.home, node.count, int32)
    if not 1 <= (total := count * sorts.elements_in(item)) <= LONGEST_ARRAY:
        message = f"an array has 1 to {sorts.LONGEST_ARRAY} elements in all, not {total}"
        raise Refusal(node.count.span, message, "use a `List` or a `Grid2`")
    return types.fixed_of(item, count)


def _applied(node: tide.Applied, setting: Setting) -> Type:
    generic = evaluate(setting, node.generic, inline=True)
    name = node.generic.span.text
    if generic is types.ANY and node.arguments:
        *given, result = node.arguments
        parameters = [_item(setting, each, "what a `Func` takes") for each in given]
        return types.open_of("Callable", [*parameters, sorts.written(setting, result)])
    if not isinstance(generic, types.Class) or types.ANY not in generic.arguments:
        raise Refusal(node.span, f"`{name}` takes no type arguments", "drop the `<...>`")
    if len(node.arguments) != len(generic.arguments):
        counts = f"{len(generic.arguments)} type arguments, not {len(node.arguments)}"
        fix = f"write it like `{name}<{', '.join(['int'] * len(generic.arguments))}>`"
        raise Refusal(node.span, f"`{name}` takes {counts}", fix)
    held = [_item(setting, argument, f"what a `{name}` holds") for argument in node.arguments]
    first = node.arguments[0].span
    if (
        sorts.sort_of(generic) in ("dict", "set")
        and not sorts.is_key(held[0])
        and not is_open(held[0])
    ):
        fix = "use an integer, a char, text, an enum, an entity or a player"
        raise Refusal(first, f"a `{first.text}` cannot be a key", fix)
    if sorts.axes_of(generic) and types.holds_cells(held[0]):
        fix = "keep text and collections in a list, and their indexes in the grid"
        raise Refusal(first, f"a grid's cell cannot be a `{first.text}`", fix)
    if sorts.is_game_type(generic) and max(map(_depth, held)) >= DEEPEST_STRUCT:
        message = f"the type arguments of `{name}` nest more than {DEEPEST_STRUCT} deep"
        raise Refusal(node.span, message, "do not use it with ever larger types")
    for variable, kind, argument in zip(generic.decl.variables, held, node.arguments):
        constraints.check(variable, kind, name, argument.span)
    return setting.program.class_type(generic.decl, held)


def _depth(kind: Type) -> int:
    return max((_depth(each) + 1 for each in arguments_of(kind)), default=0)


def _failable(node: tide.Failable, setting: Setting) -> Type:
    value, error = sorts.written(setting, node.value), sorts.written(setting, node.error)
    sorts.check_storable(error, node.error.span, "a failure")
    if value is error:
        message = f"`{node.error.span.text}` cannot be both the result and the error"
        raise Refusal(node.error.span, message, "declare an enum for the error")
    for kind, part in ((value, node.value), (error, node.error)):
        if sorts.optional_item(kind):
            message = "a function that fails takes no `?` on its result or error"
            fix = "drop the `?`, and fail where there is no value"
            raise Refusal(part.span, message, fix)
    return sorts.outcome_of(setting.program, value, error)


def evaluate_special(setting: Setting, node: tree.Special) -> Type:
    match node:
        case tide.OptionalOf():
            return _optional(node, setting)
        case tide.ArrayOf():
            return _array(node, setting)
        case tide.Applied():
            return _applied(node, setting)
        case tide.Failable():
            return _failable(node, setting)
        case tide.FieldType():
            owner = sorts.written(setting, node.owner)
            return reduce(lambda kind, index: kind.parts[index], node.path, owner)
        case tide.Broken():
            raise AlreadyReported
        case _:
            fix = "name a type, such as `int` or a struct"
            raise Refusal(node.span, f"`{node.span.text}` is not a type", fix)
