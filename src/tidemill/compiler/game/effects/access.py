"""What a routine reads and writes, and what follows for its row loop and for threads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tidemill.compiler.game.model import roles
from tidemill.compiler.game.model.facts import Fact, Origin, Verb
from tidemill.compiler.game.model.plans import Parameter, Plan
from tidemill.compiler.game.model.roles import Path, overlaps, shown_path
from tidemill.compiler.ir import types
from tidemill.compiler.ir.layout import Layout, Leaf
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.source import Span
from tidemill.engine.core.primitives.marks import Effect

WRITING: tuple[Verb, ...] = ("write", "lend")
STATE = ("component", "singleton")

# How a parameter is given its value. "registers" is a copy of the leaves that are used, which
# nothing else can reach. "copy" is a whole working copy, and "reference" is the stored thing.
Passing = Literal["registers", "copy", "reference"]


class Obstacle(NamedTuple):
    span: Span
    reason: str


def _meet(first: set[Path], second: set[Path]) -> bool:
    return any(overlaps(one, other) for one in first for other in second)


def leaves_at(layout: Layout, kind: Type, paths: set[Path]) -> list[Leaf]:
    return [leaf for leaf in layout.leaves(kind) if _meet({leaf.path}, paths)]


class Access:
    """One plan's facts, gathered by class."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.summary = plan.summary
        self.actions = self.summary.subjects("action")
        self.effects = {effect for effect, _ in self.summary.subjects("effect")}
        self.marks = {mark for mark, _, _ in self.summary.subjects("mark")}

    def _kind_of(self, origin: Origin) -> Type | None:
        if isinstance(origin.root, int):
            parameter = self.plan.parameters[origin.root]
            return parameter.kind if parameter.given in STATE else None
        is_state = isinstance(origin.root, Type) and roles.role_of(origin.root) not in (
            "event",
            "input",
        )
        return origin.root if isinstance(origin.root, Type) and is_state else None

    def by_class(self, *verbs: Verb) -> dict[Type, set[Path]]:
        """Gather paths of components and singletons, however they were reached."""
        found: dict[Type, set[Path]] = defaultdict(set)
        for origin in self.summary.subjects(*verbs):
            if kind := self._kind_of(origin):
                found[kind].add(origin.path)
        for parameter in self.plan.parameters if "write" in verbs else ():
            if replaced := self._replaced(parameter):
                found[parameter.kind] |= replaced
        return found

    def separated(self, parameter: Parameter) -> set[Path]:
        """Return the fields in which a working copy needs collections of its own.

        Otherwise a change would show in the stored or the previous component too, or the reverse.
        """
        kind, index = parameter.kind, parameter.index
        if not (self.plan.copies and parameter.given == "component"):
            return set()
        seen = self.elsewhere(kind, "read") | self.plan.remembered.get(kind, set())
        pairs = (
            (self.summary.paths(index, "mutate"), seen),
            (self.summary.paths(index, "read"), self.elsewhere(kind, "mutate")),
        )
        return {
            (field,)
            for own, other in pairs
            for field, held in enumerate(kind.parts if own and other else ())
            if _meet({(field,)}, own) and _meet({(field,)}, other) and _is_copied(held)
        }

    def _replaced(self, parameter: Parameter) -> set[Path]:
        """Return those of them that are changed, and so stored back."""
        changed = self.summary.paths(parameter.index, "mutate")
        return {path for path in changed and self.separated(parameter) if _meet({path}, changed)}

    def escapes(self, parameter: Parameter) -> bool:
        return bool(self.summary.paths(parameter.index, "escape"))

    def own(self, parameter: Parameter, *verbs: Verb) -> set[Path]:
        """Return the paths of a parameter that these verbs may be done to."""
        paths = self.summary.paths(parameter.index, *verbs)
        paths |= self._replaced(parameter) if "write" in verbs else set()
        return (
            paths | self.summary.paths(parameter.kind, *verbs) if self.escapes(parameter) else paths
        )

    def elsewhere(self, kind: Type, *verbs: Verb) -> set[Path]:
        """Return the paths of a class that these verbs may be done to on any entity."""
        return self.summary.paths(kind, *verbs) if self._reaches(kind) else set()

    def used_leaves(self, layout: Layout, parameter: Parameter) -> tuple[list[Leaf], list[Leaf]]:
        """Return the leaves of a parameter to load, and those to store."""
        written = self.own(parameter, *WRITING)
        read = written | self.own(parameter, "read")
        return leaves_at(layout, parameter.kind, read), leaves_at(layout, parameter.kind, written)

    def _reaches(self, kind: Type) -> bool:
        ways = {tense for p in self.plan.parameters for row, tense in p.rows if row is kind}
        ways |= {how for how, reached in self.summary.subjects("reach") if reached is kind}
        return bool(ways - {"previous", "has"}) or self.sets(kind) or "starts_task" in self.marks

    def is_shared(self, parameter: Parameter) -> bool:
        """Say whether a parameter and another way to its class could see each other's writes."""
        kind, writes = parameter.kind, self.own(parameter, *WRITING)
        if roles.class_traits(kind).read_only and self.effects & {Effect.MATCH, Effect.LOCAL}:
            return True
        if "starts_task" in self.marks or (self.escapes(parameter) and self._reaches(kind)):
            return True
        if self.separated(parameter):
            return True
        if any(
            p is not parameter and p.kind is kind and p.tense != "previous"
            for p in self.plan.parameters
        ):
            return parameter.tense != "previous"
        return _meet(writes, self.elsewhere(kind, "read", *WRITING)) or _meet(
            self.own(parameter, "read"), self.elsewhere(kind, *WRITING)
        )

    def passing(self, parameter: Parameter, looping: bool) -> Passing:
        """Choose how to pass a component or a singleton."""
        is_value = not isinstance(parameter.type, types.Reference)
        if self.is_shared(parameter):
            copied = self.plan.copies and parameter.given == "component"
            return "copy" if copied or is_value else "reference"
        if looping and not _has_arrays(parameter.kind) and parameter.tense != "verified":
            return "registers"
        return "copy" if is_value else "reference"

    def sets(self, kind: Type) -> bool:
        return any(action.name == "set" and kind in action.kinds for action in self.actions)

    def keeps_cells(self) -> bool:
        """Say whether a cell that the routine makes may be needed after its entity's run."""
        if self.plan.side != "match" or "starts_task" in self.marks or Effect.MATCH in self.effects:
            return True
        queued = any(types.holds_cells(kind) for action in self.actions for kind in action.kinds)
        return queued or any(self._cells(*WRITING)) or self.shares_cells() is not None

    def _cells(self, *verbs: Verb) -> Iterator[tuple[Origin, Type]]:
        for origin in self.summary.subjects(*verbs):
            if kind := self._kind_of(origin):
                if types.holds_cells(held := roles.type_at(kind, origin.path)):
                    yield origin, held

    def shares_cells(self) -> Fact | None:
        """Find a write to a cell, or an append to text, that could be to a stored one."""
        held = [kind for _, kind in self._cells("read")]
        facts = self.summary.facts
        if Fact("touch") in facts and not all(map(roles.holds_only_text, held)):
            return Fact("touch")
        return Fact("pass text") if Fact("pass text") in facts and held else None

    def split_obstacle(self) -> Obstacle | None:
        """Say what keeps a system's rows on one thread."""
        for fact in self.summary.facts:
            if reason := self._prevents_split(fact):
                return self._obstacle(fact, reason)
        if shared := self.shares_cells():
            return self._obstacle(shared, "it may change an object or text that entities share")
        return None

    def touches_others(self) -> bool:
        """Say whether a row's run may change another's components, or see them change."""
        is_set = any(action.name == "set" for action in self.actions)
        return is_set or any(map(self._meets_others, self.summary.facts))

    def _obstacle(self, fact: Fact, reason: str) -> Obstacle:
        span = self.summary.first_site(fact).span
        return Obstacle(self.plan.span if span.source.engine else span, reason)

    def _prevents_split(self, fact: Fact) -> str:
        verb, subject = fact
        if verb == "action" and subject.uses_result:
            return "it uses the handle of what it spawns"
        if verb in WRITING and (kind := self._kind_of(subject)):
            if roles.role_of(kind) == "singleton":
                return f"it writes the singleton `{shown_path(kind, subject.path)}`"
        return self._meets_others(fact)

    def _meets_others(self, fact: Fact) -> str:
        verb, subject = fact
        if verb == "effect" and subject[0] in (Effect.MATCH, Effect.QUEUE):
            return f"it calls `{subject[1].name}`"
        if verb == "mark" and subject[0] == "starts_task":
            return "it starts a task"
        if verb not in ("read", *WRITING) or not (kind := self._kind_of(subject)):
            return ""
        name = shown_path(kind, subject.path)
        if subject.root is not kind or subject.path not in self.elsewhere(kind, verb):
            return ""
        if verb in WRITING:
            return f"it writes `{name}` on other entities"
        if _meet({subject.path}, self.by_class(*WRITING)[kind]):
            return f"it reads `{name}` on other entities, and writes it"
        return ""

    def vector_obstacle(self) -> Obstacle:
        """Give the likely reason why a row loop was not vectorised."""
        for fact in self.summary.facts:
            if fact.verb == "call" and fact.subject in ("refill", "note_write", "too_large"):
                return self._obstacle(fact, "it makes or changes an object")
            if fact.verb == "call" and not ("fail" in fact.subject or "Error" in fact.subject):
                return self._obstacle(fact, f"it calls `{fact.subject}`")
        return self.split_obstacle() or Obstacle(self.plan.span, "vectors would gain little")


def remembered_paths(plans: Iterable[Plan]) -> dict[Type, set[Path]]:
    """Gather what some routines may read of each class as the tick began."""
    found: dict[Type, set[Path]] = defaultdict(set)
    for plan in plans:
        summary = plan.summary
        kinds = {kind for how, kind in summary.subjects("reach") if how == "previous"}
        for each in plan.parameters:
            kinds |= {kind for kind, tense in each.rows if tense == "previous"}
            if each.given in STATE and each.tense == "previous":
                found[each.kind] |= Access(plan).own(each, "read")
        for kind in kinds:
            found[kind] |= summary.paths(kind, "read")
    return found


def needs_previous_copy(kind: Type, path: Path, read: set[Path]) -> bool:
    """Say whether a leaf's cells must be copied as the tick begins, for the paths that are read.

    Where components are working copies, whatever changes a collection separates it first.
    """
    along = [roles.type_at(kind, path[:depth]) for depth in range(1, len(path) + 1)]
    if not _meet({path}, read) or any(map(roles.holds_only_text, along)):
        return False
    assert isinstance(kind, types.Class)
    is_working_copy = not types.is_record(kind) and roles.role_of(kind) != "singleton"
    return not (roles.is_local_field(kind, path) or (is_working_copy and _is_copied(along[0])))


def _is_copied(kind: Type) -> bool:
    """Text never changes, and a grid is never copied."""
    is_grid = roles.class_traits(kind).axes
    return types.holds_cells(kind) and not (is_grid or roles.holds_only_text(kind))


def _has_arrays(kind: Type) -> bool:
    return isinstance(kind, types.Fixed) or any(map(_has_arrays, kind.parts))
