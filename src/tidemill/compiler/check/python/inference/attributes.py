"""The fields that `self.name = ...` declares, found by checking a class's initialisers early."""

from collections.abc import Iterable

from tidemill.compiler.check.core.model import ancestry, classes, containers
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.open_types import is_open, passed
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations import bodies, functions
from tidemill.compiler.check.python.inference.state import PythonState, in_python
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import INT, Class, Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.compiler.syntax.walk import walk


def complete(program: Program, kind: Class) -> None:
    """Add the fields that a class's initialisers assign to those that it declares."""
    for method in ancestry.initialisers(kind):
        _find_in(program, kind, method)
    for name in ("__init__", "__post_init__") if not is_open(kind) else ():
        find_attributes_of(program, kind, name)
    _refuse_hidden_fields(program, kind)


def _refuse_hidden_fields(program: Program, kind: Class) -> None:
    if kind.shape.base is None or kind.decl.home.trusted:
        return
    for field in kind.shape.base.fields:
        hiding = kind.decl.body.member(field.name)
        if isinstance(hiding, symbols.Property) or classes.is_function(hiding):
            message = f"`{kind.decl.name}.{field.name}` hides a field of `{field.owner}`"
            fix = f"make it a property of `{field.owner}` too"
            program.diagnostics.append(Diagnostic(kind.decl.span, message, fix))


def find_attributes_of(program: Program, kind: Class, name: str) -> None:
    """Declare the fields that an initialiser assigns, or a method that one calls."""
    _find_in(program, kind, kind.decl.body.member(name))


def _find_in(program: Program, kind: Class, method: symbols.Symbol | None) -> None:
    active: set[FunctionDecl] = program.memo(("discovering", kind), set)
    if isinstance(method, FunctionDecl) and _declares_attributes(kind, method, set(active)):
        active.add(method)
        try:
            _discover(program, kind, method)
        finally:
            active.remove(method)


def _declares_attributes(kind: Class, method: object, seen: set[FunctionDecl]) -> bool:
    if not isinstance(method, FunctionDecl) or method.kind != "method" or method in seen:
        return False
    seen.add(method)
    try:
        node = method.node
    except Refusal:
        return False
    receiver = node.parameters[0].name if node.parameters else ""

    def own_names(nodes: Iterable[object]) -> list[str]:
        attributes = (each for each in nodes if isinstance(each, tree.Attribute))
        return [each.name for each in attributes if getattr(each.owner, "text", "") == receiver]

    nodes = list(walk(node.body))
    assigned = own_names(walk([each.targets for each in nodes if isinstance(each, tree.Assign)]))
    called = own_names(each.callee for each in nodes if isinstance(each, tree.Call))
    return any(kind.field_index(name) is None for name in assigned) or any(
        _declares_attributes(kind, kind.decl.body.member(name), seen) for name in called
    )


def _discover(program: Program, kind: types.Class, method: FunctionDecl) -> None:
    """Check an initialiser only for the fields that it declares."""
    setting = functions.setting_of(program, method, kind)
    try:
        kinds = [
            functions.receiver_type(setting, method),
            *(
                passed(containers.concrete(program, s.type))
                for s in functions.signature(setting, method)
            ),
        ]
        function = functions.declare(
            setting, method.node, f"<fields of {kind}>", kinds, method.node.span
        )
    except Refusal as refusal:
        program.diagnostics.append(refusal.diagnostic)
        return
    declared = len(kind.fields)

    def prepare(body: Checker) -> None:
        in_python(body).discovering = kind
        del kind.fields[declared:]

    bodies.check_function(setting, function, method.node, 0, prepare)
    if any(found.type is classes.BROKEN for found in kind.fields):
        program.diagnostics += program.problems[function]


def declare_field(
    body: PythonState, node: tree.Attribute, given: Type, annotated: bool = False
) -> None:
    """Add the field that an initialiser declares by assigning `self.name`."""
    kind = body.discovering
    if kind is None or kind.field_index(node.name) is not None:
        return
    if isinstance(classes.member(kind, node.name), symbols.Property):
        return
    given = containers.concrete(body.program, types.unreferenced(given))
    if isinstance(given, types.Int) and not body.trusted and not annotated:
        given = INT
    refused = is_open(given) or isinstance(given, types.Closure | types.Static | types.Generator)
    kind.fields.append(types.Field(node.name, classes.BROKEN if refused else given, kind))
    if refused:
        raise classes.refuse_open_field(node.span, node.name, given)
