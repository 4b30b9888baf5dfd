"""Reading a name: a variable, or else what the module or the builtins have."""

from tidemill.compiler.check.core.model.annotations import lookup
from tidemill.compiler.check.python.inference import variables
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean


def read(body: PythonState, node: tree.Name, want: Type | None) -> ir.Expr:
    if variable := variables.find(body, node.text):
        return variables.read(body, variable, node.span, want)
    symbol = body.setting.home.lookup(node.text, node.span)
    if symbol is None or node.text in body.hints.missed:
        body.hints.missed.add(node.text)
    if symbol is None:
        nearby = [name for scope in body.scopes for name in scope.variables]
        if fix := did_you_mean(node.text, nearby):
            raise Refusal(node.span, f"`{node.text}` is not defined", fix)
        symbol = lookup(body.setting.home, node.text, node.span)
    if isinstance(symbol, symbols.Captured) and len(body.scopes) == 1:
        body.module_names.add(node.text)
    value = body.value_of(symbol, node.span, want)
    return variables.narrowed(body, variables.path_of(body, node), value, node.span)
