"""Keeping a new component, event or `Random` on the stack when nothing else can come to share it.

The checker puts each new record in the scratch arena, since a name for it may outlive the function
or the loop's round. Most are only spawned, or filled in through one variable and then spawned.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tidemill.compiler.game.effects.analysis import Effects
from tidemill.compiler.game.model.facts import Origin
from tidemill.compiler.ir import nodes as ir, types


def unbox(effects: Effects, function: ir.Function) -> bool:
    """Rewrite a function of the game in place, and say whether it changed."""
    boxes = [node for node in function.nodes_of(ir.Then) if _is_box(effects, node)]
    if not boxes:
        return False
    uses = _Uses(effects, function.nodes)
    contained = [box for box in boxes if uses.is_contained(box, None, set())]
    for box in contained:
        store = box.steps[-1]
        assert isinstance(store, ir.Assign)
        copy = ir.Local(store.value.type, "record")
        box.steps = [*box.steps[:-2], ir.Assign(copy, store.value)]
        assert isinstance(box.value, ir.AddressOf)
        box.value = replace(box.value, place=copy)
    if contained:
        function.body = [*(function.body or ())]
    return bool(contained)


def _is_box(effects: Effects, node: ir.Then) -> bool:
    """Recognise what `coercion.boxed` makes."""
    match node.steps[-2:], node.value:
        case [
            ir.Assign(place=pointer, value=start),
            ir.Assign(place=ir.Deref() as place),
        ], ir.AddressOf():
            callees = filter(None, map(ir.callee_of, ir.walk([start])))
            is_allocated = [each.decl for each in callees] == [effects.program.hook("allocate")]
            return (
                is_allocated and place.pointer is pointer and isinstance(node.type, types.Reference)
            )
    return False


class _Uses:
    """Where each expression of a function goes."""

    def __init__(self, effects: Effects, nodes: Sequence[ir.Node]) -> None:
        self.effects = effects
        self.parents: dict[ir.Node, list[ir.Node]] = defaultdict(list)
        for node in nodes:
            for child in ir.children(node):
                self.parents[child].append(node)

    def is_contained(self, value: ir.Expr, name: ir.Local | None, seen: set[ir.Expr]) -> bool:
        """Say whether a reference, or a tuple with one, gets at most one name and is never kept."""
        if value in seen:
            return True
        seen.add(value)
        return all(self._allows(parent, value, name, seen) for parent in self.parents[value])

    def _allows(
        self, parent: ir.Node, value: ir.Expr, name: ir.Local | None, seen: set[ir.Expr]
    ) -> bool:
        match parent:
            case ir.Assign() if parent.value is not value:
                return True
            case ir.Assign(place=ir.Local() as variable):
                is_second_name = variable.name and name not in (None, variable)
                named = variable if variable.name else name
                return not is_second_name and self.is_contained(variable, named, seen)
            case ir.Then() | ir.Make(type=types.Tuple()):
                return self.is_contained(parent, name, seen)
            case ir.Deref():
                return self._is_only_accessed(parent, name, seen)
            case ir.Call(callee=ir.Function() as callee):
                places = (at for at, each in enumerate(parent.arguments) if each is value)
                return all(self._borrows(callee, at) for at in places)
        return False

    def _is_only_accessed(self, place: ir.Expr, name: ir.Local | None, seen: set[ir.Expr]) -> bool:
        for parent in self.parents[place]:
            if isinstance(parent, ir.AddressOf) and not self.is_contained(parent, name, seen):
                return False
            if isinstance(parent, ir.Field | ir.Element | ir.Then):
                if not self._is_only_accessed(parent, name, seen):
                    return False
        return True

    def _borrows(self, callee: ir.Function, index: int) -> bool:
        if callee.decl and callee.decl.home.trusted and callee.decl.traits.action:
            return True
        summary = self.effects.known(callee)
        if summary is None or not isinstance(callee.parameters[index].type, types.Reference):
            return False
        kept: list[Origin] = [*summary.subjects("escape", "lend"), *summary.targets]
        return all(origin.root != index for origin in kept)
