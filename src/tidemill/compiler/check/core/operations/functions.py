"""Instances of functions: one for each set of parameter types, checked when it is needed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tidemill.compiler.check.core.model import classes, containers
from tidemill.compiler.check.core.model.annotations import evaluate
from tidemill.compiler.check.core.model.checker import Checker, default_of
from tidemill.compiler.check.core.model.open_types import is_open, passed
from tidemill.compiler.check.core.model.program import UNKNOWN, Program, Setting
from tidemill.compiler.check.core.operations import binding, bodies
from tidemill.compiler.frontend.python.front import ENGINE_PACKAGE
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import NONE, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl, Storage
from tidemill.compiler.syntax.walk import names_in

DEEPEST_INFERENCE = 40
LONGEST_SYMBOL = 20_000  # Past this, a generic function is calling itself on ever larger types.


def setting_of(program: Program, decl: FunctionDecl, receiver: Type | None) -> Setting:
    """Return where a function is read. `receiver` is a method's, or the type it is called on."""
    if isinstance(receiver, types.Static) and isinstance(receiver.meaning, Type):
        receiver = receiver.meaning
    actual = receiver and types.unreferenced(receiver)
    if decl.owner is None:
        shading = bool(decl.traits.shader) and not decl.home.single
        owned = actual if decl.kind != "function" else None
        return Setting(program, decl.home, owner=owned, shading=shading)
    family = actual.lineage() if isinstance(actual, types.Class) else []
    owner = next((each for each in family if each.decl is decl.owner), None)
    if owner is None:
        unbound = [
            evaluate(Setting(program, decl.home), tree.Known(NOWHERE, v))
            for v in decl.owner.variables
        ]
        actual = owner = program.class_type(decl.owner, unbound)
    assert isinstance(actual, types.Class)
    bindings = {v: t for v, t in zip(decl.owner.variables, owner.arguments) if not is_open(t)}
    shared = decl.kind == "static" or (
        actual.by_address and decl.kind == "method" and not _gives_self(decl.node)
    )
    return Setting(program, decl.home, bindings, owner if shared else actual)


def _gives_self(function: tree.Function) -> bool:
    if isinstance(result := function.result, tree.Name):
        return result.text == "Self"
    return not isinstance(result, tree.Constant) and "Self" in names_in(result)


def aimed(setting: Setting, node: tree.Function, want: Type | None) -> Setting:
    """Tell a lambda which container its caller wants."""
    helps = node.name == "<lambda>" and want and types.is_cell(want) and not is_open(want)
    aim = want if helps else None
    return setting if aim is setting.aim else replace(setting, aim=aim)


def slots_of(setting: Setting, node: tree.Function, skip: int) -> list[binding.Slot]:
    """Describe the parameters after the first `skip`."""

    program = setting.program

    def describe(parameter: tree.Parameter) -> binding.Slot:
        kind = setting.program.resolve.of(parameter) or types.ANY
        if parameter.annotation and node.name != "__exit__":
            kind = evaluate(setting, parameter.annotation)
            if isinstance(parameter.default, tree.Constant) and parameter.default.value is None:
                kind = _or_none(setting, kind)
        if parameter.mode in ("mut", "out"):
            kind = types.reference_to(types.unreferenced(kind))
        if parameter.kind == "rest":
            is_any = setting.home.trusted or is_open(kind := containers.concrete(program, kind))
            kind = types.ANY if is_any else program.hook_type("sequence", passed(kind))
        default = default_of(setting, parameter.default) if parameter.default else None
        return binding.Slot(parameter.name, kind, default, parameter.kind)

    key = (node, setting.owner, *setting.bindings.items())
    slots: list[binding.Slot] = setting.program.memo(
        key, lambda: [describe(parameter) for parameter in node.parameters[skip:]]
    )
    return slots


def _or_none(setting: Setting, kind: Type) -> Type:
    """Read `item: Item = None` as optional."""
    return kind if setting.home.trusted or is_open(kind) else types.union_of((kind, NONE))


def signature(setting: Setting, decl: FunctionDecl) -> list[binding.Slot]:
    skip = int(decl.kind in ("method", "class"))
    return slots_of(setting, decl.node, skip)


def receiver_type(setting: Setting, decl: FunctionDecl) -> Type:
    assert setting.owner is not None
    if decl.kind == "class":
        return types.type_of(setting.owner)
    if not decl.node.parameters:
        fix = "add `self` as its first parameter, or mark it `@staticmethod`"
        raise Refusal(decl.node.span, f"`{decl.name}` is a method, so it needs `self`", fix)
    inline = not types.is_address(setting.owner)
    builds = decl.name in ("__init__", "__post_init__") and inline
    if builds or decl.node.parameters[0].mode == "mut":
        return types.reference_to(setting.owner)
    return passed(setting.owner)


def plain_instance(program: Program, decl: FunctionDecl) -> ir.Function:
    """Return a function at the types of its own annotations."""
    setting = setting_of(program, decl, None)
    kinds = [passed(slot.type) for slot in signature(setting, decl)]
    if decl.kind in ("method", "class"):
        kinds.insert(0, receiver_type(setting, decl))
    if any(map(is_open, kinds)):
        fix = "annotate each of its parameters with a class"
        raise Refusal(decl.node.span, f"`{decl.name}` is generic, so it has no one address", fix)
    return instance(decl, setting, kinds, NOWHERE)


def result_of(setting: Setting, node: tree.Function) -> Type:
    """Return what a function's annotation says it returns or yields, which may be open."""
    if node.result is None:
        return NONE if node.name == "__init__" else types.ANY
    written = node.result
    if setting.home.trusted and not setting.values:  # Then the key is all that it depends on.
        key = (node, "result", setting.owner, *setting.bindings.items())
        kind: Type = setting.program.memo(key, lambda: evaluate(setting, written))
    else:
        kind = evaluate(setting, written)
    if node.generator and isinstance(kind, types.Open):
        kind = kind.arguments[0] if kind.arguments else types.ANY
    elif node.generator and kind is not NONE:
        kind = types.ANY
    kind = containers.exact_container(setting.program, kind)
    return setting.rules.passed(bodies.result_of_call(node, kind))


def is_prebuilt(program: Program, decl: FunctionDecl) -> bool:
    """Say whether a function is compiled once, with its engine module."""
    if not decl.home.name.startswith(ENGINE_PACKAGE) or "<" in decl.symbol or "#" in decl.symbol:
        return False
    if decl.traits.inline or decl.traits.primitive or decl.traits.foreign or decl.kind == "class":
        return False
    owner = decl.owner
    if owner is None and decl.kind != "function":
        return False
    if owner and (owner.variables or (decl.kind == "method" and _has_inline_subclasses(owner))):
        return False
    setting = setting_of(program, decl, None)
    kinds = [*(slot.type for slot in signature(setting, decl)), result_of(setting, decl.node)]
    return not decl.node.generator and not any(map(is_open, kinds))


def _has_inline_subclasses(owner: ClassDecl) -> bool:
    """An inline class that inherits a method needs its own copy, for its own layout."""
    inline = (Storage.VALUE, Storage.RECORD)
    return any(
        sub.storage in inline or _has_inline_subclasses(sub) for sub in owner.body.subclasses()
    )


def instance(
    decl: FunctionDecl, setting: Setting, kinds: Sequence[Type], span: Span
) -> ir.Function:
    program = setting.program
    key = (decl, setting.aim, setting.shading, *kinds, *setting.bindings.items())
    if key not in program.instances:
        prebuilt = program.memo(decl, lambda: is_prebuilt(program, decl))
        symbol = f"{decl.symbol}({', '.join(kind.symbol for kind in kinds)})"
        symbol += ".shading" * setting.shading
        function = declare(setting, decl.node, decl.symbol if prebuilt else symbol, kinds, span)
        function.decl = decl
        program.instances[key] = function
        if decl.traits.foreign:
            function.linkage, function.symbol = "foreign", decl.symbol
        elif prebuilt:
            function.linkage, function.symbol = "shared", decl.symbol
        if function.linkage == "private" or (prebuilt and decl.home.name == program.unit):
            defer(setting, function, decl.node, 0)
        function.attributes |= {"alwaysinline"} if decl.traits.inline else set()
        function.attributes |= {"cold", "noinline"} if decl.traits.cold else set()
    return ready(program, program.instances[key], span)


def declare(
    setting: Setting, node: tree.Function, symbol: str, kinds: Sequence[Type], span: Span
) -> ir.Function:
    program = setting.program
    if len(symbol) > LONGEST_SYMBOL or len(program.checking) > DEEPEST_INFERENCE:
        fix = "have it call itself with the types that it was given"
        raise Refusal(span, f"`{node.name}` is used with types that grow without end", fix)
    if span.source.engine and program.checking:
        span = program.checking[-1].origin
    names = ["closure"] * (len(kinds) - len(node.parameters)) + [p.name for p in node.parameters]
    result = result_of(setting, node)
    parameters = [ir.Local(kind, name) for kind, name in zip(kinds, names)]
    result = UNKNOWN if is_open(result) else result
    return ir.Function(program.unique(symbol), parameters, result, origin=span)


def defer(
    setting: Setting,
    function: ir.Function,
    node: tree.Function,
    hidden: int,
    prepare: Callable[[Checker], None] | None = None,
) -> None:
    """Arrange for a body to be checked. Its first `hidden` parameters are for `prepare` to name.

    A declaration's syntax is taken only then, as it may have been edited.
    """
    setting.program.unchecked[function] = lambda: bodies.check_function(
        setting, function, function.decl.node if function.decl else node, hidden, prepare
    )


def ready(program: Program, function: ir.Function, span: Span) -> ir.Function:
    """Make sure that a function's result type is known."""
    if program.writing:
        program.users[function].add(program.writing)
    if function in program.inferring:
        bodies.assume_result(program, function)
    elif function.result is UNKNOWN:
        program.check(function)
    if function.result is UNKNOWN or function.result is classes.BROKEN:
        for first in program.problems.get(function, ()):
            blamed = (
                span if first.span.source.engine or first.span is function.origin else first.span
            )
            raise Refusal(first.span if span.source.engine else blamed, first.message, first.fix)
        raise AlreadyReported
    return function


def private_copy(program: Program, linked: ir.Function) -> ir.Function:
    """Return a prebuilt function with a body of its own, for a back end that cannot link."""
    assert linked.decl is not None
    kinds = [parameter.type for parameter in linked.parameters]
    setting = setting_of(program, linked.decl, kinds[0] if kinds else None)
    function = declare(setting, linked.decl.node, linked.symbol, kinds, linked.origin)
    function.decl = linked.decl
    defer(setting, function, linked.decl.node, 0)
    return function


def instantiate(
    program: Program, decl: FunctionDecl, arguments: Sequence[Type], span: Span = NOWHERE
) -> ir.Function:
    """Return a function at these parameter types, which stand in for its annotations."""
    setting = setting_of(program, decl, arguments[0] if arguments else None)
    return instance(decl, setting, arguments, span)
