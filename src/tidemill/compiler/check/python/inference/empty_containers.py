"""Learning what an empty container holds from a later use of it."""

from tidemill.compiler.check.core.model import checker, classes, inference
from tidemill.compiler.check.core.model.flow import Variable
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.operations import overloads
from tidemill.compiler.check.core.values import generics
from tidemill.compiler.check.python.inference import variables
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.check.python.inference.storable import storable
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Class
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.symbols import FunctionDecl

_LIKE_STORING = ("get", "pop", "setdefault")  # Their two arguments are a key and a value.


def _key_read_by(node: tree.Expr) -> tree.Expr | None:
    match node:
        case tree.Index():
            return node.index
        case tree.Call(callee=tree.Attribute(name="setdefault"), arguments=[key, _]):
            return key.value
        case _:
            return None


def settle_by_use(
    body: PythonState, variable: Variable, callee: tree.Attribute, arguments: checker.Arguments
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
        raise inference.Waiting(variable)
    if name in _LIKE_STORING and len(arguments) == 2:
        name = "__setitem__"
    pattern = classes.open_class(body, shape.decl)
    method = classes.member(pattern, name)
    if isinstance(method, FunctionDecl | symbols.Overloads):
        try:
            bindings = overloads.resolve(body, method, pattern, arguments, span)[2].bindings
        except inference.Undetermined:
            bindings = {}
        found = generics.substitute(body.program, pattern, bindings)
        assert isinstance(found, Class)
        parts = [
            storable(body, new, span) if is_open(old) or old is types.NEVER else old
            for old, new in zip(shape.arguments, found.arguments)
        ]
        if not any(is_open(part) or part is types.NEVER for part in parts):
            variables.settle(body, variable, body.program.class_type(shape.decl, parts))
            return
    raise inference.Waiting(variable)


def settle_by_store(
    body: PythonState, waiting: inference.Waiting, node: tree.Expr, value: tree.Expr
) -> None:
    """Learn what an empty dict holds from `counts[key] = value`."""
    if not isinstance(node, tree.Index):
        raise waiting
    callee = tree.Attribute(node.span, node.owner, "__setitem__")
    settle_by_use(body, waiting.variable, callee, [tree.Argument(node.index), tree.Argument(value)])
