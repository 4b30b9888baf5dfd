"""Reading what a `Record` holds from a checked game, or from a checked part of one."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from tidemill.compiler.backend.objects import Listing
from tidemill.compiler.check.core.field_defaults import INITIALISERS
from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.operations.functions import plain_instance
from tidemill.compiler.check.python.inference.module_state import key_of
from tidemill.compiler.frontend.python.capture import digest_value
from tidemill.compiler.game.effects.access import WRITING, Access, remembered_paths
from tidemill.compiler.game.model.declarations import Declarations, Routine
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.game.model.registry import Key, registry_of
from tidemill.compiler.game.model.roles import class_traits, is_local, watch_of
from tidemill.compiler.game.module_variables import variables_changed_by
from tidemill.compiler.game.secrets import announced_by
from tidemill.compiler.identity import Identity, head_digest
from tidemill.compiler.incremental.reading import (
    Reader,
    is_games,
    is_steady,
    line_of,
    name_of,
)
from tidemill.compiler.incremental.record import (
    AUDIO,
    DEVICES,
    HOOKS,
    INPUT,
    PREFABS,
    TASKS,
    Piece,
    Record,
    RoutineRecord,
    Use,
    WarningRecord,
)
from tidemill.compiler.incremental.shapes import Named, Shapes
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.passes.description import group_of, reads_verified, remembered_by
from tidemill.compiler.pipeline import Assembly
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import Line
from tidemill.compiler.syntax.symbols import FunctionDecl, functions_of

SPAWNS_LOCALLY = "spawns in the local world"


def routine_keys(functions: Iterable[Any]) -> list[str]:
    """Name a game's routines, given each one's declaration or live function in default order."""
    counts, keys = Counter[str](), []
    for each in functions:
        live = each.traits.live if isinstance(each, FunctionDecl) else each
        name = f"{live.__module__}.{live.__qualname__}" if live else each.symbol
        counts[name] += 1
        keys.append(f"routine {name} {counts[name]}")
    return keys


def function_key(decl: FunctionDecl) -> str:
    return f"function {decl.symbol}"


def asset_digests(declarations: Declarations) -> dict[str, str]:
    found: dict[str, str] = {}
    for each in declarations.assets:  # Those of two namespaces may share a name.
        found[each.name] = found.get(each.name, "") + digest_value(each.value)
    return found


def uses_of(plan: Plan, access: Access) -> Iterator[Use]:
    """Yield all that `Description` gathers from a routine about the classes that it describes."""
    seen = access.by_class("read", *WRITING) if plan.side == "view" else {}
    by_class = {"writes": access.by_class(*WRITING), "sees": seen}
    for verb, found in (by_class | {"remembers": remembered_paths([plan])}).items():
        yield from ((verb, kind.symbol, path) for kind, paths in found.items() for path in paths)
    yield from (("keeps", kind.symbol, ()) for kind in remembered_by(plan))
    yield from (("announces", kind.symbol, ()) for kind in announced_by([plan]))


class Survey:
    """It must be made before generators are inlined.

    For a part, `rest` is the record of the whole game.
    """

    def __init__(
        self,
        unit: Assembly,
        identity: Identity,
        keys: Mapping[Routine, str],
        rest: Record | None = None,
    ) -> None:
        self.unit, self.identity = unit, identity
        self.registry = registry_of(unit.program)
        self.shapes = Shapes(unit)
        self.reader = Reader(unit, self.shapes, rest)
        self.keys = {plan: keys.get(plan.routine) or _task_key(plan) for plan in unit.plans}
        self.functions = [each for each in unit.checked.calls if is_games(each)]
        self.numbered_first = set(
            rest.numbered_first if rest else map(name_of, self.registry.declared)
        )

    def piece(
        self,
        roots: Sequence[ir.Function],
        of_match: Sequence[ir.Function] = (),
        kinds: Iterable[Named] = (),
    ) -> Piece:
        """Describe what some functions reach. The match runs those that are `of_match`."""
        reached = self.reader.reached(roots)
        reads = self.reader.of(reached, kinds)
        shared = reads.roots and self.reader.of(self.reader.reached(of_match)).roots
        return Piece(
            sorted(reads.lines),
            self.shapes.symbols(reads.kinds),
            sorted(reads.ties),
            [[], [], self._trace(self.reader.numbered_by(reached))],
            sorted([*reads.footprint, *(f"{label}, for the match" for label in shared)]),
            [],
            self.identity.of_code(of_match),
        )

    def _trace(self, keys: Iterable[Key]) -> list[str]:
        names = dict.fromkeys(map(name_of, keys))
        return [name for name in names if name not in self.numbered_first]

    def routine_pieces(self) -> dict[str, Piece]:
        return {key: self._routine_piece(plan) for plan, key in self.keys.items()}

    def _routine_piece(self, plan: Plan) -> Piece:
        run, reader = self.unit.description.runs[plan], self.reader
        selected = [kind for kind, _ in (*plan.having, *plan.without)]
        named = [*selected, *filter(None, [plan.trigger, plan.frame])]
        kinds = set[Named]().union(*map(self.shapes.within, named))
        piece = self.piece([plan.function, run], [run] * (plan.side == "match"), kinds)
        late = self._trace(kind for kind in named if kind in self.shapes.numbered)
        head = self._trace(each.kind for each in plan.taking("singleton", "component"))
        body = self._trace(reader.numbered_by(reader.reached([plan.function])))
        is_task = plan.routine.kind == "task"
        uses = sorted(set(uses_of(plan, self.unit.description.accesses[plan])))
        ties = [DEVICES] * bool(self.unit.inputs.readers and plan.taking("input", "devices"))
        return piece._replace(
            functions=sorted({*piece.functions, *(self._task_lines if is_task else ())}),
            ties=sorted({*piece.ties, *ties, *[TASKS] * is_task}),
            trace=[[], [], head + body + late] if is_task else [head, body, piece.trace[2] + late],
            footprint=sorted({*piece.footprint, *self._footprint(plan, uses)}),
            uses=uses,
        )

    @cached_property
    def _task_lines(self) -> list[Line]:
        """A task has a copy of each function that it awaits."""
        return [*map(line_of, self.unit.tasks.bodies)]

    def _footprint(self, plan: Plan, uses: Iterable[Use]) -> Iterator[str]:
        """Yield all that `Description`, `Inputs` and `validate` gather from a routine's code."""
        yield from (str(use) for use in uses if use[0] in ("remembers", "keeps"))
        for action in self.unit.description.accesses[plan].actions:
            for kind in action.kinds if action.name in ("send", "announce") else ():
                yield f"sends {kind.symbol}"
                yield f"{action.name}s {kind.symbol} {action.target is None} from {plan.side}"
            yield from [SPAWNS_LOCALLY] * (action.name == "local spawn")
        if plan.trigger and not class_traits(plan.trigger).built_in:
            is_single = class_traits(plan.trigger).command and not plan.routine.local
            yield f"handles {plan.trigger.symbol} {self.keys[plan] if is_single else ''}"
            yield from [f"needs a target for {plan.trigger.symbol}"] * plan.has_entity
        if plan.trigger and (watch_of(plan.trigger) or plan.trigger.hook == "Forgotten"):
            yield f"watches for {plan.trigger.symbol}"
        for variable in variables_changed_by(self.unit.program, plan):
            yield f"changes {key_of(variable.symbol)}, for the match: {plan.side == 'match'}"
        if plan.taking("input", "devices"):
            yield f"sits in {self.unit.inputs.seat.symbol}"
        yield from [f"has tasks on the {plan.side} side"] * (plan.routine.kind == "task")
        marks = (mark for mark, *_ in plan.summary.subjects("mark"))
        yield from ["saves the match"] * ("saves_match" in marks)
        yield from ["has a referee"] * (plan.side == "referee")
        yield from ["reads the verified match"] * reads_verified(plan)

    def function_pieces(self) -> dict[str, Piece]:
        """Describe what Tide checks even if nothing calls it. None of it need be in the game."""
        program, found = self.unit.program, {}
        for decl in self.unit.declarations.others:
            piece = self.piece([plain_instance(program, decl)])
            found[function_key(decl)] = piece._replace(footprint=[])
        return found

    def hook_pieces(self, keys: Container[str]) -> dict[str, Piece]:
        """Describe those of some pieces that set `HOOKS`, if the game has them."""
        listing = self.unit.game.audio_listing
        found = {INPUT: self._input_piece()} if INPUT in keys else {}
        if PREFABS in keys and self.unit.declarations.prefabs:
            found[PREFABS] = self._prefabs_piece()
        return found | ({AUDIO: self.piece([listing])} if listing and AUDIO in keys else {})

    def _input_piece(self) -> Piece:
        hooks, inputs = self.unit.description.hooks, self.unit.inputs
        piece = self.piece([hooks[name] for name in HOOKS[INPUT]], [hooks["repair"]])
        return piece._replace(
            ties=[*piece.ties, *[DEVICES] * bool(inputs.readers)],
            footprint=[*piece.footprint, f"sits in {inputs.seat.symbol}"],
        )

    def _prefabs_piece(self) -> Piece:
        game, description = self.unit.game, self.unit.description
        listed = [made for each in game.prefabs for made in (each.spawn, each.load) if made]
        start = [game.start.load] if game.start else []
        spawners = [each for each in self.registry.asked if each and "prefab" in each.attributes]
        first = (k for k in self.reader.numbered_by(spawners) if k in self.registry.declared)
        engines = dict.fromkeys(k for k in first if isinstance(k, Named) and k.decl.home.trusted)
        piece = self.piece([*listed, *start], [f for f in start if f in description.of_match])
        facts = [each.name for each in game.prefabs], [*engines], game.start and game.start.scene
        return piece._replace(
            functions=sorted({*piece.functions, *self.reader.prefab_files}),
            footprint=[*piece.footprint, f"has the prefabs {facts}"],
        )

    def class_piece(self, kind: Named) -> Piece:
        checked, made = self.unit.checked, self.unit.description.made_for.get(kind, [])
        fields = kind.fields if isinstance(kind, types.Class) else ()
        roots = [*made, *filter(None, map(checked.defaults.get, fields)), *self._restorers[kind]]
        of_match = [] if is_local(kind) else [each for each in made if each in self._of_match]
        piece = self.piece(roots, of_match, [kind])
        own = self.identity.of_class(kind) if kind in self.shapes.numbered else []
        return piece._replace(
            functions=sorted({*piece.functions, *_declaring_lines(kind)}), code=piece.code + own
        )

    @cached_property
    def _of_match(self) -> set[ir.Function]:
        return set(self.unit.description.of_match)

    @cached_property
    def _restorers(self) -> Mapping[Named, list[ir.Function]]:
        """A container's may call the methods of what it holds."""
        found = defaultdict(list)
        for kind, restorer in self.unit.checked.restorers.items():
            if any(map(is_games, self.reader.reached([restorer]))):
                for each in self.shapes.within(kind):
                    found[each].append(restorer)
        return found

    def routines(self) -> dict[str, RoutineRecord]:
        views = self.unit.program.memo("views", dict)
        fused = {plan for each in self.unit.description.fusions for plan in each.members}
        return {
            key: RoutineRecord(
                self._listing(plan),
                head_digest(plan),
                views.get(plan, -1),
                bool(plan.taking("input", "devices")),
                plan in fused,
            )
            for plan, key in self.keys.items()
        }

    def _listing(self, plan: Plan) -> Listing:
        return int(group_of(plan)), self.registry.number(plan.trigger) if plan.trigger else -1

    def unreached(self, pieces: Iterable[Piece]) -> set[Line]:
        """Find the functions that were read, and that none of some pieces calls."""
        files = self.unit.program.python.files.values()
        read = {(each.path, line) for each in files for line in each.read}
        return read.difference(*(each.functions for each in pieces))

    def numbers(self) -> dict[str, int]:
        known = self.registry
        tables = known.components, known.events, known.bundles, known.selections
        return {name_of(key): number for table in tables for key, number in table.items()}

    def orders_bundles(self) -> bool:
        """Say whether code that is part of the simulation ID has a bundle's number in it."""
        asked = self.registry.asked
        return any(type(key) is tuple for f in self.identity.digested() for key in asked.get(f, ()))

    def variables(self) -> list[tuple[str, str, bool]]:
        return sorted(
            (*key, each.local) for key, each in self.unit.program.learnt.variables.items()
        )

    def results(self) -> dict[str, str]:
        steady = (each for each in self.functions if is_steady(each.symbol + each.result.symbol))
        return {each.symbol: each.result.symbol for each in steady}

    def digests(self) -> dict[str, bytes]:
        steady = (each for each in self.functions if is_steady(each.symbol))
        return {each.symbol: self.identity.of_function(each) for each in steady}

    def warnings(self, found: Iterable[Diagnostic]) -> list[WarningRecord]:
        problems = self.unit.program.problems
        owners = {w.span: line_of(f) for f, own in problems.items() for w in own if is_games(f)}
        for plan in (each for each in self.unit.plans if is_games(each.function)):
            owners |= {each.span: line_of(plan.function) for each in plan.parameters}
        return [_warning(each, owners.get(each.span)) for each in found]


def _warning(found: Diagnostic, owner: Line | None) -> WarningRecord:
    _, line, column, end_line, end_column = found.span
    where = found.span.place, column, end_line - line, end_column
    return WarningRecord(*where, found.message, found.fix, owner)


def _task_key(plan: Plan) -> str:
    return f"task {plan.side} {plan.function.symbol}"


def _declaring_lines(kind: Named) -> Iterator[Line]:
    """Yield the functions that declare fields or give their defaults, called or not."""
    if isinstance(kind, types.Class) and not kind.decl.home.trusted:
        methods = [classes.member(kind, name) for name in INITIALISERS]
        for decl in (f for each in (*methods, kind.traits.handler) for f in functions_of(each)):
            yield decl.node.span.place
