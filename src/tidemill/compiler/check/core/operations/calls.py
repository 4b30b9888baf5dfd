"""Calling a declared function."""

from collections.abc import Iterator
from dataclasses import replace

from tidemill.compiler.check.core.model import classes, kinds, sites
from tidemill.compiler.check.core.model.checker import Arguments, Checker, Function, given
from tidemill.compiler.check.core.model.open_types import arguments_of
from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.core.model.sites import Site
from tidemill.compiler.check.core.operations import binding, functions, off_thread, overloads
from tidemill.compiler.check.core.values import coercion, role_unions, vectors
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import scopes, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import PYTHON, FunctionDecl

SPAWNS = ("spawn", "load")


def call_function(
    body: Checker,
    callee: Function,
    receiver: ir.Expr | None,
    arguments: Arguments,
    span: Span,
    want: Type | None = None,
) -> ir.Expr:
    """Call without dispatch. `receiver` is an instance, a type, or `None` for a plain function."""
    if isinstance(callee, FunctionDecl) and (made := prefab_call(body, callee, arguments, span)):
        return made
    if isinstance(callee, FunctionDecl) and callee.traits.host and not body.trusted:
        fix = "call it at the top level of the file, and use the result here"
        raise Refusal(span, f"`{callee.name}` cannot run in compiled code", fix)
    if isinstance(callee, FunctionDecl) and callee.traits.audio:
        return off_thread.audio_effect(body, callee, arguments, span)
    if isinstance(callee, FunctionDecl) and callee.traits.primitive:
        everything = (
            given([receiver] if receiver and callee.kind == "method" else [], span) + arguments
        )
        return sites.PRIMITIVES[callee.name](Site(body, callee.name, everything, span, want))
    if isinstance(callee, FunctionDecl) and callee.traits.lanewise:
        arguments = overloads.checked(body, arguments)
        if spread := _call_lanewise(body, callee, arguments, span):
            return spread
    owner = receiver.type if receiver else None
    decl, setting, bound = overloads.resolve(body, callee, owner, arguments, span, want)
    return invoke(body, decl, setting, receiver, bound, span)


def prefab_call(
    body: Checker, callee: FunctionDecl, arguments: Arguments, span: Span, local: bool = False
) -> ir.Expr | None:
    """Check a call that spawns or loads a prefab, if this is one."""
    expand, action = body.program.expand_spawn, callee.traits.action
    return expand(body, callee, arguments, span, local) if expand and action in SPAWNS else None


def invoke(
    body: Checker,
    decl: FunctionDecl,
    setting: Setting,
    receiver: ir.Expr | None,
    bound: binding.Bound,
    span: Span,
) -> ir.Expr:
    """Call a function whose arguments are bound."""
    values, steps = list(bound.values), list[ir.Stmt]()
    if decl.kind in ("method", "class"):
        wanted = functions.receiver_type(setting, decl)
        if decl.kind == "class":
            first: ir.Expr = ir.Const(wanted)
        elif receiver is None or isinstance(receiver.type, types.Static):
            message = f"`{decl.name}` is a method, so call it on a `{setting.owner}`"
            fix = "make an instance first, and call its method"
            raise Refusal(span, message, fix)
        elif classes.is_subclass(receiver.type, wanted):
            first = ops.retype(receiver, wanted)
        else:
            first = body.coerce(receiver, wanted, span)
        values.insert(0, body.let(first, steps) if bound.steps else first)
    values = in_common_precision(values) if decl.home.trusted else values
    is_checked = not decl.home.trusted or (decl.traits.checked and decl.traits.inline)
    if body.setting.shading and is_checked:
        setting = replace(setting, shading=True)

    def call(values: list[ir.Expr]) -> ir.Expr:
        function = functions.instance(decl, setting, [value.type for value in values], span)
        return apply(body, function, decl.node, values, span)

    made = role_unions.distribute(body, values, call, span) if decl.traits.action else call(values)
    result = ir.then([*steps, *bound.steps], made)
    return ops.after(receiver, result) if receiver and decl.kind in ("static", "class") else result


def apply(
    body: Checker, function: ir.Function, node: tree.Function, values: list[ir.Expr], span: Span
) -> ir.Expr:
    if node.generator:
        made = ir.Make(body.program.memo(function, lambda: types.Generator(function)), values)
        is_games = body.language is PYTHON and not node.span.source.engine
        if (
            node.manages
            or not is_games
            or not body.program.memo(("catches", node), lambda: scopes.catches_at_yield(node))
        ):
            return made
        # Inlined, it would also catch what the loop's own body raises.
        return body.coerce(made, body.program.hook_type("StoredGenerator", function.result), span)
    if function.decl and function.decl.traits.folds:
        body.program.check(function)
        results = [each.value for each in function.nodes if isinstance(each, ir.Return)]
        if results and (answer := ops.known(results[0])) is not None:
            return ir.Const(types.BOOL, answer)
    return ir.Call(function.result, function, values, span)


def in_common_precision(values: list[ir.Expr]) -> list[ir.Expr]:
    """Give a literal that no annotation typed, as in `0.1 in xs`, the precision that it meets."""
    return coercion.adapted(values, (kind for value in values for kind in _within(value.type)))


def _within(kind: Type) -> Iterator[Type]:
    yield kind
    for each in [kind.function.result] if isinstance(kind, types.Generator) else arguments_of(kind):
        yield from _within(each)


def _call_lanewise(
    body: Checker, function: FunctionDecl, arguments: Arguments, span: Span
) -> ir.Expr | None:
    """Call a function of numbers on each lane, if any of its checked arguments is a vector."""
    values = [getattr(argument.value, "meaning", None) for argument in arguments]
    checked = [value for value in values if isinstance(value, ir.Expr)]
    if len(checked) < len(values) or not any(kinds.is_vector(value.type) for value in checked):
        return None

    def call(*lanes: ir.Expr) -> ir.Expr:
        each = [tree.Argument(tree.Known(span, lane), a.name) for lane, a in zip(lanes, arguments)]
        return body.call_function(function, None, each, span)

    return vectors.lanewise(body, checked, span, call)
