"""Checking some routines as a game of their own, and proving that they fit the game's build."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tidemill.compiler.backend.llvm.linkage import Graph
from tidemill.compiler.backend.llvm.module import ModuleWriter
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import REVISE, History, Revision
from tidemill.compiler.build import build_on, module_writer
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.effects.analysis import Effects
from tidemill.compiler.game.generated.inputs import Inputs
from tidemill.compiler.game.model.declarations import Declarations, Routine
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.game.model.registry import K, Registry
from tidemill.compiler.identity import Identity
from tidemill.compiler.incremental.edits import Edit
from tidemill.compiler.incremental.record import CannotRevise, Record, RoutineRecord
from tidemill.compiler.incremental.survey import Survey, line_of, name_of
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.passes.description import Description
from tidemill.compiler.pipeline import assemble_once


class _KnownRegistry(Registry):
    """Gives each thing the number that it has in the whole game."""

    def __init__(self, program: Program, known: Mapping[str, int]) -> None:
        self._known = known
        super().__init__(program)

    def _number(self, numbers: dict[K, int], key: K) -> int:
        if (name := name_of(key)) not in self._known:
            raise CannotRevise(f"{name} has no number yet")
        numbers[key] = self._known[name]
        return super()._number(numbers, key)


class _Revisions(Description):
    """Its entry adds only the routines, to a `GameInfo` that it is given."""

    def __init__(
        self,
        known: Mapping[Routine, RoutineRecord],
        program: Program,
        effects: Effects,
        plans: Sequence[Plan],
        inputs: Inputs,
    ) -> None:
        if any(plan.routine not in known for plan in plans):
            raise CannotRevise("it starts a task")
        views = {plan: view for plan in plans if (view := known[plan.routine].view) >= 0}
        program.memo("views", lambda: _Views(views))
        super().__init__(program, effects, plans, inputs)

    def entry(self, settings: Mapping[str, Any], main: types.Class | None) -> ir.Function:
        game = ir.Local(self.program.hook_type("GameInfo"), "game")

        def write(body: Builder) -> None:
            for plan in self.plans:
                self._routine(body, game, plan)

        function = self.program.generate(REVISE, [game], types.NONE, write)
        function.attributes |= {"noinline", "optnone"}
        return function


class _Views(dict[Plan, int]):
    """Gives each view that asks for a number the one that it has in the whole game."""

    def __init__(self, known: Mapping[Plan, int]) -> None:
        self._known = known

    def setdefault(self, plan: Plan, number: int = 0, /) -> int:
        return super().setdefault(plan, self._known.get(plan, number))


class Part:
    """Some routines of a game, checked alone. `record` must already follow the edit."""

    def __init__(
        self,
        program: Program,
        declarations: Declarations,
        indices: Sequence[int],
        record: Record,
        vector_bits: int,
    ) -> None:
        self._record = record
        self._indices = dict(zip(declarations.routines, indices, strict=True))
        for routine in declarations.routines:  # Each already has its place.
            routine.before, routine.after, routine.stage = (), (), None
        program.memo(Registry, lambda: _KnownRegistry(program, record.numbers))
        known = {routine: record.routines[index] for routine, index in self._indices.items()}
        self.unit = assemble_once(
            program, declarations, vector_bits, describe=partial(_Revisions, known)
        )
        self._survey = Survey(self.unit, Identity(self.unit))

    def revised_record(self, edit: Edit) -> Record:
        """Return the record that a whole build would leave."""
        survey, old = self._survey, self._record
        survey.has_lazy_subclasses |= old.has_lazy_subclasses
        _require(survey.has_lazy_subclasses == old.has_lazy_subclasses, "a subclass is newly used")
        names = {key for each in self.unit.program.captured.values() for key in each}
        _require(names.isdisjoint(old.variables), "it uses a module variable")
        routines = dict(old.routines)
        for plan in self.unit.plans:
            index = self._indices[plan.routine]
            _require(survey.stands_alone(plan), f"`{plan.name}` depends on other routines")
            found = survey.routine(plan, old.routines[index].place)
            routines[index] = found._replace(is_fused=old.routines[index].is_fused)
            is_same = routines[index].trace == old.routines[index].trace
            _require(is_same, f"`{plan.name}` uses other bundles or constants")
        same = {each.symbol for each in survey.functions if not edit.wrote(line_of(each))}
        digests = survey.digests()
        _agree(old.digests, {name: digests[name] for name in same & digests.keys()}, "code")
        _agree(old.shapes, shapes := survey.shapes(), "fields")
        _agree(old.results, results := survey.results(), "result")
        problems = self.unit.program.problems
        own = {found.message for each in survey.calls for found in problems.get(each, ())}
        _require(own <= {each.message for each in old.warnings}, "there is a new warning")
        new = replace(
            old,
            routines=routines,
            fixed=sorted({*old.fixed, *survey.unreached(routines.values())}),
            digests=old.digests | digests,
            shapes=old.shapes | shapes,
            results=old.results | results,
        )
        changed = new.footprint() ^ old.footprint()
        _require(not changed, f"the game as a whole changes in that it {min(changed, default='')}")
        return new

    def compile(self, history: History, target: Target, draft: bool) -> Revision:
        is_fused = any(self._record.routines[index].is_fused for index in self._indices.values())
        _require(draft or not is_fused, "fused systems would run apart")
        writer = module_writer(self.unit.checked, target)
        graph = Graph(writer.write((), {REVISE: self.unit.entry}, "load.revision"))
        are_finished = all(cell in history.homes for _, cell in writer.data.restored)
        _require(are_finished, "a new constant must be finished at load")
        for label, cell in self._survey.cells.items():
            name = writer.data.cell(cell)
            _require(self._record.cells.get(label) == name, f"{label} has a namesake")
        built = build_on(writer, graph, _shared(writer, graph, history), target, draft)
        built.initialiser = ""  # The build has finished its constants, and linking sets the lines.
        indices = (self._indices[plan.routine] for plan in self.unit.plans)
        return Revision(built, [self._record.routines[index].place for index in indices])


def _shared(writer: ModuleWriter, graph: Graph, history: History) -> dict[str, int]:
    """Find the homes of the data that the build has, and of the functions which that names."""
    data = [n for n in graph.data if n in history.homes and n not in writer.first_lines]
    listings = set(writer.data.listings)  # Only the whole game can list a class's constants.
    for name in data:
        is_same = name in listings or graph.digest(name) == history.digests[name]
        _require(is_same, "a type is described in another way")
    named = {used for name in data for used, _ in graph.uses[name] if graph.definitions[used].head}
    _require(named <= history.homes.keys(), "a type has other functions")
    return {name: history.homes[name] for name in (*data, *named)}


def _agree(old: Mapping[str, object], new: Mapping[str, object], what: str) -> None:
    for name, now in new.items():
        _require(old.get(name, now) == now, f"the {what} of `{name}` would change")


def _require(is_met: bool, otherwise: str) -> None:
    if not is_met:
        raise CannotRevise(otherwise)
