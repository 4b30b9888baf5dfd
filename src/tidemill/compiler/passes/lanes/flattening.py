"""A row's code as a flat body: its calls and generators inlined, and a variable for each leaf."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations.functions import instantiate
from tidemill.compiler.game.model.roles import subject_of
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.expansion import expand
from tidemill.compiler.ir.folding import fold_integers
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.passes.lanes import trees
from tidemill.compiler.passes.lanes.flat import (
    ARITHMETIC,
    GIVE_UP,
    READING,
    is_column,
    is_pure,
    needs_a_row,
)
from tidemill.compiler.passes.lanes.lookups import Lookups
from tidemill.compiler.passes.lanes.places import Places
from tidemill.compiler.passes.lanes.trees import Slot, Tree, Unsuitable, leaf
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.engine.core.primitives.marks import Traits

MOST_STEPS = 1500  # Statements and calls. Rows that go further give up.


@dataclass
class _Frame:
    """One inlined run of a function."""

    callers: tuple[ir.Function, ...]  # The function itself is the last.
    variables: dict[ir.Local, Slot] = field(default_factory=dict)
    labels: dict[ir.Label, ir.Label] = field(default_factory=dict)
    end: ir.Label = field(default_factory=ir.Label)
    result: Slot | None = None


class Flattener(Places):
    """`given` has the variables that are set outside."""

    def __init__(
        self,
        program: Program,
        row: ir.Local,
        given: Mapping[ir.Local, Tree],
        may_load: bool,
        lookups: Lookups | None = None,
    ) -> None:
        super().__init__(row, may_load)
        self.program = program
        self.lookups = lookups
        self._frame = _Frame((), {name: Slot([tree], 0, name.type) for name, tree in given.items()})
        self._left: list[ir.Label] = []  # The open labels that have been left so far.
        self._steps_seen = 0
        self._tests: list[ir.Expr] = []  # Of the branches around the step in hand.
        self._exits: list[tuple[ir.Label, ir.Expr]] = []  # Each test that leads to a `Leave`.

    def _slot_of(self, variable: ir.Local) -> Slot:
        return self._frame.variables.setdefault(variable, Slot([None], 0, variable.type))

    @contextmanager
    def _within(self, frame: _Frame) -> Iterator[None]:
        outer, self._frame = self._frame, frame
        try:
            yield
        finally:
            self._frame = outer

    def _attempt(self, write: Callable[[], object]) -> list[ir.Stmt]:
        """Return what `write` emits. If it fails, keep up to the last `Leave`, then give up."""
        first = len(self._left)
        with self._collect() as steps:
            try:
                write()
            except Unsuitable:
                while steps and not _leaves(steps[-1], self._left[first:]):
                    steps.pop()
                steps.append(GIVE_UP)
        return steps

    def _labelled(self, label: ir.Label, write: Callable[[], object], repeats: bool) -> None:
        steps = self._attempt(write)
        is_left = label in self._left
        self._left = [each for each in self._left if each is not label]
        if repeats and steps[-1:] == [GIVE_UP]:
            raise Unsuitable
        if repeats or is_left:
            self.out.append(ir.Loop(label, steps) if repeats else ir.Block(label, steps))
            return
        self.out += (step for step in steps if step is not GIVE_UP)
        if steps[-1:] == [GIVE_UP]:
            raise Unsuitable

    def _leave(self, label: ir.Label) -> None:
        self._left.append(label)
        self._exits += ((label, test) for test in self._tests)
        self.out.append(ir.Leave(label))

    def _branch(
        self, test: ir.Expr, then: Callable[[], object], other: Callable[[], object]
    ) -> None:
        if isinstance(test, ir.Const):
            (then if test.value else other)()
        else:
            self._tests.append(test)
            self.out.append(ir.If(test, self._attempt(then), self._attempt(other)))
            self._tests.pop()

    def run(self, steps: Sequence[ir.Stmt]) -> None:
        for step in steps:
            self._count_step()
            self._statement(step)
            if self._has_left():
                return

    def _has_left(self) -> bool:
        return bool(self.out) and isinstance(self.out[-1], ir.Leave)

    def _count_step(self) -> None:
        self._steps_seen += 1
        if self._steps_seen > MOST_STEPS:
            raise Unsuitable

    def _statement(self, node: ir.Stmt) -> None:
        frame = self._frame
        match node:
            case ir.Assign():
                value = self.value(node.value)
                with self._collect() as finding:
                    place = self._place(node.place, is_kept=True)
                if not isinstance(place, Slot):
                    raise Unsuitable
                value = self._pinned(value) if finding or isinstance(value, list) else value
                self.out += finding
                self._assign(place, value)
            case ir.Do():
                self.value(node.value)
            case ir.If():
                test = leaf(self.value(node.condition))
                self._branch(test, lambda: self.run(node.body), lambda: self.run(node.otherwise))
            case ir.Loop() | ir.Block():
                label = frame.labels[node.label] = ir.Label()
                self._labelled(label, lambda: self.run(node.body), isinstance(node, ir.Loop))
            case ir.Leave():
                self._leave(frame.labels[node.label])
            case ir.Return():
                if frame.result:
                    self._assign(frame.result, self.value(node.value))
                self._leave(frame.end)
            case ir.Each():
                self._each(node)
            case _:
                raise Unsuitable

    def _values(self, nodes: Sequence[ir.Expr]) -> list[Tree]:
        """Evaluate in order, keeping each value from what the later ones assign."""
        found: list[Tree] = []
        for node in nodes:
            with self._collect() as steps:
                value = self.value(node)
            found = [*(map(self._pinned, found) if steps else found), value]
            self.out += steps
        return found

    def value(self, node: ir.Expr) -> Tree:
        match node:
            case ir.Deref() if is_column(node, self.row):
                return self._load(node)
            case ir.Local() | ir.Field() | ir.Element() | ir.Deref():
                place = self._place(node)
                return place.get() if isinstance(place, Slot) else self._load(place)
            case ir.Const() if node.type is not types.NEVER:
                return trees.split(node)
            case ir.Prim() if node.operation in ARITHMETIC or node.operation in READING:
                return self._operate(node)
            case ir.Convert():
                return self._converted(node.type, leaf(self.value(node.value)))
            case ir.Make():
                return self._values(node.parts)
            case ir.Call(callee=ir.Function() as callee) if node.type is not types.NEVER:
                return self._call(self._for_lanes(callee), node.arguments)
            case ir.Then():
                self.run(node.steps)
                return self.value(node.value)
            case ir.Choose():
                return self._choose(node)
            case ir.AddressOf():
                return self._address_of(node)
            case ir.Data() | ir.InfoOf():
                return node
            case _:
                raise Unsuitable

    def _choose(self, node: ir.Choose) -> Tree:
        test, result = leaf(self.value(node.condition)), Slot([None], 0, node.type)
        if isinstance(test, ir.Const):
            return self.value(node.chosen if test.value else node.other)
        self._branch(
            test,
            lambda: self._assign(result, self.value(node.chosen)),
            lambda: self._assign(result, self.value(node.other)),
        )
        return result.get()

    def _operate(self, node: ir.Prim) -> Tree:
        operands = self._values(node.operands)
        if node.operation is Op.SELECT:
            return trees.selected(self._pin(leaf(operands[0])), *operands[1:])
        if not trees.is_leaf(node.type):
            raise Unsuitable
        made = fold_integers(ir.Prim(node.type, node.operation, list(map(leaf, operands))))
        return self._pin(made) if needs_a_row(made) else made

    def _bind(self, function: ir.Function, arguments: Sequence[Tree]) -> dict[ir.Local, Slot]:
        """Give each parameter its argument. One that never changes keeps it, constants and all."""
        places = (n.place for n in function.nodes if isinstance(n, ir.Assign | ir.AddressOf))
        changed = set(map(_root, places))
        return {
            parameter: self._variable(value, parameter.type)
            if parameter in changed
            else Slot([self._pinned(value)], 0, parameter.type)
            for parameter, value in zip(function.parameters, arguments)
        }

    def _for_lanes(self, function: ir.Function) -> ir.Function:
        if not (function.decl and (twin := function.decl.traits.in_lanes)):
            return function
        decl = self.program.python.symbol_of(twin)
        assert isinstance(decl, FunctionDecl)
        return instantiate(self.program, decl, [each.type for each in function.parameters])

    def _call(self, callee: ir.Function, arguments: Sequence[ir.Expr]) -> Tree:
        self._count_step()
        self.program.check(callee)
        if is_pure(callee):
            callee.attributes.add("pure")  # A call that is the same for every row is made once.
            numbers = list(map(leaf, self._values(arguments)))
            return self._load(self._pin(ir.Call(callee.result, callee, numbers)))
        if callee.body is None or (callee.decl and _touches_world(callee.decl.traits)):
            raise Unsuitable
        if "cold" in callee.attributes or callee in self._frame.callers:
            raise Unsuitable
        values = self._values(arguments)
        if callee.decl and callee.decl.traits.reads:
            if (found := self._look_up(callee, callee.decl.traits.reads, values)) is not None:
                return found
        frame = _Frame((*self._frame.callers, callee), self._bind(callee, values))
        steps = list(callee.body)
        last = steps.pop() if steps and isinstance(steps[-1], ir.Return) else None
        given = last.value if isinstance(last, ir.Return) else ir.NOTHING
        result = frame.result = Slot([None], 0, callee.result)

        def write() -> None:
            self.run(steps)
            if self._has_left():
                return
            value = self.value(given)  # It may itself return, as Tide's `try` does.
            if frame.end in self._left:
                self._assign(result, value)
            else:
                result.holder[0] = self._pinned(value)

        with self._within(frame):
            self._labelled(frame.end, write, repeats=False)
        return result.get()

    def _look_up(self, callee: ir.Function, how: str, arguments: Sequence[Tree]) -> Tree:
        """Answer a `World` from gathered columns. Give `None` for a handle that is in no column."""
        if not self.lookups or how not in ("exists", "has", "get"):
            raise Unsuitable
        [handle] = map(leaf, trees.branches(arguments[1]))
        if not (handles := self._origins.get(handle)):
            return None
        tests = [*self._tests, *(test for label, test in self._exits if label in self._left)]
        self.lookups.note_conditions(handles, set().union(*map(self._sources, tests)))
        is_other = ir.Prim(types.BOOL, Op.NE, [handle, self._pin(handles)])
        self.out.append(ir.If(self.lookups.is_gathered, [], [GIVE_UP]))
        self.out.append(ir.If(ir.Prim(types.BOOL, Op.UNLIKELY, [is_other]), [GIVE_UP]))
        kind = None if how == "exists" else subject_of(callee.parameters[2].type)
        is_present = self._pin(self.lookups.presence(handles, kind))
        if kind is None or how == "has":
            return is_present
        component = self._pinned(self.lookups.component(handles, kind))
        is_copy = kind in types.members_of(callee.result)
        tag = ir.Convert(types.UINT8, is_present)
        return [tag, [], component if is_copy else Slot([component], 0, kind)]

    def _each(self, node: ir.Each) -> None:
        function = ir.callee_of(node)
        if function is None or function.body is None:
            raise Unsuitable
        _, block, variables = expand(node, None)
        bound = self._bind(function, trees.branches(self.value(node.generator)))
        self._frame.variables |= {variables[each]: slot for each, slot in bound.items()}
        self._statement(block)


def _leaves(step: ir.Stmt, labels: Sequence[ir.Label]) -> bool:
    return any(isinstance(node, ir.Leave) and node.label in labels for node in ir.walk([step]))


def _root(place: ir.Expr) -> ir.Expr:
    """Return the variable that a place is a part of, if it is of one."""
    match place:
        case ir.Then(value=inner):
            return _root(inner)
        case ir.Field(owner=inner) | ir.Element(owner=inner) if not types.is_address(inner.type):
            return _root(inner)
    return place


def _touches_world(traits: Traits) -> bool:
    """Say whether an engine function changes a world, or reads what another row may change."""
    return traits.effect is not None or any((traits.action, traits.starts_task))
