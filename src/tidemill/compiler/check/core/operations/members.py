"""Attributes and methods, of instances, types and modules."""

from collections.abc import Callable
from dataclasses import dataclass

from tidemill.compiler.check.core.model import (
    ancestry,
    checker,
    classes,
    inference,
    kinds,
    open_types,
    unset_flags,
)
from tidemill.compiler.check.core.model.annotations import lookup
from tidemill.compiler.check.core.model.checker import Checker, given
from tidemill.compiler.check.core.model.learning import is_vacant
from tidemill.compiler.check.core.operations import closures, construction
from tidemill.compiler.check.core.operations.missing_members import (
    is_authors,
    missing,
    missing_from_function,
)
from tidemill.compiler.check.core.values import (
    coercion,
    constants,
    enums,
    references,
    unions,
    vectors,
)
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl, Symbol
from tidemill.compiler.syntax.walk import walk

_SELF_CONTAINED = (
    tree.Call | tree.Attribute | tree.Index | tree.Binary | tree.Unary | tree.Compare | tree.Format
)


@dataclass(eq=False, repr=False, slots=True)
class Super(ir.Expr):
    """`super()`: the receiver, with its members sought from a base class on. Never emitted."""

    receiver: ir.Expr
    base: types.Class | None
    caller: FunctionDecl


def _spellings(body: Checker, name: str) -> tuple[str, ...]:
    return (name, *body.language.spellings(name))


def field_index(body: Checker, kind: Type, name: str, span: Span) -> int | None:
    """Find a field that this code may name. The insides of the engine's containers are hidden."""
    kind = types.unreferenced(kind)
    if not isinstance(kind, types.Class) or kind.decl.traits.typed_dict:
        return None
    index = next(
        (i for n in _spellings(body, name) if (i := kind.field_index(n)) is not None), None
    )
    if index is None or span.source.engine:
        return index
    field = kind.fields[index]
    if field.type is classes.BROKEN:
        raise AlreadyReported
    return None if is_internal(field) and not body.trusted else index


def is_internal(field: types.Field) -> bool:
    """Say whether a field is one that only the engine may name."""
    decl = field.owner.decl
    is_private = field.name.startswith("_") or bool(decl.traits.name)
    return decl.home.trusted and (is_private or _is_raw(field.type))


def _is_raw(kind: Type) -> bool:
    if isinstance(kind, types.Class) and kind.by_address:
        return kind.decl.traits.array or not types.is_cell(kind)
    return isinstance(kind, types.Pointer | types.Code) or any(
        map(_is_raw, types.members_of(kind) if isinstance(kind, types.Union) else ())
    )


def find(body: Checker, kind: Type, name: str) -> Symbol | None:
    """Find a method, a property or a class constant, as this language spells it."""
    return next(filter(None, (classes.member(kind, each) for each in _spellings(body, name))), None)


def extension(body: Checker, kind: Type, name: str) -> Symbol | None:
    """Find a function that serves as a member of a number, text or a tuple."""
    if kinds.is_number(kind):
        return body.program.python.stand_in(
            f"{'int' if kinds.is_integer(kind) else 'float'}.{name}"
        )
    if kind.traits.text:
        return body.program.python.stand_in(f"str.{name}")
    return body.program.python.stand_in(f"tuple.{name}") if kinds.is_tuple(kind) else None


def read(body: Checker, owner: ir.Expr, name: str, span: Span, want: Type | None = None) -> ir.Expr:
    """Read an attribute."""
    kind = owner.type
    if is_vacant(kind):
        return owner
    if owner in body.unnarrowed:
        return unions.at_declared_type(body, owner, lambda o: read(body, o, name, span, want), span)
    if isinstance(owner, Super):
        return _use(body, owner.receiver, _inherited(body, owner, name, span), name, span, want)
    if isinstance(kind, types.Union):
        return unions.distribute(body, owner, lambda each: read(body, each, name, span, want))
    if isinstance(kind, types.Static):
        return ops.after(owner, _read_static(body, kind, name, span, want))
    if isinstance(kind, types.Reference) and name == "value" and not types.is_record(kind.target):
        return ir.Deref(kind.target, owner)
    if (index := field_index(body, kind, name, span)) is not None:
        return read_field(body, owner, index, span)
    if find(body, kind, name):

        def use(each: ir.Expr, member: Symbol) -> ir.Expr:
            index = field_index(body, each.type, name, span)  # A subclass's field hides a member.
            if index is not None:
                return read_field(body, each, index, span)
            return _use(body, each, member, name, span, want)

        return dispatch(body, owner, name, use)
    if value := vectors.swizzle(body, owner, name) or enums.attribute(body, owner, name, span):
        return value
    if isinstance(kind, types.Pointer) and name == "address":
        return ir.Prim(types.INT, Op.BIT_CAST, [owner])
    if isinstance(kind, types.Reference) and name == "value":
        return ir.Deref(kind.target, owner)
    if extension(body, kind, name):
        return closures.bound_method(body, owner, name)
    if name in ("shape", "size", "ndim") and hasattr(getattr(owner, "source", None), "ndim"):
        return constants.capture(body, getattr(getattr(owner, "source"), name), want, span)  # noqa: B009
    if name == "__class__":
        return body.call(symbols.Builtin("type"), [owner], span)
    if found := _in_subclasses(body, owner, name, span, lambda o: read(body, o, name, span, want)):
        return found
    if isinstance(kind, types.Class) and classes.awaits_field(body, kind, name):
        body.found_in(kind, name, types.ANY, span)
    raise missing(body, kind, name, span)


def _in_subclasses(
    body: Checker, owner: ir.Expr, name: str, span: Span, use: Callable[[ir.Expr], ir.Expr]
) -> ir.Expr | None:
    """Use a member that only some subclasses have. Any other instance raises."""
    kind = owner.type
    if not is_authors(kind) or find(body, kind, name):
        return None
    if not (having := classes.overriders(body.program, kind, name)):
        return None

    def use_or_fail(each: ir.Expr) -> ir.Expr:
        return unions.by_class(body, each, fail) if each.type is kind else use(each)

    def fail(exact: ir.Expr) -> ir.Expr:
        return _no_attribute(body, exact, name, span)

    return unions.by_class(body, owner, use_or_fail, having)


def read_field(body: Checker, owner: ir.Expr, index: int, span: Span) -> ir.Expr:
    kind = types.unreferenced(owner.type)
    assert isinstance(kind, types.Class)
    field, steps = kind.fields[index], list[ir.Stmt]()
    if unset_flags.flag_of(owner, field.name):
        owner = references.pinned(body, owner, steps)
        steps += testing_flag(body, owner, field.name, span)
    elif isinstance(owner, ir.Make) and _constants_only(owner):
        return owner.parts[index]
    value: ir.Expr = ir.field_of(owner, index)
    if classes.may_be_unset(kind, field):
        value = unions.require_set(body, value, field.name, span)
    return ir.then(steps, value)


def testing_flag(body: Checker, owner: ir.Expr, name: str, span: Span) -> list[ir.Stmt]:
    """Return the steps that raise if an attribute's flag says that it is unset."""
    if (flag := unset_flags.flag_of(owner, name)) is None:
        return []

    def fail(exact: ir.Expr) -> ir.Expr:
        return _no_attribute(body, exact, name, span)

    return [ir.If(flag, [ir.Do(unions.by_class(body, owner, fail))])]


def _no_attribute(body: Checker, owner: ir.Expr, name: str, span: Span) -> ir.Expr:
    failing = body.fail("fail_no_attribute", [owner, body.text(name)], span)
    return ir.then([failing], ir.Const(types.NEVER))


def _constants_only(made: ir.Make) -> bool:
    return all(isinstance(part, ir.Const) for part in made.parts)


def _use(
    body: Checker, owner: ir.Expr, member: Symbol, name: str, span: Span, want: Type | None
) -> ir.Expr:
    if isinstance(member, symbols.Property):
        if member.getter is None:
            raise Refusal(span, f"`{name}` cannot be read", "give the property a getter")
        return body.call_function(member.getter, owner, [], span, want)
    if classes.is_function(member):
        return closures.bound_method(body, coercion.natural(body, owner), name)
    return ops.after(owner, body.value_of(member, span, want))


def dispatch(
    body: Checker, owner: ir.Expr, name: str, use: Callable[[ir.Expr, Symbol], ir.Expr]
) -> ir.Expr:
    """Use a member by dynamic dispatch, on the class that `owner` has at run time."""

    def use_own(each: ir.Expr) -> ir.Expr:
        member = find(body, each.type, name)
        assert member is not None
        return use(each, member)

    own = find(body, owner.type, name)
    takes_class = isinstance(own, FunctionDecl) and own.kind == "class"
    subclasses = None if takes_class else classes.overriders(body.program, owner.type, name)
    inherited = getattr(getattr(own, "getter", own), "traits", Type.traits).live
    is_abstract = getattr(inherited, "__isabstractmethod__", False)
    return unions.by_class(body, owner, use_own, subclasses, with_base=not is_abstract)


def _class_of(body: Checker, meaning: object) -> Type | None:
    if isinstance(meaning, ClassDecl):
        return classes.open_class(body, meaning)
    return meaning if isinstance(meaning, Type) else None


def _read_static(
    body: Checker, static: types.Static, name: str, span: Span, want: Type | None
) -> ir.Expr:
    if isinstance(static.meaning, symbols.Module):
        return body.value_of(lookup(static.meaning.namespace, name, span), span, want)
    kind = _class_of(body, static.meaning)
    if isinstance(static.meaning, FunctionDecl) and name == "__name__":
        return body.text(static.meaning.name)
    if kind is None:
        if inner := body.program.python.stand_in(f"{getattr(static.meaning, 'name', '')}.{name}"):
            return body.value_of(inner, span)
        raise missing_from_function(static, name, span)
    if name in ("__name__", "__qualname__"):
        whole = classes.qualified_name(kind)
        return body.text(whole if name == "__qualname__" else whole.rpartition(".")[2])
    if name == "__members__" and isinstance(kind, types.Enum):
        return enums.by_name(body, kind, span)
    if name == "_fields" and kinds.is_tuple(kind):
        return constants.capture(body, kind.traits.match_args, None, span)
    if isinstance(kind, types.Enum):
        for spelling in _spellings(body, name):
            if spelling in kind.decl.numbers:
                return ir.Const(kind, kind.decl.numbers[spelling])
    member = find(body, kind, name) or extension(body, kind, name)
    if isinstance(member, symbols.Property) and classes.member(kind, "__shared__"):
        shared = body.method(ir.Const(static), "__shared__", [], span)
        return _use(body, shared, member, name, span, want)
    if member is None or isinstance(member, symbols.Property):
        raise missing(body, kind, name, span)
    if isinstance(member, FunctionDecl) and member.kind == "class":
        return closures.bound_method(body, ir.Const(static), name)
    return body.value_of(member, span, want)


def _inherited(body: Checker, owner: Super, name: str, span: Span) -> Symbol:
    if mixed := ancestry.after(owner.type, owner.caller, name):
        return mixed
    if owner.base is None or (member := find(body, owner.base, name)) is None:
        raise Refusal(span, f"no base class has `{name}`", "check its name, or drop the call")
    return member


def call_member(
    body: Checker,
    owner: ir.Expr,
    name: str,
    arguments: checker.Arguments,
    span: Span,
    want: Type | None = None,
) -> ir.Expr:
    """Call a method, or whatever an attribute holds."""
    kind, steps = owner.type, list[ir.Stmt]()
    if is_vacant(kind):
        return owner
    if owner in body.unnarrowed:
        return unions.at_declared_type(
            body, owner, lambda each: call_member(body, each, name, arguments, span, want), span
        )

    def call(receiver: ir.Expr, member: Symbol) -> ir.Expr:
        if isinstance(member, FunctionDecl | symbols.Overloads):
            return body.call_function(member, receiver, arguments, span, want)
        return body.call_value(_use(body, receiver, member, name, span, None), arguments, span)

    if isinstance(owner, Super):
        if name == "__init__" and not ancestry.after(owner.type, owner.caller, name):
            base = None if ancestry.is_last(owner.type, owner.caller, name) else owner.base
            return construction.initialise_base(body, owner.receiver, base, arguments, span)
        return call(owner.receiver, _inherited(body, owner, name, span))
    if isinstance(kind, types.Union):
        owner, arguments = _evaluated_once(body, owner, arguments, steps)
        called = unions.distribute(
            body, owner, lambda o: call_member(body, o, name, arguments, span, want)
        )
        return ir.then(steps, called)
    if isinstance(kind, types.Pointer) and name == "cast":
        target = body.expression(arguments[0].value).type
        assert isinstance(target, types.Static) and isinstance(target.meaning, Type)
        return ops.retype(owner, types.pointer_to(target.meaning))
    if isinstance(kind, types.Static) and (cls := _class_of(body, kind.meaning)):
        if name == "_make" and cls.traits.named_tuple and len(arguments) == 1:
            items = tree.Starred(span, arguments[0].value)
            return body.call_value(owner, [tree.Argument(items)], span, want)
        if classes.is_function(member := find(body, cls, name)):
            assert isinstance(member, FunctionDecl | symbols.Overloads)
            return _call_on_type(body, cls, member, arguments, span, want)
    if find(body, kind, name) and not _holds_function(body, kind, name, span):
        if _is_private(kind, name) and not span.source.engine:
            raise missing(body, kind, name, span)
        if body.language is symbols.PYTHON and classes.overriders(body.program, kind, name):
            owner, arguments = _evaluated_once(body, owner, arguments, steps)
        return ir.then(steps, dispatch(body, owner, name, call))
    return _call_undeclared(body, owner, name, arguments, span, want)


def _is_private(kind: Type, name: str) -> bool:
    """Recognise a method that an engine class keeps to itself."""
    is_own = is_authors(types.unreferenced(kind)) or isinstance(kind, types.Enum)
    return name.startswith("_") and not (name.endswith("__") or is_own)


def _call_undeclared(
    body: Checker,
    owner: ir.Expr,
    name: str,
    arguments: checker.Arguments,
    span: Span,
    want: Type | None,
) -> ir.Expr:
    """Call what is no method of the owner's class: a built-in one, a subclass's, or a field."""
    kind = owner.type
    if kind.traits.str_enum and name not in ("name", "value"):
        return call_member(body, enums.as_text(body, owner, span), name, arguments, span, want)
    if stand_in := extension(body, kind, name):
        function = body.value_of(stand_in, span)
        return body.call_value(function, given([owner], span) + arguments, span, want)
    if name == "_asdict" and kind.traits.named_tuple:
        return body.call(symbols.Builtin("asdict"), [owner], span)
    if name == "_replace" and kinds.is_tuple(kind):
        return construction.replaced(body, owner, arguments, span)
    if field_index(body, kind, name, span) is None and (
        found := _in_subclasses(
            body, owner, name, span, lambda o: call_member(body, o, name, arguments, span, want)
        )
    ):
        return found
    return body.call_value(read(body, owner, name, span), arguments, span, want)


def _holds_function(body: Checker, kind: Type, name: str, span: Span) -> bool:
    """Recognise a field whose default, being a function, looks like a method of the class."""
    return is_authors(types.unreferenced(kind)) and field_index(body, kind, name, span) is not None


def _evaluated_once(
    body: Checker, owner: ir.Expr, arguments: checker.Arguments, steps: list[ir.Stmt]
) -> tuple[ir.Expr, checker.Arguments]:
    """Evaluate a receiver, and the arguments up to the last call, before its classes part ways.

    Each class would otherwise get a copy of them, which doubles with each nested call. It stops
    at one, such as `[]`, whose type depends on the parameter that it goes to.
    """
    calls = [at for at, each in enumerate(arguments) if _calls_a_method(each.value)]
    if not calls:
        return owner, arguments
    owner, arguments = body.let(owner, steps), [*arguments]
    for at, argument in enumerate(arguments[: calls[-1] + 1]):
        node = argument.value
        is_variable = isinstance(node, tree.Name) and body.find(node.text)
        if isinstance(node, tree.Constant | tree.Function | tree.Name) and not is_variable:
            continue
        if not (is_variable or isinstance(node, _SELF_CONTAINED)) or argument.name == "**":
            break
        try:
            value = body.let(coercion.natural(body, body.expression(node)), steps)
        except (inference.Undetermined, inference.Waiting):
            break
        arguments[at] = tree.Argument(tree.Known(node.span, value), argument.name)
    return owner, arguments


def _calls_a_method(node: tree.Expr) -> bool:
    calls = (each for each in walk(node) if isinstance(each, tree.Call))
    return any(each.arguments and isinstance(each.callee, tree.Attribute) for each in calls)


def _call_on_type(
    body: Checker,
    kind: Type,
    member: FunctionDecl | symbols.Overloads,
    arguments: checker.Arguments,
    span: Span,
    want: Type | None,
) -> ir.Expr:
    receiver = ops.type_value(open_types.fitting(kind, want) or kind)
    if (member if isinstance(member, FunctionDecl) else member.functions[0]).kind == "method":
        if classes.member(kind, "__shared__"):
            receiver = body.method(receiver, "__shared__", [], span)
        elif arguments:
            receiver, arguments = body.expression(arguments[0].value), arguments[1:]
            if isinstance(own := ancestry.named(receiver.type, kind, member.name), FunctionDecl):
                member = own
    return body.call_function(member, receiver, arguments, span, want)
