"""The rules for a game's code that runs as a save is loaded, when no world may be whole.

That is the defaults of fields, and the methods by which a table places its keys again.
"""

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import Checked, reachable, reversed_edges
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.engine.core.primitives.reflect import Needs

KEY_METHODS = ("__hash__", "__eq__")


def apply(checked: Checked) -> list[Diagnostic]:
    """Note what each default needs of a world, and blame the methods of keys that need any."""
    needs = _needs_of_all(checked)
    checked.needs = {f: needs[made] for f, made in checked.defaults.items() if made in needs}
    in_need = set(needs)
    restoring = reachable(in_need.intersection(checked.restorers.values()), checked.calls) & in_need
    methods = (each.decl for each in checked.calls if each in restoring)
    return [
        Diagnostic(
            decl.node.span,
            f"a key's `{decl.name}` cannot use a module variable that changes, or a world",
            "go by its own fields alone, since a load places each key again",
        )
        for decl in methods
        if decl and decl.name in KEY_METHODS and not decl.home.trusted
    ]


def _needs_of_all(checked: Checked) -> dict[ir.Function, Needs]:
    """Find the functions that need anything, themselves or through their calls."""
    callers, needs = reversed_edges(checked.calls), dict[ir.Function, Needs]()
    users = {function: own for function in checked.calls if (own := _own_needs(function))}
    for need in set(users.values()):
        for function in reachable((each for each in users if users[each] is need), callers):
            needs[function] = Needs.MORE if function in needs else need
    return needs


def _own_needs(function: ir.Function) -> Needs:
    if function.decl is None:
        return Needs.NOTHING
    traits = function.decl.traits
    if traits.reads == "variables":
        return Needs.LOCAL if types.unreferenced(function.result).traits.local else Needs.MATCH
    return Needs.MORE if traits.reads or traits.action or traits.starts_task else Needs.NOTHING
