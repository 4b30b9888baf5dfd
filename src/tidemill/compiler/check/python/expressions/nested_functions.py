"""Lambdas, nested functions and generator expressions: what each carries.

It has a copy of each variable that cannot change meanwhile, and the address of any other.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tidemill.compiler.check.core.model import inference
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.flow import Variable
from tidemill.compiler.check.core.model.open_types import is_open, passed
from tidemill.compiler.check.core.operations import closures, functions
from tidemill.compiler.check.core.operations.closures import Nested
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.check.python.inference import variables
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import scopes, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.walk import names_in

Carried = dict[str, tuple[ir.Expr, bool]]  # By name: a value, and whether it is an address.


def make(body: PythonState, node: tree.Function, lasting: bool) -> ir.Expr:
    """Make a closure. A `lasting` one is kept in a variable, so it must see later assignments."""
    family = _family(body, node)
    free = [scopes.free_names(each) for each in family]
    assigned = {name for _, names in free for name in names}
    carried: Carried = {}
    waiting = []
    for name in sorted({n for names, _ in free for n in names} - {each.name for each in family}):
        variable = variables.find(body, name)
        if variable is None:
            body.hints.missed.add(name)
        elif variable.waiting and lasting:
            waiting.append(variable)
        else:
            changes = name in body.changing or (lasting and not _is_settled(body, variable))
            if (changes or name in assigned) and variable.place:
                carried[name] = _address(body, variable, name in assigned), True
            else:
                carried[name] = variables.read(body, variable, node.span), False
    for parameter in node.parameters:
        if parameter.default and any(variables.find(body, n) for n in names_in(parameter.default)):
            default = coercion.natural(body, body.expression(parameter.default))
            carried[closures.default_name(parameter.name)] = default, False
    names = tuple((name, shared) for name, (_, shared) in carried.items())
    meaning = Nested(node, body.setting, names, family if family[1:] else ())
    made = closures.carrying(body, meaning, [value for value, _ in carried.values()])
    if waiting:
        _learn_from(body, meaning, made.type, waiting)
        raise inference.Waiting(waiting[0])
    return made


def _address(body: PythonState, variable: Variable, is_assigned: bool) -> ir.Expr:
    place = variable.place
    assert place is not None
    variable.shared |= is_assigned
    if variable.whole:
        variables.note_write(body, (variable,), place.type, place.type)
    if isinstance(place, ir.Local) and place not in body.function.parameters:
        body.prologue.append(ir.Assign(place, ir.Const(place.type)))
    body.unread_lanes.pop(variable, None)
    return ir.AddressOf(types.pointer_to(place.type), place)


def _family(body: PythonState, node: tree.Function) -> tuple[tree.Function, ...]:
    """List a nested function, and then the later ones that it calls, which may call it back."""
    if body.node is None or node.name.startswith("<"):
        return (node,)
    defined = (n.function for n in scopes.own_nodes(body.node.body) if isinstance(n, tree.Define))
    later = {
        each.name: each
        for each in defined
        if each.span.line > node.span.line and _times_assigned(body, each.name) == 1
    }
    family = [node]
    for member in family:
        family += [later.pop(name) for name in sorted(scopes.free_names(member)[0] & later.keys())]
    return tuple(family)


def _learn_from(body: PythonState, nested: Nested, closure: Type, waiting: list[Variable]) -> None:
    """Check a nested function only to see what it puts in some containers that are still empty."""
    learnt: dict[Variable, Type] = {}

    def prepare(inner: Checker) -> None:
        closures.unpack(inner, nested)
        for variable in waiting:
            own = inner.scopes[-1].add(variable.name)
            if kind := learnt.get(variable) or inner.hints.settled.get(own.key):
                learnt[variable] = kind
                inner.carry(variable.name, ir.Local(kind))
            else:
                own.waiting = variable.waiting

    kinds = [passed(slot.type) for slot in functions.slots_of(body.setting, nested.node, 0)]
    if not any(map(is_open, kinds)):
        trial = functions.declare(
            body.setting, nested.node, "<trial>", [closure, *kinds], body.span
        )
        functions.defer(body.setting, trial, nested.node, 1, prepare)
        body.program.check(trial)
    for variable, kind in learnt.items():
        variables.settle(body, variable, kind)


@contextmanager
def outlasting(body: PythonState, node: tree.Node) -> Iterator[None]:
    """Check an expression whose closures outlive it, so that they see later assignments."""
    outer, start = body.changing, (node.span.line, node.span.column)
    assigned = scopes.bindings(body.node.body if body.node else [])
    body.changing = outer | {n.text for n in assigned if (n.span.line, n.span.column) > start}
    try:
        yield
    finally:
        body.changing = outer


def refuse_kept(item: Type, span: Span) -> None:
    """Refuse a container of closures, whose variables could change or end before it does."""
    if isinstance(item, types.Closure) and isinstance(item.meaning, Nested) and item.carried:
        fix = "keep the values that it uses, and pass them to one function"
        raise Refusal(span, "a container cannot hold a function that uses local variables", fix)
    for inner in item.parts if isinstance(item, types.Tuple | types.Union) else ():
        refuse_kept(inner, span)


def _times_assigned(body: PythonState, name: str) -> int:
    """Count the places where a function, or one nested in it, assigns a name."""
    lines = body.node.body if body.node else []
    nested = (each for each in scopes.own_nodes(lines) if isinstance(each, tree.Function))
    count = sum(name in scopes.free_names(each)[1] for each in nested)
    return count + sum(each.text == name for each in scopes.bindings(lines))


def _is_settled(body: PythonState, variable: Variable) -> bool:
    """Say whether a variable has its value, and no line of the function can give it another."""
    if body.node is None or body.flow is None or variable not in body.flow.assigned:
        return False
    if variable.shared or _is_changed_in_place(variable):
        return False
    count = _times_assigned(body, variable.name)
    return count == 0 or (
        count == 1 and not body.continues and variable.place not in body.function.parameters
    )


def _is_changed_in_place(variable: Variable) -> bool:
    kind = variable.place and variable.place.type
    return isinstance(kind, types.Class) and bool(kind.traits.vector)
