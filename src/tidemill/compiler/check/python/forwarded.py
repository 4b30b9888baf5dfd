"""The functions of `random` and `re`, each of which is a method of a generator or a pattern."""

import re
from functools import reduce

from tidemill.compiler.check.core.model.checker import Arguments, Checker
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.operations import members
from tidemill.compiler.check.core.values import constants
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.walk import names_in, walk
from tidemill.engine.library.index import RANDOM_FUNCTIONS, REGEX_FUNCTIONS
from tidemill.engine.library.regex.translation import Translation

_FLAGS_POSITION = {"compile": 1, "split": 3, "sub": 4, "subn": 4}  # Of any other, it is 2.


@implements(*RANDOM_FUNCTIONS)
def _roll(site: Site) -> ir.Expr:
    shared, name = ir.Const(site.body.program.hook_type("Shared")), site.name.partition(".")[2]
    return members.call_member(site.body, shared, name, site.arguments, site.span, site.want)


@implements(*REGEX_FUNCTIONS)
def _use_pattern(site: Site) -> ir.Expr:
    body, name = site.body, site.name.partition(".")[2]
    written, flags, rest = _parts_of_call(name, site.arguments)
    if written is None:
        fix = "pass the regular expression first"
        raise Refusal(site.span, f"`{site.name}` needs an argument for `pattern`", fix)
    if (known := _compiled(body, written, flags)) is not None:
        pattern = constants.capture(body, known, None, written.span)
    elif flags or (pattern := body.expression(written)).type.hook != "Pattern":
        message = f"the pattern and the flags of `{site.name}` must be constants"
        fix = "make each pattern with `re.compile` at the top level, and choose among those"
        raise Refusal(written.span, message, fix)
    if name == "compile":
        return pattern
    return members.call_member(body, pattern, _form(name, known), rest, site.span, site.want)


def method_for(body: Checker, callee: tree.Attribute) -> str:
    """Name the form of a pattern's method whose result has the narrowest type."""
    return _form(callee.name, _constant(body, callee.owner))


def _form(name: str, pattern: object) -> str:
    if not isinstance(pattern, re.Pattern):
        return name
    if name == "findall":
        return "findall_groups" if pattern.groups > 1 else "findall_texts"
    if name == "split" and len(Translation(pattern).required) == pattern.groups:
        return "split_texts"
    return name


def _parts_of_call(
    name: str, arguments: Arguments
) -> tuple[tree.Expr | None, tree.Expr | None, Arguments]:
    """Split a call's arguments into the pattern, the flags and those of the method."""
    roles = {0: "pattern", _FLAGS_POSITION.get(name, 2): "flags"}
    named = [(each.name or roles.get(position), each) for position, each in enumerate(arguments)]
    found = {role: each.value for role, each in named}
    rest = [each for role, each in named if role not in roles.values()]
    return found.get("pattern"), found.get("flags"), rest


def _compiled(body: Checker, written: tree.Expr, flags: tree.Expr | None) -> object:
    source, options = _constant(body, written), _constant(body, flags) if flags else 0
    if not (isinstance(source, str | re.Pattern) and isinstance(options, int)):
        return None
    try:
        return re.compile(source, options)
    except (re.error, ValueError, OverflowError) as error:
        fix = "mend it, or use `re.escape` for plain text"
        raise Refusal(written.span, f"this is not a regular expression: {error}", fix) from None


def _constant(body: Checker, node: tree.Expr) -> object:
    """Work out text, flags, a pattern or a module from constants, or else give `None`."""
    match node:
        case tree.Constant():
            return node.value
        case tree.Name() if body.find(node.text):
            value = _only_value(body, node.text)
            return value and _constant(body, value)
        case tree.Name():
            return _held(body.setting.home.lookup(node.text, node.span))
        case tree.Attribute():
            owner = _constant(body, node.owner)
            if isinstance(owner, symbols.Module):
                return _held(owner.namespace.lookup(node.name, node.span))
            if isinstance(owner, symbols.ClassDecl):
                return _held(owner.body.member(node.name))
        case tree.Binary(operator=tree.Operator.OR | tree.Operator.ADD):
            return _combined(node.operator, [_constant(body, s) for s in (node.left, node.right)])
        case tree.Format():
            pieces = [_piece(body, piece) for piece in node.pieces]
            return _combined(tree.Operator.ADD, ["", *pieces])
        case tree.Call() if getattr(_constant(body, node.callee), "name", "") == "re.compile":
            written, flags, _ = _parts_of_call("compile", node.arguments)
            return written and _compiled(body, written, flags)
    return None


def _piece(body: Checker, piece: str | tree.Hole) -> object:
    if isinstance(piece, str):
        return piece
    value = None if piece.spec or piece.conversion else _constant(body, piece.value)
    return str(value) if type(value) in (str, int) else None


def _combined(operator: tree.Operator, values: list[object]) -> object:
    kind = str if operator is tree.Operator.ADD else int
    if not all(isinstance(value, kind) for value in values):
        return None
    return reduce(getattr(kind, f"__{operator.stem}__"), values)


def _held(symbol: symbols.Symbol | None) -> object:
    return symbol.value if isinstance(symbol, symbols.Captured) else symbol


def _only_value(body: Checker, name: str) -> tree.Expr | None:
    """Return what a variable is given, if one plain assignment is all that can set it."""
    if body.node is None or any(parameter.name == name for parameter in body.node.parameters):
        return None
    nodes = list(walk(body.node.body))
    fields = ("targets", "target", "name")
    set_by = [
        node for node in nodes if name in names_in([getattr(node, field, None) for field in fields])
    ]
    match set_by:
        case [tree.Assign(targets=[tree.Name()], value=value)] if name not in names_in(value):
            return value
    return None
