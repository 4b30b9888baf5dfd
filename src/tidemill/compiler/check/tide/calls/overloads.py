"""Fitting arguments to a function's parameters, and choosing among overloads."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.model.annotations import evaluate
from tidemill.compiler.check.core.model.open_types import arguments_of, is_callable, is_open
from tidemill.compiler.check.core.operations import functions
from tidemill.compiler.check.core.operations.overloads import viable
from tidemill.compiler.check.core.values import coercion, generics
from tidemill.compiler.check.tide.expressions import assignments, lambdas, paths
from tidemill.compiler.check.tide.model import constraints, messages, sorts
from tidemill.compiler.check.tide.model.fits import Callee, Fit, Given, Parameter, parameters_of
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import values
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl


def given(body: TideState, argument: tree.Argument) -> Given:
    node = argument.value
    found = Given(node, argument.name)
    inner = node.target if isinstance(node, tide.Output) else node
    if isinstance(inner, tide.Declare):
        found.type = body.annotation(inner.annotation) if inner.annotation else None
    elif not values.is_untyped(inner) and not (
        inner is not node and assignments.is_discard(body, inner)
    ):
        found.place = paths.locate(body, inner)
        found.type = found.place.type
    found.written = len(body.writes)
    return found


def choose(body: TideState, callee: Callee, arguments: Sequence[Given]) -> Fit:
    name, span, candidates, receiver = callee.name, callee.span, callee.candidates, callee.owner

    def placed(decl: FunctionDecl) -> Fit:
        setting = functions.setting_of(body.program, decl, receiver)
        fit = Fit(decl, setting, parameters_of(setting, decl))
        _place(body, name, fit, arguments, span)
        return fit

    def typed(fit: Fit) -> Fit:
        _infer(body, callee, fit, arguments)
        for argument, index in zip(arguments, fit.targets):
            _check(body, name, argument, fit.parameters[index], fit.decl)
        return fit

    fits = viable(viable(candidates, placed), typed)
    best = [f for f in fits if not any(_beats(body, other, f, arguments) for other in fits)]
    if len(best) == 1 or (best and candidates[0].home.trusted):
        return best[0]
    shown = ", ".join(body.show(a.type) if a.type else a.node.span.text for a in arguments)
    listed = [fit.decl for fit in best] or candidates
    forms = " or ".join(_form(body, decl, receiver) for decl in listed)
    problem = "more than one form" if best else "no form"
    raise Refusal(span, f"{problem} of `{name}` takes ({shown})", f"it takes {forms}")


def _form(body: TideState, decl: FunctionDecl, receiver: Type | None) -> str:
    parameters = parameters_of(functions.setting_of(body.program, decl, receiver), decl)
    shown = (
        f"{each.mode} {body.show(_as_written(each.type, decl))} {each.slot.name}".strip()
        for each in parameters
        if each.slot.kind != "keyword"
    )
    return f"({', '.join(shown)})"


def _as_written(kind: Type, decl: FunctionDecl) -> Type:
    return types.INT32 if kind is types.INT and decl.home.trusted else kind


def _place(body: TideState, name: str, fit: Fit, arguments: Sequence[Given], span: Span) -> None:
    slots = [parameter.slot for parameter in fit.parameters]
    plain = [index for index, slot in enumerate(slots) if slot.kind == "plain"]
    rest = [index for index, slot in enumerate(slots) if slot.kind == "rest"]
    names = {slot.name: index for index, slot in enumerate(slots) if slot.kind != "rest"}
    for position, argument in enumerate(arguments):
        where = argument.node.span
        if argument.name is None:
            if position and arguments[position - 1].name:
                fix = "name it too, or put it before the named ones"
                raise Refusal(where, "an argument with no name cannot follow a named one", fix)
            if position >= len(plain) and not rest:
                fix = f"it takes {', '.join(slots[each].name for each in plain) or 'none'}"
                raise Refusal(where, f"`{name}` is given too many arguments", fix)
            fit.targets.append(plain[position] if position < len(plain) else rest[0])
            continue
        trusted = fit.decl.home.trusted
        spelt = body.language.spellings(argument.name) if trusted else (argument.name,)
        index = next((names[each] for each in spelt if each in names), None)
        if index is None:
            fix = did_you_mean(argument.name, names, f"it has {', '.join(names) or 'none'}")
            raise Refusal(where, f"`{name}` has no parameter `{argument.name}`", fix)
        if index in fit.targets:
            raise Refusal(where, f"`{name}` is given `{argument.name}` twice", "keep one")
        fit.targets.append(index)
    for index in plain:
        if index not in fit.targets and slots[index].default is None:
            fix = f"pass {messages.a(body, fit.parameters[index].type)} for it"
            raise Refusal(span, f"`{name}` needs an argument for `{slots[index].name}`", fix)


def type_slots(fit: Fit) -> list[Parameter]:
    """List the parameters of an engine's function that take the `T` of `Get<T>(...)`."""
    keywords = (each for each in fit.parameters if each.slot.kind == "keyword")
    return [each for each in keywords if isinstance(each.slot.type, types.Static)]


def _infer(body: TideState, callee: Callee, fit: Fit, arguments: Sequence[Given]) -> None:
    """Bind the function's type variables, and put what they stand for in its parameters."""
    name, span, type_arguments = callee.name, callee.span, callee.type_arguments
    decl, solver = fit.decl, generics.Solver(body, span)
    trusted = decl.home.trusted
    own = [evaluate(fit.setting, tree.Known(span, v)) for v in decl.traits.variables]
    own += [each.slot.type.meaning for each in type_slots(fit)]  # type: ignore[attr-defined]
    if type_arguments and len(type_arguments) != len(own):
        fix = f"write {len(own)} between `<` and `>`" if own else "drop the `<...>`"
        raise Refusal(span, f"`{name}` takes {len(own) or 'no'} type arguments", fix)
    for variable, kind in zip(own, type_arguments):
        solver.match(variable, kind, firm=True)
    for argument, index in zip(arguments, fit.targets):
        parameter, given = fit.parameters[index], argument.type
        pattern = solver.apply(parameter.type) if type_arguments else parameter.type
        if given is None or not is_open(pattern):
            continue
        if is_callable(pattern) and not trusted:
            signature = lambdas.signature_of(body, given, span)
            for pair in zip(arguments_of(pattern), arguments_of(signature) if signature else ()):
                solver.match(*pair, firm=True)
            continue
        if not solver.match(pattern, given, firm=not trusted or pattern in own):
            raise _mismatch(body, name, argument, parameter)
        bound = solver.apply(pattern)
        if not trusted and given not in (bound, sorts.optional_item(bound)):
            both = f"`{body.show(bound)}` and `{body.show(given)}`"
            message = f"`{name}` cannot take both {both} as `{body.show(pattern)}`"
            raise Refusal(argument.node.span, message, f"name the type, as in `{name}<float>(...)`")
    for variable in own:
        if is_open(solver.apply(variable)):
            message = f"nothing says what `{variable}` is in this call of `{name}`"
            raise Refusal(span, message, f"name it, as in `{name}<{variable}>(...)`")
    for declared, variable in zip(decl.traits.variables, own):
        constraints.check(declared, solver.apply(variable), name, span)
    firm_bindings = {v: kind for v, kind in solver.bindings.items() if v in solver.firm}
    fit.setting = fit.setting.binding(firm_bindings)
    for parameter in fit.parameters:
        parameter.type = generics.substitute(body.program, parameter.type, firm_bindings)


def _mismatch(body: TideState, name: str, argument: Given, parameter: Parameter) -> Exception:
    assert argument.type
    what = f"`{parameter.slot.name}` of `{name}`"
    return messages.mismatch(body, argument.type, parameter.type, argument.node.span, what)


def _check(
    body: TideState, name: str, argument: Given, parameter: Parameter, decl: FunctionDecl
) -> None:
    span, kind = argument.node.span, parameter.type
    if isinstance(argument.node, tide.Output) != (parameter.mode == "out"):
        if parameter.mode == "out":
            message = f"`{parameter.slot.name}` of `{name}` is an `out` parameter"
            raise Refusal(span, message, f"write `out {span.text}`")
        raise Refusal(span, f"`{parameter.slot.name}` of `{name}` is not `out`", "remove `out`")
    if argument.type is None:
        if not isinstance(argument.node, tide.Output) and not _suits(argument.node, kind):
            message = f"`{parameter.slot.name}` of `{name}` needs `{body.show(kind)}`"
            fix = f"pass {messages.a(body, kind)}"
            raise Refusal(span, f"{message}, but this is `{span.text}`", fix)
    elif is_callable(kind) and not decl.home.trusted:
        if not lambdas.fits(body, argument.type, kind, span):
            raise _mismatch(body, name, argument, parameter)
    elif is_open(kind) or _goes_by_lanes(argument, decl):
        lane = argument.type.parts[0] if kinds.is_vector(argument.type) else argument.type
        if decl.traits.lanewise and not sorts.is_number(lane):
            raise messages.mismatch(body, argument.type, types.FLOAT32, span, f"`{name}`")
    elif parameter.mode and argument.type is not kind:
        message = f"`{parameter.slot.name}` of `{name}` changes {messages.a(body, kind)}"
        fix = f"pass a `mut` variable that is exactly {messages.a(body, kind)}"
        raise Refusal(span, f"{message}, but this is `{body.show(argument.type)}`", fix)
    elif not _converts(body, argument, kind):
        shown = Parameter(parameter.slot, "", _as_written(kind, decl))
        raise _mismatch(body, name, argument, shown)


def _goes_by_lanes(argument: Given, decl: FunctionDecl) -> bool:
    return decl.traits.lanewise and argument.type is not None and kinds.is_vector(argument.type)


def _suits(node: tree.Expr, kind: Type) -> bool:
    """Say whether an untyped argument can go to a parameter. It never affects the ranking."""
    inner = sorts.optional_item(kind) or kind
    match node:
        case tree.Constant():
            return types.NONE in types.members_of(kind)
        case tree.Function():
            return is_callable(kind)
        case tide.Implied():
            return isinstance(inner, types.Enum) or inner.traits.frozen
        case tide.Items():
            return isinstance(inner, types.Fixed | types.Open) or sorts.is_collection(inner)
        case _:
            return True


def _converts(body: TideState, argument: Given, kind: Type) -> bool:
    assert argument.type
    is_literal = (
        argument.place
        and argument.place.slot is None
        and argument.place.value.type is argument.type
    )
    sample = argument.place.value if argument.place and is_literal else ir.Local(argument.type)
    return coercion.attempt(body, sample, kind) is not None


def _beats(body: TideState, one: Fit, other: Fit, arguments: Sequence[Given]) -> bool:
    """Say whether no argument fits `one` worse and some fits it better, or else it wins the tie."""
    verdicts = set()
    for argument, first, second in zip(arguments, one.targets, other.targets):
        if argument.type:
            targets = (
                _as_written(f.parameters[i].type, f.decl)
                for f, i in ((one, first), (other, second))
            )
            verdicts.add(_compare(body, argument.type, *targets))
    if verdicts - {0}:
        return verdicts - {0} == {1}

    def rank(fit: Fit) -> tuple[bool, bool]:
        return fit.defaults > 0, bool(fit.decl.traits.variables)

    return rank(one) < rank(other)


def _compare(body: TideState, given: Type, first: Type, second: Type) -> int:
    """Return 1 if a value suits the first type better, -1 if the second, and else 0."""
    if first is second or is_open(first) or is_open(second):
        return (first is given) - (second is given)
    if given in (first, second):
        return 1 if first is given else -1
    to_second, to_first = (
        coercion.attempt(body, ir.Local(a), b) is not None
        for a, b in ((first, second), (second, first))
    )
    return to_second - to_first
