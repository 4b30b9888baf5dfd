"""Values that CPython computed before the build, as constants of the typed program."""

import array
import enum
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from tidemill.compiler.check.core.model import (
    classes,
    inference,
    learning,
    made_classes,
    open_types,
    unset_flags,
)
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.values import coercion, tables
from tidemill.compiler.check.core.values.live_types import (
    LiveTypes,
    is_array,
    is_unsettled,
    python_scalar,
)
from tidemill.compiler.check.core.values.on_demand import deferred_of
from tidemill.compiler.frontend.python.data_values import LONGEST_TUPLE
from tidemill.compiler.frontend.python.live_parts import state_of
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import BOOL, FLOAT, INT, NONE, Type
from tidemill.compiler.syntax import symbols
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.engine.assets import AssetError
from tidemill.engine.content.packed import PackedList

_CODES = {"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"}
_CODES |= {"int": "q", "uint64": "Q", "float32": "f", "float": "d"}


def capture(body: Builder, value: object, want: Type | None, span: Span, name: str = "") -> ir.Expr:
    """Return a constant for a live value, as the type `want` where it can be one."""
    if type(value) is str:
        text: ir.Expr = body.program.memo(("text", value), lambda: _text(body, value, span))
        return text
    capturer = _Capturer(body, span, name or span.text)
    if value is None or type(value) in (bool, int, float):
        constant = capturer.build(value, capturer.infer(value))
        assert isinstance(constant, ir.Const)
        weak = type(value) in (int, float)
        return (
            ir.Const(constant.type, value, weak=True)
            if weak and constant.type is not types.UINT64
            else constant
        )
    if type(value) is tuple and isinstance(want, types.Tuple) and not is_open(want):
        if LONGEST_TUPLE < len(value) == len(want.items):
            return capturer.build(value, want)
    kind = body.program.memo(
        ("inferred", id(value), body.real), lambda: (capturer.infer(value), value)
    )[0]
    if kind.traits.typed_dict and want and not is_open(want):
        kind = want if want.hook == "dict" or want.traits.typed_dict else kind
    if wanted := open_types.fitting(kind, want):
        kind = (
            wanted
            if is_unsettled(kind) or ("shape", id(value)) not in body.program.constants
            else kind
        )
    if is_unsettled(kind):
        raise inference.Undetermined(span, kind)
    return capturer.build(value, kind)


def type_of(body: Builder, value: object, span: Span, name: str) -> Type:
    """Return a live value's own type, with `Never` for the items of an empty container."""
    return LiveTypes(body, span, name).infer(value)


def exactly(body: Builder, value: object, kind: Type, span: Span, name: str = "") -> ir.Expr:
    """Return a constant of a declared type. A `float` still takes the precision it meets."""
    if isinstance(value, str) or (kind is body.real and type(value) is float):
        return capture(body, value, kind, span, name)
    return _Capturer(body, span, name).build(value, kind)


def _text(body: Builder, value: str, span: Span) -> ir.Expr:
    text = _Capturer(body, span, "").build(value, body.program.hook_type("str"))
    body.program.texts[text] = value
    return text


def _answers_for_missing(value: object, wanted: types.Class) -> bool:
    if type(value) is defaultdict:
        return value.default_factory is not None
    return type(value) is Counter and wanted.arguments[1] is INT


class _Capturer(LiveTypes):
    """Builds the constants of one top-level value."""

    def build(self, value: Any, kind: Type) -> ir.Expr:
        self.capture.use(value)
        value = python_scalar(value)
        if learning.has_unknown(kind):
            self.body.misfit(ir.Local(self.infer(value)), kind, self.span)
            return ir.Const(kind)
        if not isinstance(kind, types.Union | types.Class):
            self.capture.use_contents(value)
        match kind:
            case types.Union():
                return ops.wrap(self.build(value, self._member(value, kind)), kind)
            case types.Enum() if isinstance(value, enum.Enum):
                if type(value).__name__ != kind.decl.name:
                    raise self._mismatch(value, kind)
                return ir.Const(kind, kind.decl.numbers.get(value.name, value.value))
            case types.Enum() if type(value) is object and kind is self.infer(value):
                return ir.Const(kind, 0)
            case types.Int() | types.Enum() if isinstance(value, int):
                return ops.convert(ir.Const(INT, int(value)), kind)
            case types.Float() if isinstance(value, int | float):
                if isinstance(value, int) and abs(value) > sys.float_info.max:
                    raise self.refuse(
                        "holds a number that is too large for a float", "use `math.inf`"
                    )
                return ops.convert(ir.Const(FLOAT, float(value)), kind)
            case types.Tuple() if isinstance(value, tuple) and len(value) == len(kind.items):
                return ir.Make(kind, [self.build(*pair) for pair in zip(value, kind.items)])
            case types.Fixed():
                return ir.Make(kind, [self.build(item, kind.item) for item in value])
            case types.Class(hook="StoredFunction") if callable(value):
                function = self.build(value, self.infer(value))
                return self._function(function, kind)
            case types.Class() if value is not None and not isinstance(value, int | float):
                return self._instance(value, kind)
        if kind is BOOL and isinstance(value, bool):
            return ir.Const(BOOL, value)
        if isinstance(kind, types.Static) or (value is None and kind is NONE):
            return ir.Const(kind)
        if kind is classes.BROKEN:
            raise AlreadyReported
        raise self._mismatch(value, kind)

    def _function(self, function: ir.Expr, kind: types.Class) -> ir.Expr:
        if isinstance(function.type, types.Static):
            return self.body.coerce(function, kind, self.span)
        home = self.body.setting.home
        variant = made_classes.function_variant(self.program, kind, function.type, self.span, home)
        return ops.retype(ir.Data(variant, [function]), kind)

    def _member(self, value: Any, union: types.Union) -> Type:
        others = [member for member in union.members if member is not NONE]
        if value is None or len(others) == 1:
            return NONE if value is None and NONE in union.members else others[0]
        if row := tables.member_for(value, union):
            return row
        alike = [member for member in others if member.hook == type(value).__name__]
        if len(alike) == 1:
            return alike[0]
        own = self.infer(value)
        return (
            open_types.fitting(own, union)
            or types.members_of(coercion.landing(self.body, own, union))[0]
        )

    def _instance(self, value: Any, wanted: types.Class) -> ir.Expr:
        key = (id(value), wanted)
        if key in self.program.constants:
            return self.program.constants[key]
        if wanted.decl.traits.array:
            return self._array(value, wanted)
        if wanted.hook == "dict" and _answers_for_missing(value, wanted):
            decl = self.program.python.symbol_of(type(value))
            assert isinstance(decl, symbols.ClassDecl)
            arguments = wanted.arguments[: len(decl.variables)]
            own = self._instance(value, self.program.class_type(decl, arguments))
            return self.body.coerce(own, wanted, self.span)
        family = classes.subclasses(self.program, wanted)
        kind = next((sub for sub in family if sub.decl.traits.live is type(value)), wanted)
        if classes.is_inferable(kind) and types.is_cell(kind) and type(value) is kind.traits.live:
            self._learn_fields(value, kind)
        if not kind.by_address:
            if kind.hook == "sequence" and self.capture.root_number(value) is not None:
                return ir.Make(kind, [self._instance(value, _array_type(kind))])
            return ir.Make(kind, self._parts(value, kind))
        if kind is not wanted:  # One cell, whichever of its classes it is reached as.
            return ops.retype(self._instance(value, kind), wanted)
        data = self._cell(value, kind)
        self.program.constants[key] = self.program.constants["shape", id(value)] = data
        self._fill_or_map(data, lambda: self._fill_cell(data, value, kind))
        return data

    def _cell(self, value: object, kind: types.Class) -> ir.Data:
        return ir.Data(kind, [], source=value, name=self.name, label=self.capture.label_of(value))

    def _fill_cell(self, data: ir.Data, value: Any, kind: types.Class) -> None:
        later = [field for field in kind.fields if field.options.get("on_demand")]
        empty: dict[str, Any] = {f.name: [] if f.type.hook == "list" else None for f in later}
        data.fields += self._parts(value, kind, **empty)
        deferred = deferred_of(self.program)
        for field in later:
            build = partial(self._demanded, getattr(value, field.name), field.type)
            deferred.waiting.append((data, field, build))
        if later:
            deferred.settle()

    def _demanded(self, value: Any, kind: Type) -> ir.Expr:
        try:
            return self.build(value, kind)
        except AssetError as error:  # It is only now that a reader makes it.
            raise Refusal(self.span, str(error), "mend the file, or export it again") from None

    def _parts(self, value: Any, kind: types.Class, /, **replaced: Any) -> list[ir.Expr]:
        self.capture.use_contents(value)
        held = self._fields(value, kind) | replaced
        flags = unset_flags.first_flags(kind, held)
        return [
            self.build(held[field.name], field.type)
            if field.name in held
            else flags.get(field.name) or ir.Const(field.type)
            for field in kind.fields
        ]

    def _fill_or_map(self, data: ir.Data, fill: Callable[[], None]) -> None:
        """Give a cell its contents, unless it is a root of the data image."""

        def fill_once() -> None:
            data.fill = None
            fill()

        data.root = self.capture.root_number(data.source)
        if data.root is None:
            fill()
        else:
            data.fill = fill_once

    def _learn_fields(self, value: Any, kind: types.Class) -> None:
        """Learn from an instance that the top level made, whose stores were never compiled."""
        for name, held in state_of(value).items():
            index = kind.field_index(name)
            if index is None or learning.key_of(kind.fields[index]) in self.program.learnt.inferred:
                with suppress(Refusal):
                    self.body.found_in(kind, name, self.infer(held), self.span)

    def _array(self, items: Any, kind: types.Class) -> ir.Expr:
        data = self._cell(items, kind)
        if type(items) is tuple and self.capture.root_number(items) is not None:
            self.program.constants[id(items), kind] = data
            self._fill_or_map(data, lambda: self._fill_array(data, items, kind))
        else:
            self._fill_array(data, items, kind)
        return data

    def _fill_array(self, data: ir.Data, items: Any, kind: types.Class) -> None:
        [item] = kind.arguments
        data.fields += [ir.integer(len(items), types.INT32)] * 2
        self.capture.use_contents(items)
        if isinstance(items, PackedList) and self._has_rows_of(items, item):
            data.items = bytes(items.rows)
            return
        if isinstance(items, list | tuple):
            self.capture.use(*items)
        if isinstance(items, bytes) and item is types.UINT8:
            data.items = items
        elif item.name in _CODES and (packed := _packed(items, _CODES[item.name])) is not None:
            data.items = packed
        else:
            data.items = [self.build(each, item) for each in items]

    def _has_rows_of(self, items: PackedList, item: Type) -> bool:
        """Say whether a list's rows are laid out as a type is."""
        layout = self.program.layout
        codes = "".join(_CODES.get(leaf.type.name, "?") for leaf in layout.leaves(item))
        is_alike = items.is_packed and codes == items.codes
        return is_alike and len(items.rows) == len(items) * layout.size(item)


def _array_type(sequence: types.Class) -> types.Class:
    [field] = sequence.fields
    assert isinstance(field.type, types.Class)
    return field.type


def _packed(items: Any, code: str) -> bytes | None:
    try:
        return array.array(code, items.tolist() if is_array(items) else list(items)).tobytes()
    except (OverflowError, TypeError):
        return None
