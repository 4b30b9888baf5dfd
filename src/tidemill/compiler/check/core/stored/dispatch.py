"""Functions with one arm for each variant of a stored function or generator.

Which variants a game has is known only when all that it reaches is checked, and an arm can reach
more. So `reachability` has each such function written again until no variant is new.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from tidemill.compiler.check.core.model import classes, made_classes
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.made_classes import Variant
from tidemill.compiler.check.core.model.program import Program, Setting
from tidemill.compiler.ir import nodes as ir, ops
from tidemill.compiler.ir.types import Class, Type
from tidemill.compiler.syntax.diagnostics import Diagnostic

# Gives the result for one variant. The first argument is the cell, as that variant's class.
Arm = Callable[[Checker, Variant, Sequence[ir.Expr]], ir.Expr]


@dataclass
class _Switch:
    function: ir.Function
    arm: Arm
    lenient: bool
    written: int = -1  # For how many variants.
    arms: dict[Class, ir.If] = field(default_factory=dict)
    refused: dict[Class, list[Diagnostic]] = field(default_factory=dict)


def switch(
    program: Program,
    name: str,
    kinds: Sequence[Type],
    result: Type,
    arm: Arm,
    lenient: bool = False,
) -> ir.Function:
    """Return the function that runs `arm` for whichever variant its first argument is.

    If it is `lenient`, a variant that does not suit it raises `TypeError`, and is a mistake only
    if it suits no other either.
    """
    switches: dict[object, _Switch] = program.memo("switches", dict)
    if (key := (name, *kinds)) not in switches:
        parameters = [ir.Local(kind, f"argument{index}") for index, kind in enumerate(kinds)]
        symbol = program.unique(f"{name} {kinds[0].symbol}")
        switches[key] = _Switch(ir.Function(symbol, parameters, result, []), arm, lenient)
    return switches[key].function


def note_variant(program: Program, kind: Type) -> None:
    """Count a class among its base's variants, if it is one, now that reached code makes it."""
    if isinstance(kind, Class) and kind in made_classes.variants(program) and kind.shape.base:
        known = classes.lazy_subclasses(program, kind.shape.base)
        known += [kind] * (kind not in known)


def rewrite_outdated(program: Program) -> list[ir.Function]:
    """Write each function that lacks an arm, and return those."""
    rewritten = []
    for each in list(program.memo("switches", dict).values()):
        known = list(classes.lazy_subclasses(program, each.function.parameters[0].type))
        if each.written != len(known):
            _write(program, each, known)
            each.written = len(known)
            rewritten.append(each.function)
    if rewritten:
        _blame(program, list(program.memo("switches", dict).values()))
    return rewritten


def _blame(program: Program, switches: Sequence[_Switch]) -> None:
    suited = {kind for each in switches if each.lenient for kind in each.arms}
    for each in switches:
        kinds = (kind for kind in each.refused if not (each.lenient and kind in suited))
        program.problems[each.function] = [found for kind in kinds for found in each.refused[kind]]


def arms(program: Program) -> Iterator[tuple[ir.Function, Class, ir.If]]:
    """Visit each arm that is written, with its function and its variant."""
    for each in program.memo("switches", dict).values():
        yield from ((each.function, kind, arm) for kind, arm in each.arms.items())


def involves(program: Program, function: ir.Function) -> bool:
    """Say whether a function makes a variant or tells them apart, and so depends on the others."""
    if not (variants := made_classes.variants(program)) and not program.memo("switches", dict):
        return False
    made = (
        n.subject if isinstance(n, ir.InfoOf) else getattr(n, "type", 0)
        for n in function.references
    )
    switches = program.memo("switches", dict).values()
    return any(each.function is function for each in switches) or not variants.keys().isdisjoint(
        made
    )


def _mistakes_under(program: Program, arm: ir.If) -> list[Diagnostic]:
    """Check what an arm calls, and return the errors of the first function that has any."""
    found = list(dict.fromkeys(filter(None, map(ir.callee_of, ir.walk([arm])))))
    seen = {*found, *(each.function for each in program.memo("switches", dict).values())}
    for function in found:
        if function.decl and function.decl.traits.late:
            continue
        program.check(function)
        if errors := [p for p in program.problems.get(function, ()) if p.severity == "error"]:
            return errors
        found += (callee for callee in function.callees if callee not in seen)
        seen.update(function.callees)
    return []


def _write(program: Program, switch: _Switch, known: Sequence[Class]) -> None:
    function = switch.function
    cell, *others = function.parameters
    for kind in known[max(switch.written, 0) :]:
        variant = made_classes.variants(program)[kind]
        function.origin = variant.span
        body = Setting(program, variant.home).checker(function)
        body.span = variant.span
        with body.reporting():
            result = switch.arm(body, variant, [ops.retype(cell, kind), *others])
            switch.arms[kind] = ir.If(ops.is_exactly(cell, kind), [*body.out, ir.Return(result)])
        if kind not in switch.arms:
            switch.refused[kind] = body.diagnostics
        elif switch.lenient and (mistakes := _mistakes_under(program, switch.arms[kind])):
            del switch.arms[kind]
            switch.refused[kind] = mistakes
    body = Setting(program, program.hook_type("error").decl.home).checker(function)
    function.body = [*switch.arms.values(), body.fail("fail_stored_call", [], body.span)]
