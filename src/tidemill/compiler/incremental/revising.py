"""Checking some pieces as a game of their own, and compiling them on top of the game's build."""

from collections.abc import Mapping
from functools import partial

from tidemill.compiler.backend.llvm.linkage import Graph
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import History, Revision
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.rounds import in_rounds
from tidemill.compiler.game.model.declarations import Declarations, Routine
from tidemill.compiler.game.model.registry import Registry
from tidemill.compiler.game.variable_guesses import recall_variables
from tidemill.compiler.identity import Identity
from tidemill.compiler.incremental.amending import Amendments, KnownRegistry
from tidemill.compiler.incremental.invalidation import infer_again
from tidemill.compiler.incremental.part_objects import EarlierDrafts, PartObject
from tidemill.compiler.incremental.part_writer import PartWriter, writer_of
from tidemill.compiler.incremental.record import LAZY, STORED, VARIABLES, Record, require
from tidemill.compiler.incremental.scope import Scope, TooNarrow
from tidemill.compiler.incremental.survey import Survey
from tidemill.compiler.ir.checked import reachable, reversed_edges
from tidemill.compiler.pipeline import Assembly, assemble_once


class Part:
    """Some pieces of a game, checked alone. `record` must already follow the edit."""

    def __init__(
        self,
        program: Program,
        declarations: Declarations,
        keys: Mapping[Routine, str],
        record: Record,
        scope: Scope,
        vector_bits: int,
    ) -> None:
        def attempt(current: Program) -> Assembly:
            current.memo(Registry, lambda: KnownRegistry(current, record)).follow(record)
            infer_again(current)
            describe = partial(Amendments, record, scope, keys)
            return assemble_once(current, declarations, vector_bits, describe=describe)

        self._scope, self._ties = scope, record.ties()
        if program.learnt.may_guess and VARIABLES not in self._ties:
            recall_variables(program, record.variables)
        is_kept = PartWriter in program.memos()  # It has nothing to gain from another round.
        self.unit = attempt(program) if is_kept else in_rounds(program, attempt)
        self.survey = Survey(self.unit, Identity(self.unit), keys, record)

    def compile(
        self,
        record: Record,
        history: History,
        target: Target,
        draft: bool,
        earlier: EarlierDrafts | None = None,
    ) -> Revision | None:
        """Return the part's object, if it has any code. `record` is the one that it has led to.

        A draft leaves out what the `earlier` ones have.
        """
        description = self.unit.description
        assert isinstance(description, Amendments)
        if not (self.unit.plans or description.amended):
            return None
        writer = writer_of(self.unit, target)
        graph = writer.write_part(self.unit.checked, self.unit.entry)
        shared = self._shared(writer, graph, record, history)
        for label, cell in self.survey.reader.cells.items():
            name = writer.data.cell(cell)
            require(record.cells.get(label, name) == name, f"the game {label}, now another")
        whole = PartObject(writer, graph, shared)
        built = earlier.build(whole, target) if earlier else whole.build(target, draft)
        routines = {key: record.routines[key].listing for key in self.survey.keys.values()}
        return Revision(built, routines, description.amended)

    def _shared(
        self, writer: PartWriter, graph: Graph, record: Record, history: History
    ) -> dict[str, int]:
        """Find the homes of the data that the build has, and of the functions which that names.

        A class that has been reshaped since has a new `TypeInfo`, as has all that leads to it.
        A constant that is finished at load, or that may be copied, shares none of its cells.
        """
        reshaped = writer.data.descriptions(set(record.reshaped))
        named_by = {name: [used for used, _ in uses] for name, uses in graph.uses.items()}
        own = reachable(reshaped, reversed_edges(named_by)) | writer.first_lines.keys()
        cells = {cell: name for cell, name in writer.data.cells().items() if name in named_by}
        restored = (cell for _, cell in writer.data.restored if cell in named_by)
        new = (cell for cell in restored if cell in own or cell not in history.homes)
        copies = [*new, *(cells[each] for each in self.survey.reader.copyable & cells.keys())]
        names = set(cells.values())
        own |= reachable(copies, {name: names.intersection(named_by[name]) for name in names})
        data = [name for name in graph.data if name in history.homes and name not in own]
        if any(graph.digest(name) != history.digests[name] for name in data):
            ties = {LAZY, STORED} & self._ties - self._scope.ties  # These add subclasses.
            require(bool(ties), "a type is described in another way")
            raise TooNarrow(ties=ties)
        named = {used for name in data for used in named_by[name] if graph.definitions[used].head}
        require(named <= history.homes.keys(), "a type has other functions")
        return {name: history.homes[name] for name in (*data, *named)}
