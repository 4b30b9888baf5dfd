"""A call's arguments once its function is chosen: their order, copies, `mut` and `out`."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.model.open_types import is_callable, is_open
from tidemill.compiler.check.tide.expressions import assignments
from tidemill.compiler.check.tide.model import scope, sorts
from tidemill.compiler.check.tide.model.fits import Fit, Given, Parameter
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import Slot, TideState
from tidemill.compiler.check.tide.values import accesses, loans, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


class Passing:
    """Checks the arguments. `steps` run first, then the receiver is read, and then `values`."""

    def __init__(
        self, body: TideState, fit: Fit, arguments: Sequence[Given], receiver: Place | None
    ) -> None:
        self.body, self.fit, self.arguments, self.receiver = body, fit, arguments, receiver
        self.decl = fit.decl
        self.is_engines = fit.decl.home.trusted
        self.changes_receiver = receiver is not None and self._changes(receiver.type)
        self.steps: list[ir.Stmt] = list(receiver.steps) if receiver else []
        self._presets: list[ir.Stmt] = []
        self.afterwards: list[ir.Stmt] = []
        if receiver:
            receiver.require_assigned()
        if receiver and self.changes_receiver:
            receiver.require_writable()
        self._note_unmarked_changes()
        self.values = self._check_all()

    @property
    def places(self) -> list[Place]:
        """List the receiver and the arguments, but for those that take their parameter's type."""
        return list(filter(None, (self.receiver, *(given.place for given in self.arguments))))

    @property
    def lender(self) -> Slot | None:
        """Return the variable whose collections a function that `lends` gives."""
        for place in self.places:
            if sorts.holds_collections(place.type) or sorts.is_supplied(place.type):
                return place.slot
        return None

    def _note_unmarked_changes(self) -> None:
        """Note what the callee may change with no `mut` parameter: a query's rows."""
        for place in self.places:
            if place.slot and place.slot.writes_rows:
                self.body.writes.append((place.slot,))
                self.body.reshaped.append(place.slot)

    def _changes(self, receiver: Type) -> bool:
        if self.is_engines:
            return bool(self.decl.traits.changes or receiver.traits.random)
        return self.decl.kind == "method" and self.decl.node.parameters[0].mode == "mut"

    def _check_all(self) -> list[ir.Expr]:
        fit, receiver = self.fit, self.receiver
        pairs = [(given, fit.parameters[i]) for given, i in zip(self.arguments, fit.targets)]
        variables = {given: self._variable(given, to) for given, to in pairs if to.mode}
        found = [variables.get(given) or self._value(given, to) for given, to in pairs]
        for given, parameter in pairs:
            if parameter.mode == "out" and given.place:
                assignments.prepare_store(self.body, given.place)()
        may_move = receiver and (
            not receiver.is_direct or (receiver.slot and receiver.slot.may_change)
        )
        if may_move or self._presets or fit.targets != sorted(fit.targets):
            found = [self.body.let(value, self.steps) for value in found]
        self.steps += self._presets
        return found

    def unshared(self, place: Place, value: ir.Expr, since: int) -> ir.Expr:
        """Copy a read-only argument if what it shares could change before the callee is done."""
        body, slot, node = self.body, place.slot, self.decl.node
        if self.decl.traits.keeps or node.asynchronous:
            return values.copied(body, value, place.span)
        runs_block = node.generator and not self.is_engines
        if not (slot and slot.may_change and (runs_block or scope.was_written(body, slot, since))):
            return value
        if not sorts.holds_grid(value.type):
            value = values.copied(body, value, place.span)
        steps: list[ir.Stmt] = []
        return ir.then(steps, body.let(value, steps))

    def lent(self, value: ir.Expr) -> ir.Expr:
        """Pass a large value by address. `unshared` has already copied one that could change."""
        if (
            self.is_engines
            or self.decl.node.asynchronous
            or not self.body.program.is_large(value.type)
        ):
            return value
        return ir.AddressOf(types.reference_to(value.type), value)

    def _value(self, given: Given, parameter: Parameter) -> ir.Expr:
        body, kind, span, place = self.body, parameter.type, given.node.span, given.place
        if is_callable(kind) and not (self.is_engines and place):
            value = place.read() if place else body.expression(given.node, kind)
            return body.coerce(value, kind, span, f"`{parameter.slot.name}`")
        if place is None:
            kind = self._settled(given.node, parameter) if is_open(kind) else kind
            return body.expect(given.node, kind, f"`{parameter.slot.name}`")
        value = place.read()
        if parameter.slot.name == self.decl.traits.alters:
            is_shared = place.in_cell and types.is_cell(place.type)
            doing = f"pass `{span.text}` to a function that changes it"
            (place.require_writable if is_shared else place.address)(doing)
            return value
        if isinstance(value.type, types.Static):
            return self._named(value, value.type.meaning, span)
        if self.decl.node.asynchronous and kind.traits.role not in ("", "event"):
            return value  # The task finds it again for itself.
        value = self._sampled(place, self.unshared(place, value, given.written))
        if not is_open(kind) and not (self.decl.traits.lanewise and kinds.is_vector(value.type)):
            return self.lent(body.coerce(value, kind, span))
        is_small = value.type in (types.UINT8, types.CHAR) and self.decl.traits.lanewise
        return ops.convert(value, types.INT32) if is_small else value

    def _named(self, value: ir.Expr, meaning: object, span: Span) -> ir.Expr:
        """A component's bare name is its default value, except where it is being removed."""
        if not self.is_engines:
            raise Refusal(span, f"`{span.text}` is not a value", "pass a value of that type")
        if isinstance(meaning, Type) and meaning.traits.role:
            if self.decl.traits.action != "remove":
                return values.default(self.body, meaning, span)
        return value

    def _sampled(self, place: Place, value: ir.Expr) -> ir.Expr:
        """Pass a grid to a draw as a texture, with the filter and wrap that its field declares."""
        options = place.field.options if isinstance(place, accesses.Field) else {}
        named = [name for name in ("filter", "wrap") if name in options]
        if not (named and self.is_engines and sorts.sort_of(value.type) == "Grid2"):
            return value
        body, span = self.body, place.span
        modes = {n: body.program.python.symbol_of(options[n]) for n in named}
        arguments = [tree.Argument(tree.Known(span, value))]
        arguments += [tree.Argument(tree.Known(span, mode), name) for name, mode in modes.items()]
        maker = body.value_of(body.program.hook("texture_of"), span)
        return body.call_value(maker, arguments, span)

    def _settled(self, node: tree.Expr, parameter: Parameter) -> Type:
        """Pick a type for an untyped argument to a generic engine function."""
        program = self.body.program
        if isinstance(node, tide.Items) and node.items and not values.is_untyped(node.items[0]):
            return program.hook_type("list", self.body.operand(node.items[0]).type)
        if isinstance(node, tide.Default) and parameter.slot.name in ("entity", "scene"):
            local = any(kind.traits.local for kind in self.fit.setting.bindings.values())
            handle = program.hook(f"{'Local' * local}Entity")
            return self.body.annotation(tree.Known(node.span, handle))
        typed = [each.type for each in self.arguments if each.type]
        if isinstance(node, tide.Default) and self.decl.traits.constant and typed:  # In `Math`.
            return max(typed, key=lambda kind: len(kind.parts))
        return values.wanted(node, None)

    def _variable(self, given: Given, parameter: Parameter) -> ir.Expr:
        """Return a reference for a `mut` or an `out` parameter."""
        body, span, mode = self.body, given.node.span, parameter.mode
        place = given.place
        if place is None and mode == "mut":
            fix = "put the value in a `mut` variable, and pass that"
            raise Refusal(span, f"`{parameter.slot.name}` is `mut`, so it needs a variable", fix)
        place = place or self._declared(given, parameter.type)
        slot, is_whole = place.slot, not isinstance(place, accesses.Step)
        if isinstance(place, accesses.Field) and sorts.optional_item(place.type):
            message = (
                f"`{place.span.text}` is an optional field, so it cannot be passed as `{mode}`"
            )
            raise Refusal(span, message, "copy it to a `mut` variable, and store that back")
        if mode == "mut":
            place.require_assigned()
        elif is_whole and slot and slot.unset:
            place.read_only = None  # `prepare_store` sees that it is assigned just once.
        reference = place.address(f"pass `{place.span.text}` as `{mode}`")
        if mode == "out" and self.decl.traits.lends and sorts.holds_collections(place.type):
            return self._lent_output(place, None if given.place else body.slots[-1])
        is_unset = slot is None or not scope.is_assigned(body, slot)
        if mode == "out" and (self.is_engines or (is_whole and is_unset)):
            # The engine leaves an `out` alone when it finds nothing, and so may a failure.
            start = values.default if self.is_engines else values.zero
            self._presets += place.store(start(body, parameter.type, span))
        return ir.then(place.steps, reference)

    def _lent_output(self, place: Place, declared: Slot | None) -> ir.Expr:
        """Take a value with the receiver's collections in a local, and copy it from there."""
        body, span, found = self.body, place.span, ir.Local(place.type)
        body.borrowed[found] = self.lender
        self._presets.append(ir.Assign(found, values.default(body, place.type, span)))
        if declared:
            self.afterwards.append(loans.initialise(body, declared, found, span))
        else:
            self.afterwards += place.store(values.copied(body, found, span))
        return ir.then(place.steps, body.reference(found))

    def _declared(self, given: Given, kind: Type) -> Place:
        assert isinstance(given.node, tide.Output)
        target = given.node.target
        if not isinstance(target, tide.Declare):
            return Place(self.body, ir.Local(kind, "_"), target.span)
        local = ir.Local(kind, target.name.text)
        assignments.check_local_type(kind, target.name, target.span)
        scope.bind(self.body, target.name, "local", local, target.mode != "mut")
        return Place(self.body, local, target.span)
