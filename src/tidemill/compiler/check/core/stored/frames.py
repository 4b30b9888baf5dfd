"""The class whose cell holds a waiting task or generator."""

import json
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from tidemill.compiler.check.core.model.made_classes import Members, declare
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.stored.liveness import live_after_waits
from tidemill.compiler.check.core.stored.waits import Waits
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class, Type

DIGEST_SIZE = 8

Live = dict[ir.Call, list[ir.Local]]  # For each wait, in order, the variables read after it.


class Outline(NamedTuple):
    """What identifies a function from one build to the next, beside its live variables."""

    name: str
    components: Sequence[str] = ()  # Those that a task takes.
    awaits: Sequence[str] = ()


def live_variables(program: Program, steps: Sequence[ir.Stmt], given: Sequence[ir.Expr]) -> Live:
    """Find what each wait must keep. What is `given` is there again when the function resumes."""
    live = live_after_waits(steps)
    used = dict.fromkeys(node for node in ir.walk(steps) if isinstance(node, ir.Local))
    sized = [each for each in used if each not in given and program.layout.size(each.type)]
    return {wait: [each for each in sized if each in live[wait]] for wait in Waits().under(*steps)}


def declare_frame(program: Program, base: Class, noun: str, outline: Outline, live: Live) -> Class:
    """Declare a class with a field, after the inherited ones, for each live variable.

    Saves hold its name, which has the function's name and a digest of what resuming relies on, in
    the author's terms.
    """
    taken, names = {each.name for each in base.fields}, {}
    for index, local in enumerate(kept_of(live)):
        is_free = local.name and local.name not in taken
        names[local] = local.name if is_free else f"{local.name}#{index}"
        taken.add(names[local])
    words = [sorted(outline.components), outline.awaits]
    words += (sorted(names[local] for local in variables) for variables in live.values())
    digest = blake2b(json.dumps(words).encode(), digest_size=DIGEST_SIZE).hexdigest()
    fields = {name: _field_type(local.type) for local, name in names.items()}
    return declare(program, f"{noun} {outline.name} {digest}", Members(base, fields))


def kept_of(live: Live) -> list[ir.Local]:
    """List the variables that are live at any wait, in the order of their fields."""
    return list(dict.fromkeys(local for variables in live.values() for local in variables))


def _field_type(kind: Type) -> Type:
    """A field is zero bytes while its variable is dead, which a cell's address may not be."""
    return types.union_of((types.tuple_of([kind]), types.NONE)) if types.holds_cells(kind) else kind
