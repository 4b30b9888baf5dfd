"""An exception's arguments at their own types, in a game that reads `args`.

Each is then kept in a `Kept[T]`. The types that the whole game raises are learnt in rounds, and an
item of `args` is any of them. Any other game keeps only how its arguments print.
"""

from tidemill.compiler.check.core.model.learning import ERROR_ARGUMENTS, is_vacant
from tidemill.compiler.check.core.model.open_types import mentions
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.python.inference import uses
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import BOOL, Type


def _outlives_its_caller(kind: Type) -> bool:
    is_lent = mentions(kind, lambda each: isinstance(each, types.Reference | types.Pointer))
    return uses.can_be_kept(kind) and not is_lent


@implements("keeps_argument")
def _keeps(site: Site) -> ir.Expr:
    program, kind = site.body.program, site.value(0).type
    met = program.resolve.of(ERROR_ARGUMENTS)
    is_plain = kind is types.INT or kind.hook == "str" or is_vacant(kind)
    if met is None or is_plain or not _outlives_its_caller(kind):
        return ir.Const(BOOL, False)
    if kind not in met.parts:
        program.learnt.teach(ERROR_ARGUMENTS, types.tuple_of([*met.parts, kind]), site.span)
    return ir.Const(BOOL, True)


@implements("kept_or")
def _kept_or(site: Site) -> ir.Expr:
    body, steps = site.body, list[ir.Stmt]()
    argument, plain = (body.let(value, steps) for value in site.values())
    if (met := body.program.resolve.of(ERROR_ARGUMENTS)) is None:
        body.program.learnt.teach(ERROR_ARGUMENTS, met := types.tuple_of(()), site.span)
    result = types.union_of([plain.type, *met.parts])
    arms = []
    for kind in met.parts:
        holder = body.program.hook_type("Kept", kind)
        value = ir.field_of(ops.retype(argument, holder), len(holder.fields) - 1)
        arms.append((ops.is_exactly(argument, holder), body.coerce(value, result)))
    return ir.then(steps, ops.first_of([*arms, (ir.TRUE, body.coerce(plain, result))]))
