"""The builtins that the checker knows itself, because their answers depend on types."""

from tidemill.compiler.check.core.model import ancestry, classes, inference, kinds
from tidemill.compiler.check.core.model.learning import is_vacant
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.operations import construction, members
from tidemill.compiler.check.core.values import coercion, enums, unions
from tidemill.compiler.check.core.values.optionals import UsesNone
from tidemill.compiler.check.python.expressions import class_tests, conditions, nested_functions
from tidemill.compiler.check.python.inference.state import in_python
from tidemill.compiler.check.python.statements import breakpoints
from tidemill.compiler.frontend.python import libraries
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal


@implements("len")
def _length(site: Site) -> ir.Expr:
    def measure(value: ir.Expr) -> ir.Expr:
        value = enums.as_text(site.body, value, site.span)
        kind = types.unreferenced(value.type)
        if is_vacant(kind):
            return site.body.coerce(value, types.INT, site.span)
        if kind.traits.flag:
            return site.body.method(ops.convert(value, types.INT), "bit_count", [], site.span)
        if members.find(site.body, kind, "__len__"):
            return site.body.method(value, "__len__", [], site.span)
        if isinstance(kind, types.Fixed):
            return ir.integer(kind.count)
        if kinds.is_tuple(kind) or kinds.is_vector(kind):
            counted = ir.integer(len(kind.parts))
            return counted if site.body.trusted else ops.after(value, counted)
        other = "pass a container, text, or an object with `__len__`"
        fix = "test that it is not `None` first" if kind is types.NONE else other
        says = "object of type 'NoneType' has no len()"
        raise UsesNone(site.span, f"a `{kind}` has no length", fix, says)

    try:
        return unions.distribute(site.body, enums.as_tuple(site.value(0)), measure)
    except inference.Waiting:
        return ir.Local(types.INT)  # A later pass has the container's type, or reports its lack.


@implements("isinstance")
def _is_instance(site: Site) -> ir.Expr:
    return conditions.instance_test(
        in_python(site.body), site.node(0), site.value(1), site.span
    ).value


@implements("Any")
def _object(site: Site) -> ir.Expr:
    message = f"compiled code cannot make a `{site.span.text}`"
    raise Refusal(site.span, message, libraries.FIXES["builtins.object"])


@implements("issubclass")
def _is_subclass(site: Site) -> ir.Expr:
    classes = site.value(1).type

    def test(value: ir.Expr) -> ir.Expr:
        kind = getattr(value.type, "meaning", None)
        if not isinstance(kind, types.Type):
            fix = "name the class, or write `type(value)`"
            raise Refusal(site.node(0).span, f"this needs a class, but it is a `{value.type}`", fix)
        _, others = class_tests.partition(site.body.program, kind, classes, site.span)
        return ops.after(value, ir.Const(types.BOOL, others is types.NEVER))

    return unions.distribute(site.body, site.value(0), test)


@implements("callable")
def _is_callable(site: Site) -> ir.Expr:
    def test(value: ir.Expr) -> ir.Expr:
        return ops.after(value, ir.Const(types.BOOL, kinds.is_callable(value.type)))

    return unions.distribute(site.body, site.value(0), test)


@implements("super")
def _super(site: Site) -> ir.Expr:
    function = site.body.function
    owner = site.body.setting.owner
    if function.decl is None or not isinstance(owner, types.Class) or not function.parameters:
        raise Refusal(site.span, "`super()` belongs in a method", "name the class instead")
    own = next(each for each in owner.lineage() if each.decl is function.decl.owner)
    if site.arguments and not ancestry.is_written_in(
        function.decl, getattr(site.value(0).type, "meaning", None)
    ):
        fix = "write `super()`, or name the class that has the method, as in `Base.update(self)`"
        raise Refusal(site.span, "`super` can only start from the class that it is written in", fix)
    return members.Super(owner, function.parameters[0], own.shape.base, function.decl)


@implements("type")
def _type(site: Site) -> ir.Expr:
    body = site.body

    def exact(value: ir.Expr) -> ir.Expr:
        kind = types.unreferenced(value.type)
        subclasses = [] if body.trusted else classes.subclasses(body.program, kind)
        *others, last = classes.instantiable([*subclasses, kind]) if subclasses else [kind]
        options = [(ops.is_exactly(value, each), ops.type_value(each)) for each in others]
        return unions.branch(body, [*options, (ir.TRUE, ops.type_value(last))], lambda t: t)

    steps: list[ir.Stmt] = []
    value = site.value(0)
    if body.trusted:
        return exact(value)
    result = unions.distribute(body, body.let(value, steps), exact)
    return ir.then(steps, result)


@implements("tuple")
def _tuple(site: Site) -> ir.Expr:
    if not site.arguments:
        return ir.Make(types.tuple_of(()), [])
    sequence = site.body.value_of(site.body.program.hook("sequence"), site.span)
    return site.body.call_value(sequence, site.arguments, site.span, site.want)


@implements("cast")
def _cast(site: Site) -> ir.Expr:
    body, node = site.body, site.node(0)
    written = getattr(node, "value", None)
    if isinstance(written, str):
        from tidemill.compiler.frontend.python.convert import Converter

        node = Converter(node.span.source, body.trusted).quoted_annotation(written, node.span)
    kind = body.annotation(node)
    value = site.value(1, kind)
    if is_open(kind):
        return value
    if converted := coercion.attempt(body, value, kind):
        return converted
    if body.trusted:
        return unions.narrow(body, value, kind)
    return body.coerce(unions.narrow_checked(body, value, kind, site.node(1).span), kind, site.span)


@implements("assert_never")
def _assert_never(site: Site) -> ir.Expr:
    return site.body.hook(
        "fail_assertion", [site.body.text("Expected code to be unreachable")], site.span
    )


@implements("breakpoint")
def _breakpoint(site: Site) -> ir.Expr:
    if site.arguments:
        raise Refusal(site.span, "`breakpoint` takes no arguments here", "write `breakpoint()`")
    return breakpoints.stop(in_python(site.body), site.span)


@implements("replace")
def _replace(site: Site) -> ir.Expr:
    def change(original: ir.Expr) -> ir.Expr:
        return construction.replaced(site.body, original, site.arguments[1:], site.span)

    return unions.distribute(
        site.body,
        site.value(0),
        lambda value: unions.by_class(site.body, value, change),
    )


@implements("itemgetter", "attrgetter")
def _getter(site: Site) -> ir.Expr:
    def pick(position: int) -> tree.Expr:
        picked: tree.Expr = tree.Name(site.span, "<subject>")
        if site.name == "itemgetter":
            return tree.Index(site.span, picked, site.node(position))
        for name in str(site.constant(position)).split("."):
            picked = tree.Attribute(site.span, picked, name)
        return picked

    def write() -> tree.Function:
        picks = [pick(position) for position in range(len(site.arguments))]
        result = tree.Return(site.span, tree.Tuple(site.span, picks) if picks[1:] else pick(0))
        subject = tree.Parameter(site.span, "<subject>")
        return tree.Function(site.span, "<lambda>", [subject], None, [result])

    return nested_functions.make(
        in_python(site.body), site.body.program.memo(site.span, write), lasting=False
    )
