"""Functions, methods and the bodies of systems as declarations."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from tidemill.compiler.check.tide import signatures
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.declaring.tide.context import Game
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl, TypeVariable
from tidemill.compiler.syntax.walk import walk
from tidemill.engine.core.primitives.marks import Traits

_FILTERS = frozenset(("with", "without"))


def is_filter(param: items.Param) -> bool:
    return not _FILTERS.isdisjoint(param.modifiers)


def class_of(home: Home, param: items.Param) -> ClassDecl | None:
    """Return the class that a parameter names, if it names one. The checker reports the rest."""
    try:
        found = home.resolve(param.annotation) if param.annotation else None
    except Refusal:
        return None
    return found if isinstance(found, ClassDecl) else None


def hidden(span: Span, name: str, kind: object, mode: Any = "fixed") -> tree.Parameter:
    return tree.Parameter(span, name, tree.Known(span, kind), mode=mode)


def entity_parameter(game: Game, span: Span, local: bool) -> tree.Parameter:
    kind = game.program.hook("LocalEntity" if local else "Entity")
    return hidden(span, tide.ENTITY, kind)


def type_variables(item: items.Routine | items.Record) -> tuple[TypeVariable, ...]:
    names = (name.text for name in item.variables)
    return tuple(TypeVariable(name, constraints=item.constraints.get(name, ())) for name in names)


def within(home: Home, variables: Sequence[TypeVariable]) -> Home:
    return home.within({each.name: each for each in variables}) if variables else home


def declare(
    game: Game,
    home: Home,
    item: items.Routine,
    traits: Traits | None = None,
    owner: ClassDecl | None = None,
    leading: Sequence[tree.Parameter] = (),
    trailing: Sequence[tree.Parameter] = (),
) -> FunctionDecl:
    """Declare a function. `leading` and `trailing` are hidden parameters, read once it is used."""
    traits = (traits or Traits()) | Traits(copies_parameters=True)
    if item.variables:
        traits.variables = type_variables(item)
    home = within(home, (*(owner.variables if owner else ()), *traits.variables))
    name = item.name.text
    symbol = game.unique(f"{owner.symbol}.{name}" if owner else home.space.qualify(name))

    def read() -> tree.Function:
        return _function(game, home, item, bool(traits.run_as), leading, trailing)

    receives = any(parameter.name == tide.RECEIVER for parameter in leading)
    kind: Any = "method" if receives else "static" if owner else "function"
    decl = FunctionDecl(name, symbol, home, read, traits, owner, kind)
    game.python.games_functions.append(decl)
    game.later(lambda: signatures.check(game.program, decl))
    return decl


def check_even_if_unused(game: Game, decl: FunctionDecl) -> None:
    def add() -> None:
        with suppress(Refusal):  # It is reported with the rest of the signature.
            if not signatures.is_generic(game.program, decl):
                game.declarations.others.append(decl)

    game.later(add)


def _function(
    game: Game,
    home: Home,
    item: items.Routine,
    run_by_engine: bool,
    leading: Sequence[tree.Parameter],
    trailing: Sequence[tree.Parameter],
) -> tree.Function:
    written = list(item.parameters)
    block = written.pop() if written and _is_action(home, written[-1]) else None
    if block and block.name:
        _check_block_taker(game, item, block)
        _yield_at_calls(item.body, block.name.text)
    parameters, rows = list(leading), {}
    for param in written:
        with game.reporting():
            _check_modifiers(param, run_by_engine)
        if param.name is None:
            continue
        mode: Any = next((m for m in ("mut", "out") if m in param.modifiers), "fixed")
        annotation = param.annotation or _query_type(game, param)
        parameters.append(
            tree.Parameter(param.span, param.name.text, annotation, param.default, mode=mode)
        )
        if param.annotation is None:
            rows[param.name.text] = _row_of(game, param)
    parameters += [*_last_input(home, item), *trailing]
    span = item.name.span
    body: list[tree.Stmt] = [tide.Procedure(span, item.body, rows)]
    result = item.result or tree.Constant(span, None)
    asynchronous = "async" in item.modifiers
    return tree.Function(span, item.name.text, parameters, result, body, bool(block), asynchronous)


def _check_modifiers(param: items.Param, run_by_engine: bool) -> None:
    usable = {"mut", "verified", "with", "without"} if run_by_engine else {"mut", "out", "in"}
    for modifier in sorted(param.modifiers - usable):
        where = "a system's, a view's or a handler's" if run_by_engine else "a function's"
        raise Refusal(param.span, f"{where} parameter cannot be `{modifier}`", "remove it")
    if len(modes := sorted(param.modifiers - {"verified"})) > 1:
        raise Refusal(param.span, f"a parameter is `{modes[0]}` or `{modes[1]}`", "keep one")
    if param.default and run_by_engine:
        fix = "remove the default"
        raise Refusal(param.default.span, "the engine supplies this, so it takes no default", fix)
    for attribute in param.attributes:
        message = f"`[{attribute.name.text}]` cannot go on a parameter"
        fix = "remove it"
        raise Refusal(attribute.name.span, message, fix)


def bindings_of(query: items.Param) -> list[items.Param]:
    """List the components that a query's rows have."""
    return [inner for inner in query.query if inner.name and inner.annotation]


def _query_type(game: Game, query: items.Param) -> tree.Expr:
    kinds = [inner.annotation for inner in bindings_of(query) if inner.annotation]
    worlds = {"verified" in inner.modifiers for inner in query.query}
    generic = game.known(query.span, "JoinedQuery" if len(worlds) > 1 else "Query")
    return tree.Index(query.span, generic, tree.Tuple(query.span, kinds))


def _row_of(game: Game, query: items.Param) -> list[tuple[str, bool]]:
    row = [("entity", False)]
    for inner in query.query:
        if inner.annotation is None:
            game.refuse(inner.span, "a query cannot hold a query", "take it as another parameter")
        elif inner.name:
            if inner.name.text in dict(row):
                game.refuse(inner.name.span, f"a row already has `{inner.name.text}`", "rename it")
            row.append((inner.name.text, "mut" in inner.modifiers))
    return row


def _last_input(home: Home, item: items.Routine) -> list[tree.Parameter]:
    """A function that takes the input is also given the last tick's, for its edges."""
    for param in item.parameters:
        decl = class_of(home, param)
        if decl and decl.traits.role == "input" and param.name:
            takes_it = item.keyword in ("function", "system", "handler", "command")
            if takes_it and param.modifiers.isdisjoint(("mut", "out")):
                return [hidden(param.span, tide.LAST_INPUT, decl)]
    return []


def _is_action(home: Home, param: items.Param) -> bool:
    kind = param.annotation
    named = isinstance(kind, tree.Name) and kind.text == "Action"
    return named and home.declared("Action", param.span) is None


def _check_block_taker(game: Game, item: items.Routine, block: items.Param) -> None:
    is_void = isinstance(item.result, tree.Constant)
    if item.keyword != "function" or not is_void or "async" in item.modifiers:
        message = f"`{item.name.text}` cannot take an `Action`"
        game.refuse(block.span, message, "only a plain `void` function, which cannot fail, does")
        item.body = [tide.Broken(block.span)]


def _yield_at_calls(body: list[tree.Stmt], name: str) -> None:
    """Turn each `body();` into the point where the caller's block runs."""

    def change(statement: tree.Stmt) -> tree.Stmt:
        match statement:
            case tree.Evaluate(value=tree.Call(callee=tree.Name(text=called), arguments=[])):
                return tree.Yield(statement.span, None) if called == name else statement
        return statement

    rewrite_statements(body, change)


def rewrite_statements(body: list[tree.Stmt], change: Callable[[tree.Stmt], tree.Stmt]) -> None:
    """Replace each statement of a body, to any depth, in place."""
    nested = (getattr(node, key, None) for node in walk(body) for key in ("body", "otherwise"))
    for statements in [body, *(each for each in nested if isinstance(each, list))]:
        statements[:] = map(change, statements)
