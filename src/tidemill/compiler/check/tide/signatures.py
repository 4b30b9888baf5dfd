"""Checks of declarations themselves, which hold whether or not anything uses them."""

from collections.abc import Sequence
from contextlib import suppress

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.open_types import is_callable, is_open
from tidemill.compiler.check.core.model.program import Program, Setting
from tidemill.compiler.check.core.operations import construction
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.check.tide.values import constants
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.syntax.symbols import ClassDecl, Definition, FunctionDecl

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def check_definition(program: Program, definition: Definition) -> None:
    if definition.annotation:
        constants.defined(program, definition)
    else:
        sorts.written(Setting(program, definition.home), definition.value)


def _parameter_types(program: Program, decl: FunctionDecl) -> list[Type]:
    setting = Setting(program, decl.home)
    written = (each for each in decl.node.parameters if each.name not in tide.HIDDEN)
    return [sorts.written(setting, each.annotation) for each in written if each.annotation]


def is_generic(program: Program, decl: FunctionDecl) -> bool:
    """Say whether a function is checked only as it is called, with the types of its arguments."""
    variables = decl.traits.variables or (decl.owner and decl.owner.variables)
    return bool(variables) or any(map(is_open, _parameter_types(program, decl)))


def check(program: Program, decl: FunctionDecl) -> None:
    node, setting = decl.node, Setting(program, decl.home)
    written = [each for each in node.parameters if each.name not in tide.HIDDEN]
    given = _parameter_types(program, decl)
    assert node.result
    result = sorts.written(setting, node.result)
    if decl.traits.run_as:
        return
    if result is not types.NONE:
        sorts.check_storable(result, node.result.span, "a result")
    if not is_open(result) and sorts.holds_grid(result):
        raise Refusal(node.result.span, "what holds a grid is never copied", "return the grid")
    defaulted = False
    for parameter, kind in zip(written, given):
        if kind is types.NONE:
            message = f"`{parameter.name}` cannot be a parameter of this type"
            fix = "give it a type that has values, or remove it"
            raise Refusal(parameter.span, message, fix)
        if parameter.mode != "mut":
            sorts.check_copyable(kind, parameter.span)
        if is_callable(kind) and parameter.mode != "fixed":
            raise Refusal(parameter.span, f"a `Func` cannot be `{parameter.mode}`", "remove it")
        if defaulted and not parameter.default:
            message = f"`{parameter.name}` follows a parameter that has a default"
            raise Refusal(parameter.span, message, "give it one too, or move it earlier")
        if defaulted := parameter.default is not None:
            _check_default(program, decl, parameter, kind)
    if decl.owner and decl.kind == "static":
        _check_static(_own_type(program, decl.owner), decl, given, result)


def _own_type(program: Program, decl: ClassDecl) -> types.Class:
    return classes.open_class(constants.body_at(program, decl.home, decl.span), decl)


def check_worker(program: Program, decl: FunctionDecl) -> None:
    """Refuse a parameter that is not a copy of a plain value."""
    with suppress(Refusal):  # It is reported with the rest of the signature.
        given = _parameter_types(program, decl)
        for parameter, kind in zip(decl.node.parameters, given):
            if parameter.mode != "fixed" or kind.traits.role or sorts.is_supplied(kind):
                message = f"a worker takes only copies of values, which `{parameter.name}` is not"
                fix = "pass the fields that it reads, and return its result"
                program.diagnostics.append(Diagnostic(parameter.span, message, fix))


def _check_default(
    program: Program, decl: FunctionDecl, parameter: tree.Parameter, kind: Type
) -> None:
    assert parameter.default
    span = parameter.default.span
    if parameter.mode in ("mut", "out") or kind.traits.role:
        fix = "remove the default"
        raise Refusal(span, f"`{parameter.name}` is the caller's own, so it takes no default", fix)
    if not is_open(kind):
        body = constants.body_at(program, decl.home, span)
        constants.checked(body, parameter.default, kind, f"the default of `{parameter.name}`")


def _check_static(owner: Type, decl: FunctionDecl, given: list[Type], result: Type) -> None:
    span = decl.node.span
    if not decl.traits.operator:
        if [*given, result] != [owner, owner, types.FLOAT32, owner]:
            fix = f"write `{owner} Interpolate({owner} from, {owner} to, float t)`"
            raise Refusal(span, "`Interpolate` has the wrong parameters or result", fix)
    elif owner not in given:
        fix = "declare it in the struct of one of them"
        raise Refusal(span, f"an operator of `{owner}` needs a `{owner}` among its operands", fix)
    elif decl.name in _COMPARISONS and result is not types.BOOL:
        fix = "write `bool` as its result type"
        raise Refusal(span, f"`{decl.name}` must return a `bool`", fix)


def check_distinct(program: Program, decl: FunctionDecl, earlier: Sequence[FunctionDecl]) -> None:
    """Refuse an overload whose parameters' types are those of another."""

    def form(function: FunctionDecl) -> object:
        shown = [kind.symbol for kind in _parameter_types(program, function)]
        return shown, function.traits.signature, len(function.traits.variables)

    for other in earlier:
        if form(other) == form(decl):
            message = f"`{decl.name}` is already declared with these parameter types, on line"
            raise Refusal(decl.node.span, f"{message} {other.node.span.line}", "rename one of them")


def check_class(program: Program, decl: ClassDecl) -> None:
    kind = _own_type(program, decl)
    body = constants.body_at(program, decl.home, decl.span)
    for field in kind.fields:
        with body.reporting():
            _check_field(program, kind, field)
            if not is_open(field.type):
                construction.default_value(body, field, decl.span)
    program.diagnostics += body.diagnostics


def _check_field(program: Program, owner: types.Class, field: types.Field) -> None:
    assert field.decl
    kind, span, name = field.type, field.decl.span, field.name
    sorts.check_storable(kind, field.decl.annotation.span, f"`{name}`", bool(owner.traits.role))
    role = owner.traits.role
    if kind.traits.role or sorts.is_outcome(kind):
        raise Refusal(span, f"`{name}` cannot hold a `{kind}`", "hold its `Entity`, or a struct")
    if sorts.axes_of(kind) and role not in ("component", "singleton", "scene"):
        raise Refusal(span, f"`{name}` cannot be a grid", "keep it in a component or a singleton")
    written = getattr(field.decl.default, "value", None)
    if kind.traits.handle and written and not isinstance(written, tide.Default):
        raise Refusal(written.span, f"`{name}` is an entity, so it starts null", "drop the default")
    if smooth := field.options.get("smooth"):
        if not _blends(kind, smooth):
            where = field.options["spans"]["smooth"]
            shown = field.decl.annotation.span.text
            raise Refusal(where, f"`[{where.text}]` does not go on `{shown}`", _BLENDED[smooth])


_BLENDED = {
    "snap": "remove it: views blend only floats, and what is made of them",
    "position": "it goes on a `float` or a vector of floats",
    "rotation": "it goes on a `float` or a `quaternion`",
}


def _blends(kind: Type, smooth: str) -> bool:
    if smooth == "snap":
        inner = [kind.item] if isinstance(kind, types.Fixed) else kind.parts
        own = isinstance(kind, types.Float) or classes.member(kind, "Interpolate") is not None
        return own or any(_blends(part, smooth) for part in inner)
    if smooth == "rotation":
        return isinstance(kind, types.Float) or kind.traits.quaternion
    lane = kind.parts[0] if kinds.is_vector(kind) and not kinds.is_color(kind) else kind
    return isinstance(lane, types.Float)
