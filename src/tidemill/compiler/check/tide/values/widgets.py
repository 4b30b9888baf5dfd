"""Tide's form of a widget that edits a value, derived from the declaration of Python's.

From `slider(label, value: float, min, max) -> float` it makes this, which is then chosen, checked
and inlined like any other function of the engine:

    def slider(label, mut value: float, min, max) -> bool:
        return store(value, slider(label, value, min, max))
"""

from dataclasses import replace

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.ir import types
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl, Overloads, Symbol
from tidemill.engine.tide.index import SUBMITTED_WIDGETS, WIDGETS

_NARROW = {"int": types.INT32, "Real": types.FLOAT32}


def adapted(program: Program, extension: ClassDecl, member: Symbol) -> Symbol:
    """Return Tide's form of a member of an extended type. Only a widget's differs."""
    if not isinstance(member, FunctionDecl) or member.name not in WIDGETS:
        return member

    def adapter(submits: bool) -> FunctionDecl:
        symbol = f"{extension.symbol}.{member.name}.{'submit' if submits else 'store'}"
        node = _wrapper(program, member, submits)
        return replace(member, symbol=symbol, read=lambda: node, owner=extension)

    forms = (False, True) if member.name in SUBMITTED_WIDGETS else (False,)
    found: Overloads = program.memo(
        ("widget", member), lambda: Overloads(member.name, [adapter(form) for form in forms])
    )
    return found


def _wrapper(program: Program, widget: FunctionDecl, submits: bool) -> tree.Function:
    span = widget.node.span
    plain: list[tree.Parameter] = []
    keywords: list[tree.Parameter] = []
    passed = []
    for parameter in widget.node.parameters:
        name, is_keyword = parameter.name, parameter.kind == "keyword"
        own = _as_variable(parameter) if name == "value" else parameter
        (keywords if is_keyword else plain).append(own)
        passed.append(tree.Argument(tree.Name(span, name), name if is_keyword else None))
    boolean = tree.Known(span, types.BOOL)
    arguments: list[tree.Expr] = [
        tree.Name(span, "value"),
        tree.Call(span, tree.Known(span, widget), passed),
    ]
    if submits:
        plain.append(tree.Parameter(span, "entered", boolean, mode="out"))
        arguments.append(tree.Name(span, "entered"))
    finish = tree.Known(span, program.hook("submit" if submits else "store"))
    call = tree.Call(span, finish, [tree.Argument(each) for each in arguments])
    return tree.Function(span, widget.name, plain + keywords, boolean, [tree.Return(span, call)])


def _as_variable(parameter: tree.Parameter) -> tree.Parameter:
    """A `mut` variable must have exactly the parameter's type, and Tide's numbers have 32 bits."""
    written = parameter.annotation
    if isinstance(written, tree.Name) and written.text in _NARROW:
        written = tree.Known(parameter.span, _NARROW[written.text])
    return replace(parameter, annotation=written, mode="mut")
