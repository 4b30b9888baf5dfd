"""Calling a type: conversions and constructors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tidemill.compiler.check import (
    binding,
    calls,
    coercion,
    conditions,
    constants,
    enums,
    functions,
    generics,
    operators,
    shapes,
    unions,
    variables,
    vectors,
)
from tidemill.compiler.check.annotations import is_open
from tidemill.compiler.check.flow import Variable
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl, Storage
from tidemill.compiler.syntax.walk import walk
from tidemill.compiler.typed import ir, types
from tidemill.compiler.typed.types import Class, Type

if TYPE_CHECKING:
    from tidemill.compiler.check.body import Body

_LIKE_STORING = ("get", "pop", "setdefault")  # Their two arguments are a key and a value.


def open_class(body: Body, decl: ClassDecl) -> Class:
    """Return a generic class with its own variables as arguments."""
    unbound = [body.program.memo(v, lambda v=v: types.Variable(v)) for v in decl.variables]  # type: ignore[misc]
    return body.program.class_type(decl, unbound)


def construct(
    body: Body, target: Type | ClassDecl, arguments: calls.Arguments, span: Span, want: Type | None
) -> ir.Expr:
    kind = open_class(body, target) if isinstance(target, ClassDecl) else target
    if isinstance(kind, Class) and not vectors.is_vector(kind):
        if body.program.is_hook(kind, "str") and (len(arguments) < 2 or not span.source.engine):
            return _text(body, arguments, span)
        return _instance(body, _aimed(body, kind, want, span), arguments, span)
    if not arguments:
        return (
            ir.Const(kind)
            if not isinstance(kind, Class)
            else vectors.build(body, kind, arguments, span)
        )
    if isinstance(kind, Class):
        return vectors.build(body, kind, arguments, span)
    values = [body.expression(argument.value, kind) for argument in arguments]
    return converted(body, kind, values, span)


def _aimed(body: Body, kind: Class, want: Type | None, span: Span) -> Class:
    """Fill in a generic class from what is wanted of it, which may be one of its bases."""
    for base in kind.lineage() if is_open(kind) else ():
        solver = generics.Solver(body, span)
        if (wanted := variables.fitting(base, want)) and solver.match(base, wanted):
            filled = wanted if base is kind else solver.apply(kind)
            assert isinstance(filled, Class)
            return filled
    return kind


def converted(body: Body, kind: Type, values: Sequence[ir.Expr], span: Span) -> ir.Expr:
    """Call a number type, an enum, a pointer type or a lanes type."""
    value = values[0]
    if isinstance(value.type, types.Union) and kind is not types.BOOL:
        return unions.distribute(
            body, value, lambda v: converted(body, kind, [v, *values[1:]], span)
        )
    match kind:
        case types.Enum():
            return enums.from_value(body, kind, value, span)
        case types.Pointer():
            return ir.Prim(kind, "bit_cast", [body.coerce(value, types.INT, span)])
        case types.Lanes() if len(values) == kind.count:
            return ir.Make(kind, [body.coerce(each, kind.item, span) for each in values])
        case types.Lanes(count=count) if getattr(value.type, "count", None) == count:
            return coercion.convert(value, kind)
        case types.Lanes() if len(values) == 1:
            return body.coerce(value, kind, span)
        case types.Int() | types.Float():
            if len(values) == 1 and coercion.is_number(value.type):
                is_whole = isinstance(kind, types.Int)
                return coercion.convert(operators.widest(body, value) if is_whole else value, kind)
            hook = "int" if isinstance(kind, types.Int) else kind.name
            for method in ("__int__", "__index__") if hook == "int" else ("__float__",):
                if shapes.member(value.type, method):
                    return coercion.convert(body.method(value, method, [], span), kind)
            if value.type is types.NONE:
                raise coercion.mismatch(body, types.union_of((kind, value.type)), kind, span, "")
            return coercion.convert(body.hook(f"{hook}_of", values, span), kind)
        case _ if kind is types.BOOL:
            return conditions.truth(body, value, span)
        case _:
            raise Refusal(span, f"`{kind}` cannot be made from these arguments")


def _text(body: Body, arguments: calls.Arguments, span: Span) -> ir.Expr:
    values = [body.expression(argument.value) for argument in arguments]
    if len(values) == 1 and body.program.is_hook(values[0].type, "str"):
        return values[0]
    return body.hook("str_of", values, span) if values else body.text("")


def _initialiser(kind: Class) -> FunctionDecl | symbols.Overloads | Class | None:
    """Return the nearest `__init__`, or the dataclass that made one."""
    for each in kind.lineage():
        if isinstance(
            written := each.decl.body.member("__init__"), FunctionDecl | symbols.Overloads
        ):
            return written
        if each.decl.traits.get("generated_init"):
            return each
    return None


def may_be_unset(kind: Class, field: types.Field) -> bool:
    """Say whether a game's field can be read before anything was stored in it."""
    if field.owner.decl.home.dialect.trusted or field.owner.decl.home.dialect.declared:
        return False
    if field.decl is None:
        return True
    if field.decl.default:
        return False
    return not isinstance(_initialiser(kind), Class) or (
        not field.options.get("init", False) and not shapes.trait(kind, "named_tuple")
    )


def default_value(body: Body, field: types.Field, span: Span) -> ir.Expr:
    """Evaluate a field's default, which each instance has its own copy of."""
    if field.type is shapes.BROKEN:
        raise AlreadyReported
    if field.decl is None or field.decl.default is None:
        return ir.Const(field.type)
    setting = shapes.setting_of(body.program, field.owner)
    active: set[types.Field] = body.program.memo("defaults being evaluated", set)
    if field in active:
        message = f"the default of `{field.name}` makes another `{field.owner}`, without end"
        raise Refusal(field.decl.span, message, "leave it empty, and fill it in afterwards")
    active.add(field)
    try:
        value = functions.default_of(setting, field.decl.default)(field.type, span)
    finally:
        active.remove(field)
    if (
        constants.is_constant(value)
        and types.holds_cells(value.type)
        and shapes.may_change(value.type)
    ):
        value = body.hook("deep_copy", [value], span)
    return body.coerce(value, field.type, field.decl.span, f"`{field.name}`")


def field_slots(body: Body, kind: Class) -> list[binding.Slot]:
    """Describe the constructor that a dataclass has."""

    def slot(field: types.Field) -> binding.Slot:
        assert field.decl is not None
        placing = "keyword" if field.options.get("kw_only") else "plain"
        if field.decl.default is None:
            return binding.Slot(field.name, field.type, None, placing, stores=True)
        return binding.Slot(
            field.name, field.type, lambda _, span: default_value(body, field, span), placing, True
        )

    return [
        slot(f)
        for f in kind.fields
        if f.decl and f.options.get("init", True) and shapes.trait(f.owner, "dataclass")
    ]


def _instance(body: Body, kind: Class, arguments: calls.Arguments, span: Span) -> ir.Expr:
    if is_open(kind):
        arguments = calls.checked(body, arguments)
        kind = _solve(body, kind, arguments, span)
    if abstract := getattr(kind.decl.traits.get("live"), "__abstractmethods__", None):
        raise Refusal(span, f"`{kind}` is abstract: it lacks `{min(abstract)}`")
    initialiser = _initialiser(kind)
    if shapes.trait(kind, "exception") and kind.shape.base and not _reaches_base(initialiser):
        return _remembering(body, kind, arguments, span)
    return _initialised(body, kind, arguments, span)


def _reaches_base(initialiser: FunctionDecl | symbols.Overloads | Class | None) -> bool:
    """Say whether an exception's initialiser is the engine's, or calls on towards that."""
    return any(
        decl.home.dialect.trusted
        or any(getattr(node, "name", "") == "__init__" for node in walk(decl.node.body))
        for decl in symbols.functions_of(initialiser)
    )


def _remembering(body: Body, kind: Class, arguments: calls.Arguments, span: Span) -> ir.Expr:
    """Make an exception whose `args` are what it was given by position, as CPython does."""
    steps: list[ir.Stmt] = []
    given, details = [], []
    for argument in calls.checked(body, arguments):
        node = argument.value
        if isinstance(node, tree.Known) and isinstance(node.meaning, ir.Expr):
            value = body.let(coercion.natural(body, node.meaning), steps)
            details += [] if argument.name else [value]
            node = tree.Known(node.span, value)
        given.append(tree.Argument(node, argument.name))
    made = _held(_initialised(body, kind, given, span), steps)
    steps.append(ir.Do(body.method(made, "_take", details)))
    return ir.then(steps, made)


def _initialised(body: Body, kind: Class, arguments: calls.Arguments, span: Span) -> ir.Expr:
    initialiser = _initialiser(kind)
    steps: list[ir.Stmt] = []
    if isinstance(initialiser, FunctionDecl | symbols.Overloads):
        made = _held(
            allocated(body, kind, [default_value(body, f, span) for f in kind.fields], span), steps
        )
        steps.append(ir.Do(calls.call_function(body, initialiser, _lent(made), arguments, span)))
        return ir.then(steps, made)
    slots = field_slots(body, initialiser) if initialiser else []
    bound = binding.bind(body, kind.name, slots, arguments, span)
    return ir.then(
        bound.steps, from_fields(body, kind, dict(zip((s.name for s in slots), bound.values)), span)
    )


def from_fields(body: Body, kind: Class, values: dict[str, ir.Expr], span: Span) -> ir.Expr:
    """Make an instance from some of its fields and the defaults of the rest."""
    parts = [values.get(f.name) or default_value(body, f, span) for f in kind.fields]
    made = allocated(body, kind, parts, span)
    if not shapes.member(kind, "__post_init__"):
        return made
    steps: list[ir.Stmt] = []
    made = _held(made, steps)
    steps.append(ir.Do(body.method(_lent(made), "__post_init__", [], span)))
    return ir.then(steps, made)


def _held(value: ir.Expr, steps: list[ir.Stmt]) -> ir.Local:
    held = ir.Local(value.type)
    steps.append(ir.Assign(held, value))
    return held


def _lent(made: ir.Expr) -> ir.Expr:
    return (
        made if types.is_address(made.type) else ir.AddressOf(types.reference_to(made.type), made)
    )


def allocated(body: Body, kind: Class, parts: Sequence[ir.Expr], span: Span) -> ir.Expr:
    """Make an instance from all of its fields, wherever its class is stored."""
    if not kind.by_address:
        return ir.Make(kind, parts)
    steps: list[ir.Stmt] = []
    parts = [body.let(part, steps) for part in parts]
    size = ir.Prim(types.INT, "instance_size", [ir.Const(kind)])
    if kind.storage is Storage.NATIVE:
        memory = body.hook("allocate_native", [size], span)
    else:
        memory = body.hook("allocate", [ir.InfoOf(coercion.info_type(body), kind), size], span)
    made = _held(unions.retype(memory, kind), steps)
    for index, part in enumerate(parts):
        if kind.storage is Storage.CELL or not (isinstance(part, ir.Const) and part.value is None):
            steps.append(ir.Assign(ir.field_of(made, index), part))
    return ir.then(steps, made)


def _solve(body: Body, kind: Class, arguments: calls.Arguments, span: Span) -> Class:
    """Work out a generic class's arguments from those of its constructor."""
    initialiser = _initialiser(kind)
    if isinstance(initialiser, FunctionDecl | symbols.Overloads):
        try:
            bindings = calls.resolve(body, initialiser, kind, arguments, span)[2].bindings
        except variables.Undetermined:
            bindings = {}
    else:
        slots = field_slots(body, initialiser) if initialiser else []
        slots = [
            binding.Slot(
                s.name, s.type, s.default and binding.always(ir.Const(types.NEVER)), s.kind
            )
            for s in slots
        ]
        bindings = binding.bind(body, kind.name, slots, arguments, span).bindings
    solved = generics.substitute(body.program, kind, bindings)
    assert isinstance(solved, Class)
    if is_open(solved) or types.NEVER in solved.arguments:
        raise variables.Undetermined(span, solved)
    return solved


def initialise_base(
    body: Body, receiver: ir.Expr, base: Class | None, arguments: calls.Arguments, span: Span
) -> ir.Expr:
    """Check `super().__init__(...)`."""
    initialiser = _initialiser(base) if base else None
    if isinstance(initialiser, FunctionDecl | symbols.Overloads):
        return calls.call_function(body, initialiser, receiver, arguments, span)
    slots = field_slots(body, initialiser) if initialiser else []
    bound = binding.bind(body, "__init__", slots, arguments, span)
    for slot, value in zip(slots, bound.values):
        index = base.field_index(slot.name) if base else None
        assert index is not None
        place = coercion.pinned(body, ir.field_of(receiver, index), bound.steps, writing=True)
        bound.steps.append(ir.Assign(place, value, span))
    if initialiser and shapes.member(receiver.type, "__post_init__"):
        bound.steps.append(ir.Do(body.method(receiver, "__post_init__", [], span)))
    return ir.then(bound.steps, ir.NOTHING)


def replaced(body: Body, original: ir.Expr, changes: calls.Arguments, span: Span) -> ir.Expr:
    """Check `dataclasses.replace`."""
    kind = types.unreferenced(original.type)
    if not isinstance(kind, Class) or not shapes.trait(kind, "dataclass"):
        raise Refusal(span, f"`replace` needs a dataclass, but this is `{kind}`")
    steps: list[ir.Stmt] = []
    held = body.let(original, steps)
    slots = field_slots(body, kind)
    for slot in slots:
        index = kind.field_index(slot.name)
        assert index is not None
        slot.kind, slot.stores = "keyword", not types.is_record(slot.type)
        slot.default = binding.always(ir.field_of(held, index))
    bound = binding.bind(body, "replace", slots, changes, span)
    values = {s.name: body.coerce(v, s.type, span) for s, v in zip(slots, bound.values)}
    return ir.then([*steps, *bound.steps], from_fields(body, kind, values, span))


def _key_read_by(node: tree.Expr) -> tree.Expr | None:
    match node:
        case tree.Index():
            return node.index
        case tree.Call(callee=tree.Attribute(name="setdefault"), arguments=[key, _]):
            return key.value
        case _:
            return None


def settle_by_use(
    body: Body, variable: Variable, callee: tree.Attribute, arguments: calls.Arguments
) -> None:
    """Learn what an empty container holds from a method that is called on it."""
    shape, name, span = variable.waiting, callee.name, callee.span
    assert isinstance(shape, Class)
    if (key := _key_read_by(callee.owner)) and name in ("append", "add"):
        kind: tree.Display = tree.Display(
            span, "list" if name == "append" else "set", [arguments[0].value]
        )
        name, arguments = "__setitem__", [tree.Argument(key), tree.Argument(kind)]
    elif not isinstance(callee.owner, tree.Name):
        raise variables.Waiting(variable)
    if name in _LIKE_STORING and len(arguments) == 2:
        name = "__setitem__"
    pattern = open_class(body, shape.decl)
    method = shapes.member(pattern, name)
    if isinstance(method, FunctionDecl | symbols.Overloads):
        try:
            bindings = calls.resolve(body, method, pattern, arguments, span)[2].bindings
        except variables.Undetermined:
            bindings = {}
        found = generics.substitute(body.program, pattern, bindings)
        assert isinstance(found, Class)
        parts = [
            new if is_open(old) or old is types.NEVER else old
            for old, new in zip(shape.arguments, found.arguments)
        ]
        if not any(is_open(part) or part is types.NEVER for part in parts):
            variables.settle(body, variable, body.program.class_type(shape.decl, parts))
            return
    raise variables.Waiting(variable)
