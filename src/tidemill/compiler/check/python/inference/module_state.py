"""Module variables and class attributes that compiled code changes.

Each is a field of a singleton that the compiler declares, one for the match and one for local
state, so snapshots, saves and reloads keep it as they keep any other. A name starts as a constant,
and becomes a variable in the round that sees it change. So does any name that shares an object
with a variable. `game/module_variables.py` decides which world each belongs to, and
`game/variable_guesses.py` may know some before the first round.
"""

import enum
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import is_dataclass
from itertools import count
from random import Random
from types import FunctionType, ModuleType

from tidemill.compiler.check.core.model import classes, containers
from tidemill.compiler.check.core.model.annotations import evaluate
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.learning import ModuleVariable, VariableKey
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.model.program import Program, Setting
from tidemill.compiler.check.core.values import constants
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.frontend.python.live_parts import parts_of, state_of
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class, Type
from tidemill.compiler.syntax import scopes, symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Captured, ClassDecl, FieldDecl, Storage
from tidemill.engine.core.primitives.marks import Traits, traits_of

_CONTAINERS = (list, dict, set, deque, bytearray)
CHANGING = frozenset((
    "append", "appendleft", "add", "insert", "extend", "update", "setdefault", "pop", "popleft",
    "remove", "discard", "clear", "sort", "reverse",
))  # fmt: skip


class _NoMembers:
    """The body of a class whose fields are added as they are used."""

    def fields(self) -> Sequence[FieldDecl]:
        return ()

    def member(self, name: str) -> None:
        return None

    def member_names(self) -> Iterable[str]:
        return ()

    def base(self) -> None:
        return None

    def subclasses(self) -> Sequence[ClassDecl]:
        return ()


def _holder(program: Program, variable: ModuleVariable) -> Class:
    """Return the singleton that has the variables of one world."""
    holders = program.learnt.holders
    if variable.local not in holders:
        name = "LocalGlobals" if variable.local else "Globals"
        traits = Traits(role="singleton", local=variable.local)
        holders[variable.local] = ClassDecl(
            name, f"<{name}>", lambda: variable.span, variable.symbol.home, Storage.RECORD,
            _NoMembers(), traits,
        )  # fmt: skip
    return program.class_type(holders[variable.local])


def objects_of(program: Program, root: object) -> frozenset[int]:
    """Return the identities of the mutable objects that a live value reaches.

    One that reaches a component has none: no field can hold that, so it stays a constant.
    """

    def find() -> tuple[frozenset[int], object]:
        found, seen, pending = set[int](), set[int](), [root]
        while pending:
            value = pending.pop()
            if id(value) in seen or _is_leaf(value):
                continue
            seen.add(id(value))
            if traits_of(type(value)).role:
                return frozenset(), root
            if isinstance(value, (*_CONTAINERS, tuple, frozenset)):
                pending += parts_of(value) or ()
                found |= {id(value)} if isinstance(value, _CONTAINERS) else set()
            elif isinstance(value, Random | count):
                found.add(id(value))
            elif program.python.is_games(type(value).__module__):
                pending += state_of(value).values()
                found |= set() if _is_frozen(value) else {id(value)}
            elif is_dataclass(value) and not (_is_frozen(value) or traits_of(type(value)).storage):
                found.add(id(value))  # One of the engine's objects, such as a camera.
        return frozenset(found), root

    objects: frozenset[int] = program.memo(("objects", id(root)), find)[0]
    return objects


def _is_frozen(value: object) -> bool:
    return bool(getattr(getattr(value, "__dataclass_params__", None), "frozen", False))


def _is_leaf(value: object) -> bool:
    leaves = (int, float, str, enum.Enum, type, FunctionType, ModuleType)
    return value is None or isinstance(value, leaves)


def can_change(symbol: object) -> bool:
    """Say whether a symbol is a value of the game's that has a name at the top level."""
    if not isinstance(symbol, Captured) or symbol.home.trusted:
        return False
    is_template = bool(traits_of(type(symbol.value)).role)
    is_closed_over = symbol.name in getattr(symbol.home, "inner", ())
    return symbol.name.replace(".", "").isidentifier() and not (is_template or is_closed_over)


def key_of(symbol: Captured) -> VariableKey:
    return symbol.home.name, symbol.name


def make_variable(
    program: Program, symbol: Captured, span: Span, sharer: ModuleVariable | None = None
) -> None:
    """Note that a name changes, or has an object of a `sharer`, so is no constant from here on."""
    key = key_of(symbol)
    program.variable_uses.setdefault(program.writing, set()).add((key, not sharer))
    if key not in program.learnt.variables:
        variable = ModuleVariable(symbol, span, objects_of(program, symbol.value))
        program.learnt.variables[key] = variable
        if sharer:
            variable.local, variable.is_guess = sharer.local, sharer.is_guess
        elif program.writing:
            program.learnt.changers[variable] = program.writing
        program.learnt.note(span)


def place_of(body: Builder, symbol: Captured, span: Span) -> ir.Expr | None:
    """Return where a name's value is kept, unless it is a constant."""
    program, key = body.program, key_of(symbol)
    if not can_change(symbol):
        return None
    program.captured.setdefault(symbol.name, {})[key] = symbol
    variables = program.learnt.variables
    if variables and key not in variables and (objects := objects_of(program, symbol.value)):
        if sharer := next((each for each in variables.values() if each.objects & objects), None):
            make_variable(program, symbol, sharer.span, sharer)
    if (variable := variables.get(key)) is None:
        return None
    program.variable_uses.setdefault(program.writing, set()).add((key, False))
    holder = _holder(program, variable)
    if (index := holder.field_index(name := _field_name(program, variable))) is None:
        _add_fields(body, holder, variable.local)
        index = holder.field_index(name)
    assert index is not None
    return ir.field_of(
        body.hook("module_variables", [ir.Const(types.type_of(holder))], span), index
    )


def _add_fields(body: Builder, holder: Class, local: bool) -> None:
    """Lay out a world's variables by name, so that no function has a say in their order."""
    variables = (each for each in body.program.learnt.variables.values() if each.local == local)
    for name, variable in sorted((_field_name(body.program, each), each) for each in variables):
        if holder.field_index(name) is None:
            holder.fields.append(_field(body, holder, name, variable))


def _field_name(program: Program, variable: ModuleVariable) -> str:
    """Name a variable as its author does, with its module only if another has the same name."""
    symbol = variable.symbol
    is_shared = sum(name == symbol.name for _, name in program.learnt.variables) > 1
    return f"{symbol.home.name}.{symbol.name}" if is_shared else symbol.name


def _field(body: Builder, holder: Class, name: str, variable: ModuleVariable) -> types.Field:
    symbol, span = variable.symbol, variable.span
    kind = _type_of(body, variable)
    if isinstance(kind, types.Static):
        raise classes.refuse_open_field(span, symbol.name, kind)
    first = constants.exactly(body, symbol.value, kind, span, symbol.name)
    default = tree.Known(span, body.coerce(first, kind, span))
    options = {"variable": variable}
    return types.Field(name, kind, holder, FieldDecl(name, span, default, default, options))


def _type_of(body: Builder, variable: ModuleVariable) -> Type:
    program, symbol = body.program, variable.symbol
    if symbol.annotation:
        written = evaluate(Setting(program, symbol.home), symbol.annotation, True)
        if not is_open(written := containers.concrete(program, written)):
            return written
    start = constants.type_of(body, symbol.value, variable.span, symbol.name)
    program.learnt.inferred.add(variable)
    return program.resolve.of(variable) or program.resolve.opened(variable, start)


def symbol_at(body: Builder, node: tree.Expr, owner: ir.Expr | None = None) -> Captured | None:
    """Return the top-level value that a name is, or an attribute of a class or a module."""
    symbol: object = None
    if isinstance(node, tree.Name):
        symbol = body.setting.home.lookup(node.text, node.span)
    elif isinstance(node, tree.Attribute) and owner and isinstance(owner.type, types.Static):
        meaning = owner.type.meaning
        if isinstance(meaning, symbols.Module):
            symbol = meaning.namespace.lookup(node.name, node.span)
        elif isinstance(meaning, Class):
            symbol = classes.member(meaning, node.name)
    return symbol if isinstance(symbol, Captured) and can_change(symbol) else None


def assignable(body: Builder, node: tree.Expr, owner: ir.Expr | None = None) -> ir.Expr | None:
    """Return the place of a `global` name, or of a class's or a module's attribute."""
    if (symbol := symbol_at(body, node, owner)) is None:
        return None
    holder = getattr(owner and owner.type, "meaning", None)
    if isinstance(holder, Class) and holder.traits.role and isinstance(node, tree.Attribute):
        if holder.field_index(node.name) is not None:
            message = f"`{node.span.text}` is only the default of a {holder.traits.role}'s field"
            fix = f"take a parameter of the type `{holder}`, and change its `{node.name}`"
            raise Refusal(node.span, message, fix)
    make_variable(body.program, symbol, node.span)
    return place_of(body, symbol, node.span)


def declare_global(body: PythonState, node: tree.Nonlocal) -> None:
    """Check `global`. A name that the function assigns is a variable from here on."""
    body.global_names.update(node.names)
    for name in scopes.bindings(body.node.body if body.node else []):
        if name.text in node.names and (symbol := symbol_at(body, name)):
            make_variable(body.program, symbol, name.span)


def note_change(body: Checker, node: tree.Expr) -> None:
    """Note that an object is changed, in case it is written as a part of a top-level value."""
    while isinstance(node, tree.Attribute | tree.Index) and not body.trusted:
        if isinstance(node.owner, tree.Name) and body.find(node.owner.text) is None:
            if symbol := symbol_at(body, node, body.expression(node.owner)):
                _note_changed(body, symbol, node.span)
                return
        node = node.owner
    if isinstance(node, tree.Name) and not body.trusted and body.find(node.text) is None:
        if symbol := symbol_at(body, node):
            _note_changed(body, symbol, node.span)


def _note_changed(body: Builder, symbol: Captured, span: Span) -> None:
    if objects_of(body.program, symbol.value) or traits_of(type(symbol.value)).vector:
        make_variable(body.program, symbol, span)


def refuse_global(node: tree.Name) -> Refusal:
    message = f"`{node.text}` needs a first value, such as a number, text or a list"
    return Refusal(node.span, message, f"add `{node.text} = None` at the top level of the file")
