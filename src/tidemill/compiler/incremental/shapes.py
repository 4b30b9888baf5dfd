"""Which classes a build's code is laid out for, and what a `Record` notes of each."""

from collections.abc import Iterable
from functools import cache

from tidemill.compiler.check.core.model.learning import ModuleVariable
from tidemill.compiler.check.core.model.made_classes import STORED as STORED_HOOKS, Members
from tidemill.compiler.check.core.model.open_types import arguments_of
from tidemill.compiler.frontend.python.front import top_level_name
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import watch_of
from tidemill.compiler.incremental.record import STORED, TASKS, VARIABLES, ClassRecord
from tidemill.compiler.ir import types
from tidemill.compiler.pipeline import Assembly

Named = types.Class | types.Enum


class Shapes:
    def __init__(self, unit: Assembly) -> None:
        self._program, self._described = unit.program, unit.checked.subclasses
        registry, learnt = registry_of(unit.program), unit.program.learnt
        self.numbered = {*registry.stored_classes(), *registry.events}
        self.learnt = {*learnt.subjects(), *learnt.plain_rows, *(row for row, _ in learnt.row_keys)}
        self._has_learnt_variables = any(isinstance(each, ModuleVariable) for each in self.learnt)
        self._written = unit.program.python.games_classes
        self.within = cache(classes_within)

    def cells_under(self, kinds: Iterable[types.Type]) -> set[str]:
        """Name the classes of the objects with an identity that some values may lead to."""
        found = set[Named]().union(*map(self.within, kinds))
        pending = list(found)
        while pending:
            kind = pending.pop()
            fields = kind.fields if isinstance(kind, types.Class) else ()
            held = (*(each.type for each in fields), *self._described.get(kind, ()))
            fresh = set[Named]().union(*map(self.within, held)) - found
            found |= fresh
            pending += fresh
        cells = (each for each in found if types.is_cell(each))
        return {each.symbol for each in cells if not (each.traits.array or each.traits.text)}

    def is_recorded(self, kind: Named) -> bool:
        """Say whether a class is the game's, or one of the engine's that depends on the game."""
        is_made = isinstance(kind.decl.body, Members) or kind.hook in STORED_HOOKS
        return is_made or not kind.decl.home.trusted or kind in self.numbered

    def recorded(self) -> list[Named]:
        made = (each for each in self._program.memos().values() if isinstance(each, Named))
        filled = (k for k in dict.fromkeys(made) if k in self.numbered or _is_filled(k))
        return [each for each in filled if self.is_recorded(each)]

    def symbols(self, kinds: Iterable[Named]) -> list[str]:
        return sorted(each.symbol for each in kinds if self.is_recorded(each))

    def ties(self, kind: Named) -> set[str]:
        """Name the pieces whose code decides what a class holds."""
        if not isinstance(kind, types.Class) or not kind.is_filled:
            return set()
        found = set()
        for each in kind.lineage():
            if each.decl in self._program.learnt.holders.values():
                found.update([VARIABLES] * self._has_learnt_variables)
            elif each.decl in self.learnt:
                found.add(f"class {each.decl.symbol}")
            elif each.hook in STORED_HOOKS:
                found.add(STORED)
            elif each.hook == "Task" and each is not kind:
                found.add(TASKS)
        return found

    def record(self, kind: Named) -> ClassRecord:
        decl, is_named = kind.decl, not kind.decl.home.trusted
        names = [top_level_name(decl.traits.live) or decl.name.partition(".")[0]] * is_named
        is_written = decl in self._written
        if isinstance(kind, types.Enum):
            members = str(dict(kind.decl.numbers))
            return ClassRecord(decl.symbol, names, members, [], [], [], is_written)
        variables = filter(None, (field.options.get("variable") for field in kind.fields))
        variants = self._described.get(kind)
        held = [*kind.arguments, *(field.type for field in kind.fields), *kind.lineage()]
        held += [self._program.class_type(watch.owner)] if (watch := watch_of(kind)) else []
        inner = set[Named]().union(*map(self.within, (*held, *(variants or ()))))
        return ClassRecord(
            decl.symbol,
            [*names, *(each.symbol.name.partition(".")[0] for each in variables)],
            str([(field.name, field.type.symbol) for field in kind.fields]),
            None if variants is None else [each.symbol for each in variants],
            self.symbols(inner - {kind}),
            sorted(self.ties(kind)),
            is_written,
        )


def _is_filled(kind: types.Type) -> bool:
    return not isinstance(kind, types.Class) or kind.is_filled


def classes_within(kind: types.Type) -> frozenset[Named]:
    """Find the classes and enums that a type is built from, or holds in place."""
    found = [kind]
    for each in found:
        parts = dict.fromkeys((*arguments_of(each), *(each.parts if _is_filled(each) else ())))
        found += [part for part in parts if part not in found]
    return frozenset(each for each in found if isinstance(each, Named))
