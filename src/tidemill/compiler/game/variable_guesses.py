"""Guessing a game's module variables from its bytecode, which spares a round of checking.

A guess never changes a result. The checker finds any that were missed, `place_variables` moves
those in the wrong world, and one that nothing turns out to change starts the rounds over.
"""

import dis
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from types import CodeType, FunctionType

from tidemill.compiler.check.core.model.learning import ModuleVariable
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.python.inference import module_state
from tidemill.compiler.game.model.declarations import Routine
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import Captured, ClassDecl

_STORE_GLOBAL = dis.opmap["STORE_GLOBAL"]


def guess_variables(program: Program, routines: Sequence[Routine]) -> None:
    """Make a variable of each name that the routines seem to change, unless that has been done."""
    learnt, front = program.learnt, program.python
    if not learnt.may_guess:
        return
    learnt.may_guess = False
    functions = [f for f in front.capture.functions() if front.is_games(_module_of(f))]
    changes = [(f, *change) for f in functions for change in _changes_in(program, f)]
    calls = _calls_by_name(functions if changes else ())
    of_match, of_any = (
        reachable((each.function.name for each in chosen), calls)
        for chosen in ([r for r in routines if not (r.local or r.kind == "view")], routines)
    )
    for function, name, span in (each for each in changes if each[0].__name__ in of_any):
        with suppress(Refusal):
            symbol = front.namespace(function.__globals__).lookup(name, span)
            if isinstance(symbol, Captured) and module_state.can_change(symbol):
                variable = _add(program, symbol, span, local=True)
                variable.local &= function.__name__ not in of_match
                variable.is_guess = True
    learnt.guessed = set(learnt.variables)


def recall_variables(program: Program, variables: Iterable[tuple[str, str, bool]]) -> None:
    """Take those of an earlier build in place of guesses, each by its key and whether it is local.

    One that is no longer there is left out.
    """
    program.learnt.may_guess = False
    for module, name, local in variables:
        first, *members = name.split(".")
        home = program.python.module_named(module)
        symbol = home and home.lookup(first, NOWHERE)
        for member in members:
            symbol = symbol.body.member(member) if isinstance(symbol, ClassDecl) else None
        if home and isinstance(symbol, Captured):
            _add(program, symbol, home.file.line(1), local)


def confirm_guesses(program: Program) -> None:
    """End the round, and forget all that was learnt, if nothing has changed a guessed variable."""
    learnt = program.learnt
    uses = (use for each in program.variable_uses.values() for use in each)
    if not learnt.guessed <= {key for key, changes in uses if changes}:
        learnt.forget_all()
        learnt.require_final()


def _add(program: Program, symbol: Captured, span: Span, local: bool) -> ModuleVariable:
    variable = ModuleVariable(symbol, span, module_state.objects_of(program, symbol.value), local)
    return program.learnt.variables.setdefault(module_state.key_of(symbol), variable)


def _module_of(function: FunctionType) -> str:
    return str(function.__globals__.get("__name__", ""))


def _codes_in(code: CodeType) -> list[CodeType]:
    found = [code]
    for each in found:
        found += (inner for inner in each.co_consts if isinstance(inner, CodeType))
    return found


def _calls_by_name(functions: Iterable[FunctionType]) -> dict[str, set[str]]:
    """Map the name of each function to the names that it mentions."""
    calls: dict[str, set[str]] = defaultdict(set)
    for function in functions:
        calls[function.__name__].update(*(each.co_names for each in _codes_in(function.__code__)))
    return calls


def _changes_in(program: Program, function: FunctionType) -> Iterator[tuple[str, Span]]:
    """Find the top-level names that a function assigns, or calls such as `append` on."""
    values = function.__globals__
    for code in _codes_in(function.__code__):
        held = (type(values.get(name)) for name in code.co_names)
        may_mutate = not module_state.CHANGING.isdisjoint(code.co_names)
        may_mutate = may_mutate and not {list, dict, set}.isdisjoint(held)
        if not (may_mutate or _STORE_GLOBAL in code.co_code[::2]):
            continue
        for first, second in pairwise(dis.get_instructions(code)):
            mutates = first.opname == "LOAD_GLOBAL" and second.opcode in dis.hasname
            mutates = mutates and second.argval in module_state.CHANGING
            is_container = mutates and type(values.get(first.argval)) in (list, dict, set)
            if (is_container or first.opcode == _STORE_GLOBAL) and (at := first.positions):
                source = program.python.file(code.co_filename, False).source
                line, column, end = at.lineno or 1, at.col_offset or 0, at.end_col_offset or 0
                yield first.argval, Span(source, line, column, line, end)
