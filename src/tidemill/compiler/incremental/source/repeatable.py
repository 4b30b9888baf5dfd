"""Which top-level statements can be run again by themselves, long after the rest.

Such a statement runs none of the game's code, reads nothing that may have changed since, and has
no effect but to bind its names and to declare itself.
"""

import ast
import builtins
import dataclasses
import enum
import functools
import typing
from collections.abc import Mapping
from types import ModuleType, NoneType

from tidemill.compiler.incremental.record import CannotRevise, require
from tidemill.compiler.incremental.source.statements import Function, dotted_name, run_at_once
from tidemill.engine.world.api.declare import field

Values = Mapping[str, object]  # A module's globals.

_ENGINE = "tidemill.engine."
_SCALARS = (NoneType, bool, int, float, str)
_DESCRIBE_FIELDS = (field, dataclasses.field, enum.auto)
_DECORATORS = (dataclasses.dataclass, enum.unique, functools.total_ordering)
_DECORATORS_OF_METHODS = (property, staticmethod, classmethod)
_RUN_BY_A_BASE = ("__new__", "__init__", "_generate_next_value_")  # As `Enum` does.
_WRITTEN_OUT = (
    ast.Constant, ast.Name, ast.Attribute, ast.Call, ast.keyword, ast.UnaryOp, ast.BinOp, ast.Tuple,
    ast.List, ast.Dict, ast.Set, ast.Subscript, ast.operator, ast.unaryop, ast.Load,
)  # fmt: skip
_UNKNOWN = object()


def is_written_out(value: ast.AST | None) -> bool:
    return value is not None and all(isinstance(each, _WRITTEN_OUT) for each in ast.walk(value))


def require_repeatable(statement: ast.stmt, values: Values) -> None:
    """Raise `CannotRevise` unless a statement, other than an import, is one of those."""
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.Pass():
            pass
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            require(not name.startswith("__"), "Python itself may read it")
            if not (statement.value and _is_alias(statement.value, values)):
                _require_constant(statement.value or statement, values)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            _require_function(statement, values, statement.decorator_list)
        case ast.ClassDef():
            _require_class(statement, values)
        case _:
            raise CannotRevise("a statement may do anything")


def _require_function(function: Function, values: Values, decorators: list[ast.expr]) -> None:
    for default in filter(None, (*function.args.defaults, *function.args.kw_defaults)):
        _require_constant(default, values)
    _require_engines([*decorators, *_calls_in(function)], values)


def _require_class(definition: ast.ClassDef, values: Values) -> None:
    homes = {_home_of(_value_of(each, values)) for each in definition.bases}
    require(homes <= {"enum", "typing"} and not definition.keywords, "a class has a base")
    for decorator in definition.decorator_list:
        called = [decorator, *_calls_in(decorator)]
        _require_engines([each for each in called if not _is(each, _DECORATORS, values)], values)
    for member in definition.body:
        match member:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                require(not (homes and member.name in _RUN_BY_A_BASE), "a base runs its code")
                others = [d for d in member.decorator_list if not _makes_accessor(d, values)]
                _require_function(member, values, others)
            case ast.AnnAssign(target=ast.Name()):
                _require_engines(_calls_in(member.annotation), values)
                _require_default(member.value, values)
            case ast.Assign(targets=[ast.Name()]):
                _require_default(member.value, values)
            case _:
                require_repeatable(member, values)


def _makes_accessor(decorator: ast.expr, values: Values) -> bool:
    is_setter = dotted_name(decorator)[1:] == ["setter"]
    return is_setter or _is(decorator, _DECORATORS_OF_METHODS, values)


def _require_default(value: ast.expr | None, values: Values) -> None:
    """A field's factory is only named. Its default may be one of the engine's values."""
    match value:
        case ast.Call() if _is(value, _DESCRIBE_FIELDS, values):
            require(not value.args, "a field is described by position")
            for option in value.keywords:
                is_named = isinstance(option.value, ast.Name | ast.Lambda)
                if not (option.arg == "default_factory" and is_named):
                    _require_default(option.value, values)
        case ast.Call() if _is_engines_dataclass(_value_of(value, values)):
            for argument in (*value.args, *value.keywords):
                _require_constant(argument, values)
        case ast.expr():
            _require_constant(value, values)


def _is_engines_dataclass(held: object) -> bool:
    return dataclasses.is_dataclass(held) and _home_of(held).startswith(_ENGINE)


def _is_alias(value: ast.expr, values: Values) -> bool:
    """Recognise such as `Query[Body]` and `Body | None`."""
    if not (isinstance(value, ast.Subscript | ast.BinOp) and is_written_out(value)):
        return False
    names = (each for each in ast.walk(value) if isinstance(each, ast.Name | ast.Attribute))
    are_types = all(_is_type(_value_of(each, values)) for each in names)
    return are_types and all(_is_engines(each, values) for each in _calls_in(value))


def _is_type(held: object) -> bool:
    return isinstance(held, type) or bool(typing.get_origin(held)) or _home_of(held) == "typing"


def _require_constant(value: ast.AST, values: Values) -> None:
    """It may name numbers, text and enums, and use the engine's and Python's mathematics."""
    require(is_written_out(value), "a value is computed")
    for name in (each.id for each in ast.walk(value) if isinstance(each, ast.Name)):
        held = values.get(name, _UNKNOWN)
        is_maths = _home_of(held).startswith(f"{_ENGINE}math.") or _home_of(held) == "math"
        require(is_maths or type(held) in (*_SCALARS, enum.EnumType), f"a value uses `{name}`")


def _require_engines(called: list[ast.expr], values: Values) -> None:
    are_engines = all(_is_engines(each, values) for each in called)
    require(are_engines, "a definition calls more than the engine")


def _is_engines(called: ast.expr, values: Values) -> bool:
    return _home_of(_value_of(called, values)).startswith(_ENGINE)


def _calls_in(node: ast.AST) -> list[ast.expr]:
    return [each for each in run_at_once(node) if isinstance(each, ast.Call)]


def _is(node: ast.expr, choices: tuple[object, ...], values: Values) -> bool:
    held = _value_of(node, values)
    return any(held is each for each in choices)


def _value_of(node: ast.expr, values: Values) -> object:
    """Look up a name, which may be in a module, or what a call calls."""
    first, *rest = dotted_name(node) or [""]
    held = values.get(first, vars(builtins).get(first, _UNKNOWN))
    for name in rest:
        held = getattr(held, name, _UNKNOWN) if isinstance(held, ModuleType) else _UNKNOWN
    return held


def _home_of(value: object) -> str:
    return value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
