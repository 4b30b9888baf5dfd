"""The fields that `self.name = ...` declares, found by checking a class's initialisers early.

What those do not declare, or cannot without a call's types, is learnt from the stores themselves.
"""

from collections.abc import Iterable
from dataclasses import replace

from tidemill.compiler.check.core.model import ancestry, classes, containers, learning, unset_flags
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.open_types import is_open, passed
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations import bodies, functions
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.check.python.inference import uses
from tidemill.compiler.check.python.inference.state import PythonState, in_python
from tidemill.compiler.check.python.inference.storable import storable, storable_within
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import INT, Class, Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.compiler.syntax.walk import walk


def complete(program: Program, kind: Class) -> None:
    """Add the fields that a class's initialisers assign to those that it declares."""
    unset_flags.add_flags(kind)
    for method in ancestry.initialisers(kind):
        _find_in(program, kind, method)
    for name in ("__init__", "__post_init__") if not is_open(kind) else ():
        find_attributes_of(program, kind, name)
    for name in program.learnt.attributes.get(kind.decl, ()):
        if kind.field_index(name) is None:
            kind.fields.append(_learnt_field(program, kind, name))
    unset_flags.add_flags(kind)
    _override_defaults(program, kind)
    _refuse_hidden_fields(program, kind)


def _learnt_field(program: Program, kind: Class, name: str) -> types.Field:
    found = classes.inferred_type(program, kind, name, types.ANY)
    return types.Field(name, found, kind, _class_default(kind, name))


def _class_default(kind: Class, name: str) -> symbols.FieldDecl | None:
    """Declare a field that starts as the class attribute of its name, if there is one."""
    default, span = classes.member(kind, name), kind.decl.span
    if not isinstance(default, symbols.Captured):
        return None
    options = {"init": False, "repr": False, "compare": False}
    return symbols.FieldDecl(
        name, span, tree.Constant(span, None), tree.Known(span, default), options
    )


def _override_defaults(program: Program, kind: Class) -> None:
    """Give an inherited field that was learnt the default that this class has for it."""
    for index, field in enumerate(kind.fields if program.learnt.attributes else ()):
        is_learnt = field.name in program.learnt.attributes.get(field.owner.decl, ())
        if is_learnt and isinstance(kind.decl.body.member(field.name), symbols.Captured):
            kind.fields[index] = replace(field, decl=_class_default(kind, field.name))


def learn_field(body: Builder, kind: Type, name: str, given: Type | None, span: Span) -> bool:
    """Add the field that a store to an instance makes, if its class allows that."""
    if not (isinstance(kind, Class) and types.is_cell(kind) and classes.is_inferable(kind)):
        return False
    member, program = classes.member(kind, name), body.program
    if not _takes_attribute(body, kind, name):
        return False
    family = [kind, *classes.subclasses(program, kind)]
    given = given and storable(body, given, span)
    if isinstance(member, symbols.Captured):
        given = body.value_of(member, span).type
    elif member is not None:
        return False
    below = (f.type for each in family for f in each.fields if f.name == name)
    if (given := given or next(below, None)) is None or not uses.can_be_kept(given):
        return False
    program.learnt.attributes.setdefault(kind.decl, {})[name] = None
    program.learnt.note(span)
    if not learning.is_vacant(given):
        program.learnt.types.setdefault((kind.decl, name), _as_field(program, given))
    field = _learnt_field(program, kind, name)
    for each in family:
        if each.field_index(name) is None:
            each.fields.append(field)
    return True


def _takes_attribute(body: Builder, kind: Class, name: str) -> bool:
    """A dataclass lists its fields, so a new one from outside is taken for a misspelling."""
    live = kind.traits.live
    if kind.traits.frozen or kind.traits.typed_dict or not isinstance(live, type):
        return False
    if hasattr(live, name):
        return True
    is_outside = body.setting.owner not in kind.lineage()
    return bool(live.__dictoffset__) and not (kind.traits.dataclass and is_outside)


def learn_from_instance(body: Builder, kind: Class, name: str, held: Type, span: Span) -> None:
    """Add or widen the field that an instance from the top level has."""
    resolve, index = body.program.resolve, kind.field_index(name)
    held = storable_within(body, held, span)
    if index is None:
        if not isinstance(classes.member(kind, name), symbols.Property):
            learn_field(body, kind, name, resolve.opened((kind.decl, name), held), span)
        return
    field = kind.fields[index]
    if isinstance(field.type, learning.Unknown) or not _covers(body, field.type, held):
        outgrows(body, field, ir.Local(resolve.opened(learning.key_of(field), held)), span)


def _covers(body: Builder, kind: Type, held: Type) -> bool:
    """Say whether a constant can be built at a type, as one of narrower items can."""
    return uses.merged(body, kind, held) is kind


def _as_field(program: Program, given: Type) -> Type:
    given = containers.concrete(program, types.unreferenced(given))
    return _of_full_width(given)


def _of_full_width(kind: Type) -> Type:
    if isinstance(kind, types.Int | types.Float) and kind.bits < 64:
        return types.FLOAT if isinstance(kind, types.Float) else INT
    return kind


def outgrows(body: Builder, field: types.Field, value: ir.Expr, span: Span) -> bool:
    """Widen an inferred field that a value does not fit, and say whether it was."""
    key, program = learning.key_of(field), body.program
    if key not in program.learnt.inferred:
        return False
    needs_top_bit = value.type is types.UINT64 and field.type is INT
    if not needs_top_bit and coercion.attempt(body, value, field.type):
        return False
    if isinstance(body, PythonState) and uses.widen_source(body, value.type, field.type, span):
        return True
    if not uses.widen(body, key, field.type, _as_field(program, value.type), span):
        return False
    field.type = program.resolve.of(key) or field.type  # The rest of this round learns more so.
    return True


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
        if classes.is_inferable(kind) and not all(map(_is_written, kinds)):
            return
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
    _note_sources(program, kind, function)
    broken = [found for found in kind.fields[declared:] if found.type is classes.BROKEN]
    if classes.is_inferable(kind) and program.problems[function]:
        # It may run only at the top level. If compiled code calls it, that reports its mistakes.
        for field in broken:
            field.type = classes.inferred_type(program, kind, field.name, types.ANY)
    elif broken:
        program.diagnostics += program.problems[function]


def _note_sources(program: Program, kind: types.Class, initialiser: ir.Function) -> None:
    """An empty container that is made in one of these is filled by the uses of its field."""
    found = [initialiser]
    for function in found:
        found += (f for f in function.callees if f in program.inferred and f not in found)
    names = (learning.key_in(each, None)[0] for each in found)
    program.learnt.field_sources.setdefault(kind.decl, set()).update(names)


def _is_written(kind: Type) -> bool:
    return not (is_open(kind) and learning.is_learnable(kind))


def declare_field(
    body: PythonState, node: tree.Attribute, given: Type, annotated: bool = False
) -> None:
    """Add the field that an initialiser declares by assigning `self.name`."""
    kind = body.discovering
    if kind is None or kind.field_index(node.name) is not None:
        return
    if isinstance(classes.member(kind, node.name), symbols.Property):
        return
    given = containers.concrete(body.program, storable(body, types.unreferenced(given), node.span))
    if not body.trusted and not annotated:
        given = _of_full_width(given)
    if classes.is_inferable(kind) and learning.is_learnable(given) and uses.can_be_kept(given):
        if is_open(given) or not annotated:
            given = classes.inferred_type(body.program, kind, node.name, given)
    refused = is_open(given) or isinstance(given, types.Closure | types.Static | types.Generator)
    kind.fields.append(types.Field(node.name, classes.BROKEN if refused else given, kind))
    unset_flags.add_flags(kind)
    if refused:
        raise classes.refuse_open_field(node.span, node.name, given)
