"""Working out what each function does, by a walk of the typed program through its calls."""

from collections.abc import Container, Iterable, Sequence

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.effects.tracing import (
    Tracer,
    generator_arguments,
    is_by_address,
    may_hold,
    surely,
)
from tidemill.compiler.game.model.facts import Action, Fact, Member, Origin, Site, Summary, Verb
from tidemill.compiler.game.model.roles import class_traits, role_of, subject_of
from tidemill.compiler.ir import checked as graphs, nodes as ir, types
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import Property
from tidemill.engine.core.primitives.marks import Effect
from tidemill.engine.library.index import SINGLE_INSTANCES

LINKED_COST = 40
ROUNDS_OF_A_LOOP = 16
HIGHEST_COST = 1 << 16
MARKS = ("needs_entity", "access", "starts_task", "for_a_frame", "saves_match")
ON_ORIGINS = ("read", "write", "lend", "escape")
_COSTLY = {ir.Prim, ir.Field, ir.Deref}
_PLACES = {ir.Field, ir.Element, ir.Deref, ir.Local}


class Effects:
    """The summaries of one build's functions."""

    def __init__(self, program: Program, unreached: Container[ir.Node] = ()) -> None:
        self.program = program
        self.unreached = unreached  # Branches to leave out. See `stored_calls`.
        self.barriers = (program.hook("touch"), program.hook("touch_item"))
        self.deep_copy = program.hook("deep_copy")
        self._summaries: dict[ir.Function, Summary] = {}
        self._settled: set[ir.Function] = set()

    def known(self, function: ir.Function) -> Summary | None:
        """Return what is known so far of a function, or `None` if it is not looked into."""
        return self._summaries.get(function)

    def own_functions(self) -> list[ir.Function]:
        """List the game's functions that have been summarised, and are not settled."""
        return [f for f in self._summaries if f not in self._settled and not _is_engines(f)]

    def settle(self) -> None:
        """Note that every pass has seen the functions so far, for a program that is kept."""
        self._settled = set(self._summaries)

    def marked(self, name: str) -> list[ir.Function]:
        """List the summarised functions that have a trait."""
        return [each for each in self._summaries if each.decl and getattr(each.decl.traits, name)]

    def callers_of(self, functions: Iterable[ir.Function]) -> set[ir.Function]:
        """Return some functions, and all that have been summarised with them."""
        callers = graphs.reversed_edges({each: each.callees for each in self._summaries})
        return graphs.reachable(functions, callers)

    def forget(self, functions: Iterable[ir.Function]) -> None:
        """Drop the summaries of some functions, after they were rewritten."""
        for function in functions:
            self._summaries.pop(function, None)
            self._settled.discard(function)

    def of(self, function: ir.Function) -> Summary:
        """Summarise a function and all that it calls, repeating where calls go round in circles."""
        callees: dict[ir.Function, list[ir.Function]] = {}
        pending = dict.fromkeys(self._callees_first(function, callees))
        callers = graphs.reversed_edges(callees)
        while pending:
            current = next(iter(pending))
            del pending[current]
            old, new = self._summaries[current], _Walk(self, current).summarise()
            self._summaries[current] = new
            if _differ(old, new):
                pending |= dict.fromkeys(callers.get(current, ()))
        return self._summaries.get(function) or Summary()

    def _callees_first(
        self, root: ir.Function, callees: dict[ir.Function, list[ir.Function]]
    ) -> list[ir.Function]:
        ordered, pending = [], [(root, False)]
        while pending:
            function, finished = pending.pop()
            if finished:
                ordered.append(function)
            elif function not in self._summaries and self._is_open(function):
                self._summaries[function] = Summary()
                callees[function] = function.callees
                pending += [(function, True), *((each, False) for each in callees[function])]
        return ordered

    def _is_open(self, function: ir.Function) -> bool:
        decl = function.decl
        if decl and (decl in self.barriers or decl.traits.action or decl.traits.reads):
            return False
        self.program.check(function)
        return function.body is not None


def effects_of(program: Program) -> Effects:
    found: Effects = program.memo(Effects, lambda: Effects(program))
    return found


def _differ(old: Summary, new: Summary) -> bool:
    """Say whether callers must be looked at again. `holders` can flip, and is only a hint."""
    gives_more = not new.targets | new.templates <= old.targets | old.templates
    return gives_more or not new.facts.keys() <= old.facts.keys()


def name_of(function: ir.Function) -> str:
    """Name a function as its author would."""
    decl = function.decl
    if decl is None:
        return function.symbol
    if decl.owner is None:
        return decl.name
    receiver = function.parameters[0].type if decl.kind == "method" else None
    owner = receiver.name.partition("[")[0] if receiver else decl.owner.name
    return f"{SINGLE_INSTANCES.get(owner, owner)}.{decl.name}"


def _is_engines(function: ir.Function) -> bool:
    return function.decl is not None and function.decl.home.trusted


class _Walk:
    """One pass over one function."""

    def __init__(self, effects: Effects, function: ir.Function) -> None:
        self.effects = effects
        self.function = function
        self.trace = Tracer(function, effects.known)
        self.summary = Summary()
        self.span = NOWHERE
        self.weight = 1
        self.results: list[ir.Expr] = []

    def summarise(self) -> Summary:
        self.steps(self.function.body or ())
        summary, trace = self.summary, self.trace
        if isinstance(self.function.result, types.Reference):
            summary.targets = frozenset(o for value in self.results for o in trace.targets(value))
        summary.templates = frozenset(o for value in self.results for o in trace.templates(value))
        if self.function.decl is not self.effects.deep_copy:
            summary.holders = surely(map(trace.holders, filter(may_hold, self.results)))
        summary.cost = min(summary.cost, HIGHEST_COST)
        return summary

    def note(self, verb: Verb, subject: object = None, site: Site | None = None) -> None:
        self.summary.facts.setdefault(Fact(verb, subject), {})[site or Site(self.span)] = None

    def note_each(self, verb: Verb, origins: Iterable[Origin], site: Site | None = None) -> None:
        for origin in sorted(origins, key=repr) if origins else ():
            is_copy = isinstance(origin.root, int) and not isinstance(
                self.function.parameters[origin.root].type, types.Reference
            )
            if not is_copy or verb in ("read", "mutate"):
                self.note(verb, origin, site)

    def steps(self, nodes: Iterable[ir.Node]) -> None:
        for node in nodes:
            if isinstance(node, ir.Expr):
                self.value(node)
            else:
                self.statement(node)

    def statement(self, node: ir.Stmt) -> None:
        match node:
            case ir.Assign():
                self.assign(node)
            case ir.Do(value=ir.Call() as call):
                self.call(call, uses_result=False)
            case ir.Do(value=ir.Then() as sequence):
                self.steps([*sequence.steps, ir.Do(sequence.value)])
            case ir.Return(value=result) if isinstance(result.type, types.Reference):
                self.results.append(result)
                self.followed(result)
            case ir.Return(value=result) | ir.Yield(value=result):
                self.results.append(result)
                self.value(result)
            case ir.Loop():
                self.note("loop")
                self.repeat(node.body)
            case ir.Each():
                self.each(node)
            case ir.If() if node in self.effects.unreached:
                pass
            case _:
                self.steps(ir.children(node))

    def repeat(self, body: Sequence[ir.Stmt]) -> None:
        outer, self.weight = self.weight, min(self.weight * ROUNDS_OF_A_LOOP, HIGHEST_COST)
        self.steps(body)
        self.weight = outer

    def each(self, node: ir.Each) -> None:
        self.span = _either(node.span, self.span)
        made = node.generator
        while isinstance(made, ir.Then):
            self.steps(made.steps)
            made = made.value
        if not isinstance(made, ir.Make):
            self.value(made)
        if callee := ir.callee_of(node):
            self.invoke(callee, generator_arguments(node), node.span, True)
        self.repeat(node.body)

    def assign(self, node: ir.Assign) -> None:
        self.span = _either(node.span, self.span)
        site = Site(self.span)
        if isinstance(node.place, ir.Local) and isinstance(node.place.type, types.Reference):
            self.followed(node.value)
            return
        self.value(node.value)
        self.parts_of_place(node.place)
        self.note_each("write", self.trace.places(node.place), site)

    def value(self, node: ir.Expr) -> None:
        """Visit an expression whose value goes somewhere that is not followed."""
        if type(node) is ir.Const and not isinstance(node.type, types.Reference):
            return
        self.summary.cost += self.weight if type(node) in _COSTLY else 0
        if isinstance(node.type, types.Reference):
            self.followed(node)
            self.escape(node)
        elif type(node) in _PLACES:
            self.parts_of_place(node)
            self.note_each("read", self.trace.places(node))
        elif isinstance(node, ir.AddressOf):
            self.parts_of_place(node.place)
            self.lend(self.trace.places(node.place))
        elif isinstance(node, ir.Call):
            self.call(node)
        elif isinstance(node, ir.CodeOf):
            self.invoke(node.function, (), self.span, True)
        else:
            self.steps(ir.children(node))

    def followed(self, node: ir.Expr) -> None:
        """Visit a reference whose targets are accounted for by whoever uses it."""
        match node:
            case ir.AddressOf(place=ir.Expr(type=types.Reference()) as variable):
                self.value(variable)
            case ir.AddressOf():
                self.parts_of_place(node.place)
            case ir.Then():
                self.steps(node.steps)
                self.followed(node.value)
            case ir.Choose():
                self.value(node.condition)
                self.followed(node.chosen)
                self.followed(node.other)
            case ir.Call():
                self.call(node)
            case ir.Field() | ir.Element() | ir.Deref():
                self.parts_of_place(node)
            case _:
                self.steps(ir.children(node))

    def escape(self, reference: ir.Expr) -> None:
        """What is later done to a whole component is put down to its class. A part is lent."""
        targets = self.trace.targets(reference)
        if role_of(reference.type):
            self.note_each("escape", (each for each in targets if isinstance(each.root, int)))
        else:
            self.lend(targets)

    def lend(self, origins: Iterable[Origin], site: Site | None = None) -> None:
        self.note_each("read", origins, site)
        self.note_each("lend", origins, site)

    def parts_of_place(self, node: ir.Expr) -> None:
        """Visit what has to be evaluated to find a place, without reading the place."""
        match node:
            case ir.Field(owner=owner) | ir.Element(owner=owner):
                if isinstance(node, ir.Element):
                    self.value(node.index)
                elif isinstance(owner.type, types.Class):
                    self.name(owner.type.fields[node.index])
                if is_by_address(owner.type) or isinstance(owner.type, types.Reference):
                    self.value(owner)
                else:
                    self.parts_of_place(owner)
            case ir.Deref(pointer=ir.Expr(type=types.Reference())):
                self.followed(node.pointer)
            case ir.Deref():
                self.value(node.pointer)
            case ir.Then():
                self.steps(node.steps)
                self.parts_of_place(node.value)
            case ir.Local():
                pass
            case _:
                self.value(node)

    def name(self, field: types.Field) -> None:
        of_device = field.owner.traits.of_devices
        if of_device or (field.options.get("local") and not _is_engines(self.function)):
            self.note("name", field)

    def call(self, node: ir.Call, uses_result: bool = True) -> None:
        self.span = _either(node.span, self.span)
        if isinstance(node.callee, ir.Function):
            self.invoke(node.callee, node.arguments, self.span, uses_result)
        else:
            self.steps(ir.children(node))
            self.note("call", "a function")

    def invoke(
        self, callee: ir.Function, arguments: Sequence[ir.Expr], span: Span, uses_result: bool
    ) -> None:
        decl, inner = callee.decl, self.effects.known(callee)
        is_named = decl is not None and not _is_engines(callee) and not decl.name.startswith("<")
        site = Site(_either(span, self.span), name_of(callee) if is_named else "")
        traits = decl.traits if decl and _is_engines(callee) else None
        if traits:
            self.declared(callee, site)
        if inner is not None:
            self.pass_on(arguments)
            self.inherit(inner, arguments, site, bool(traits and traits.effect is not None))
        elif decl in self.effects.barriers:
            self.steps(arguments)
            self.note("touch")
            self.note_each("mutate", self.trace.holders(arguments[0]))
        elif traits and (traits.action or traits.reads):
            self.world_call(callee, arguments, site, uses_result)
        else:
            self.linked(callee, arguments, site)

    def declared(self, callee: ir.Function, site: Site) -> None:
        assert callee.decl
        traits, owner = callee.decl.traits, callee.decl.owner
        is_property = owner and isinstance(owner.body.member(callee.decl.name), Property)
        name = Member(name_of(callee), is_called=not (traits.getter or is_property))
        for effect in traits.effect or Effect.NONE:
            self.note("effect", (effect, name), site)
        for mark in MARKS:
            if value := getattr(traits, mark):
                self.note("mark", (mark, value, name), site)
        if traits.of_gui or traits.of_devices:
            self.note("module", "gui" if traits.of_gui else "devices", site)

    def pass_on(self, arguments: Sequence[ir.Expr]) -> None:
        """Visit the arguments of a function whose summary says what becomes of them."""
        for argument in arguments:
            if isinstance(argument.type, types.Reference):
                self.followed(argument)
            elif isinstance(argument.type, types.Class) and not argument.type.by_address:
                self.parts_of_place(argument)
            else:
                self.value(argument)

    def inherit(
        self, inner: Summary, arguments: Sequence[ir.Expr], site: Site, has_own_effect: bool
    ) -> None:
        self.summary.cost += inner.cost * self.weight
        for verb, subject in inner.facts:
            if verb in ON_ORIGINS:
                self.note_each(verb, self.trace.through(subject, arguments), site)
            elif verb == "mutate":
                self.note_each(verb, self.trace.holders_through(subject, arguments), site)
            elif verb != "effect" or not has_own_effect:
                self.note(verb, subject, site)

    def linked(self, callee: ir.Function, arguments: Sequence[ir.Expr], site: Site) -> None:
        self.steps(arguments)
        self.note("call", name_of(callee), site)
        for argument in arguments:
            if isinstance(argument.type, types.Reference):
                self.lend(self.trace.targets(argument), site)
        if callee.result is not types.NEVER:
            self.summary.cost += LINKED_COST * self.weight
            if any(map(may_hold, arguments)):
                self.note("pass text", None, site)

    def world_call(
        self, callee: ir.Function, arguments: Sequence[ir.Expr], site: Site, uses_result: bool
    ) -> None:
        assert callee.decl
        for argument in arguments:
            self.copy(argument)
        given = [subject_of(kind) for each in arguments for kind in _spread(each.type)]
        target = next((kind for kind in given if class_traits(kind).handle), None)
        kinds = tuple(kind for kind in given if role_of(kind))
        self.summary.cost += LINKED_COST * self.weight
        self.note("call", name_of(callee), site)
        if how := callee.decl.traits.reads:
            self.note("reach", (how, kinds[0] if kinds else target), site)
            copied = (kind for kind in types.members_of(callee.result) if kind in kinds)
            self.note_each("read", map(Origin, copied), site)  # A reference is followed instead.
            return
        action = callee.decl.traits.action
        spawns = action in ("spawn", "load")
        self.note("action", Action(action, target, kinds, uses_result and spawns), site)
        if action == "set":
            self.note_each("write", map(Origin, kinds), site)

    def copy(self, value: ir.Expr) -> None:
        """Visit a value that is read whole, references and all, and not kept."""
        if isinstance(value, ir.Then):
            self.steps(value.steps)
            self.copy(value.value)
        elif isinstance(value, ir.Make) and isinstance(value.type, types.Tuple):
            for part in value.parts:
                self.copy(part)
        elif isinstance(value.type, types.Reference):
            self.followed(value)
            self.note_each("read", self.trace.targets(value))
        else:
            self.value(value)
            held = (kind for kind in _spread(value.type) if isinstance(kind, types.Reference))
            self.note_each("read", (Origin(kind.target) for kind in held if role_of(kind)))


def _spread(kind: types.Type) -> Sequence[types.Type]:
    return kind.items if isinstance(kind, types.Tuple) else types.members_of(kind)


def _either(span: Span, otherwise: Span) -> Span:
    return otherwise if span is NOWHERE else span
