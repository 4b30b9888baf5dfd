"""Which stored functions each side can be calling, so that one is not blamed for the other's.

A menu and an item's effect may both be a `Callable[[], None]`. Nothing that local code makes can
enter the match, so match code never runs a variant that only local code makes. Local code can read
the match's variants. It answers for them all, unless it makes some of that type itself: then each
of the match's that changes the match tests who is calling it.
"""

from collections.abc import Callable, Iterable

from tidemill.compiler.check.core.model import made_classes
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.reachability import hook_function
from tidemill.compiler.check.core.stored import dispatch
from tidemill.compiler.game.effects.analysis import Effects
from tidemill.compiler.game.model.facts import Summary
from tidemill.compiler.ir import nodes as ir, types
from tidemill.engine.core.primitives.marks import Effect


def effects_by_side(
    effects: Effects, roots_of: Callable[[bool], list[ir.Function]]
) -> tuple[Effects, Effects]:
    """Return what judges match code, and then local code. `roots_of` takes whether it is local."""
    program = effects.program
    arms = list(dispatch.arms(program))
    if not arms:
        return effects, effects
    match_made = _made_by(program, roots_of(False))
    local_made = _made_by(program, roots_of(True))
    local_bases = {kind.shape.base for kind in local_made if isinstance(kind, types.Class)}
    not_in_match = {arm for _, kind, arm in arms if kind in local_made - match_made}
    not_in_local = set()
    for function, kind, arm in arms:
        if kind in match_made - local_made and kind.shape.base in local_bases:
            not_in_local.add(arm)
            alone = ir.Function("arm", function.parameters, function.result, [arm])
            if _changes_match(Effects(program).of(alone)):
                guard = ir.Call(types.NONE, hook_function(program, "require_match_code"), [])
                arm.body, function.body = [ir.Do(guard), *arm.body], [*(function.body or ())]
    return Effects(program, not_in_match), Effects(program, not_in_local)


def _changes_match(summary: Summary) -> bool:
    effects = {effect for effect, _ in summary.subjects("effect")}
    starts = any(mark == "starts_task" for mark, _, _ in summary.subjects("mark"))
    return starts or Effect.MATCH in effects or bool(summary.subjects("action", "write", "lend"))


def _made_by(program: Program, roots: Iterable[ir.Function]) -> set[types.Type]:
    """Find the variants that some code makes, following only the arms of those."""
    variants, made = made_classes.variants(program), set[types.Type]()
    arms = list(dispatch.arms(program))
    seen: set[object] = {function for function, _, _ in arms}
    pending: list[ir.Node] = [ir.CodeOf(types.NONE, root) for root in roots]
    while pending:
        node = pending.pop()
        kind = node.subject if isinstance(node, ir.InfoOf) else None
        if (callee := ir.callee_of(node)) and callee not in seen:
            seen.add(callee)
            pending += callee.references
        elif isinstance(node, ir.Data) and node not in seen:
            seen.add(node)
            kind, items = node.type, node.items if isinstance(node.items, list) else ()
            pending += ir.walk([*node.fields, *items])
        if kind in variants and kind not in made:
            made.add(kind)
            pending += ir.walk(arm for _, variant, arm in arms if variant is kind)
    return made
