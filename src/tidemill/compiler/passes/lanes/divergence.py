"""Which of a flat body's values differ between rows, and where rows go different ways."""

from collections.abc import Iterable, Sequence

from tidemill.compiler.ir import nodes as ir

# A stretch of code that rows enter together: an arm of an `If`, a loop or a block.
Region = tuple[ir.If, bool] | ir.Label
Nesting = tuple[Region, ...]


class Divergence:
    """Besides `row`, the `given` variables are set before the steps. `results` are read after."""

    def __init__(
        self,
        steps: Sequence[ir.Stmt],
        row: ir.Local,
        given: Iterable[ir.Local],
        results: Iterable[ir.Expr],
    ) -> None:
        self.varying: set[ir.Local] = {row}
        self._given = {row, *given}
        self._first_steps: dict[ir.Local, ir.Assign] = {}  # That assign each variable.
        self._loops: set[Region] = set()
        self._divided: set[Region] = set()  # Where some rows may be waiting for the others.
        self._ragged: set[Region] = set()  # What some rows leave before the others.
        self._homes: dict[ir.Local, Nesting] = {}  # What is around every use of each variable.
        self._nestings: dict[ir.Stmt, Nesting] = {}
        self._inputs: dict[ir.Expr, list[ir.Local]] = {}
        self._survey(steps, ())
        for result in results:
            self._use(result, ())
        known = -1
        while known < (known := len(self.varying) + len(self._divided)):
            for step in self._nestings:
                self._spread(step)

    def _survey(self, steps: Sequence[ir.Stmt], nesting: Nesting) -> None:
        for step in steps:
            match step:
                case ir.Assign(place=ir.Local() as variable):
                    self._first_steps.setdefault(variable, step)
                    self._use(step.value, nesting)
                    self._use(variable, nesting)
                case ir.If():
                    self._use(step.condition, nesting)
                    self._survey(step.body, (*nesting, (step, True)))
                    self._survey(step.otherwise, (*nesting, (step, False)))
                case ir.Loop() | ir.Block():
                    self._loops |= {step.label} if isinstance(step, ir.Loop) else set()
                    self._survey(step.body, (*nesting, step.label))
            self._nestings[step] = nesting

    def _use(self, value: ir.Expr, nesting: Nesting) -> None:
        for variable in self._variables_in(value):
            home = self._homes.get(variable, nesting)
            while home != nesting[: len(home)]:
                home = home[:-1]
            self._homes[variable] = home

    def _variables_in(self, value: ir.Expr) -> list[ir.Local]:
        if value not in self._inputs:
            self._inputs[value] = [each for each in ir.walk([value]) if isinstance(each, ir.Local)]
        return self._inputs[value]

    def _spread(self, step: ir.Stmt) -> None:
        match step:
            case ir.Assign(place=ir.Local() as variable):
                if self.varies(step.value) or self.is_partial(step):
                    self.varying.add(variable)
            case ir.If() if self.varies(step.condition):
                self._divided |= {(step, True), (step, False)}
            case ir.Leave() if self.is_partial(step):
                nesting = self._nestings[step]
                self._divided.add(step.label)
                self._ragged.update(nesting[nesting.index(step.label) :])

    def varies(self, value: ir.Expr) -> bool:
        return not self.varying.isdisjoint(self._variables_in(value))

    def is_divided(self, label: ir.Label) -> bool:
        """Say whether some rows may wait for the others at the end of a loop or a block."""
        return label in self._divided

    def is_ragged(self, loop: ir.Loop) -> bool:
        """Say whether rows may go round a loop different numbers of times."""
        return loop.label in self._ragged

    def is_partial(self, step: ir.Assign | ir.Leave) -> bool:
        """Say whether a step must spare rows that are waiting, and will come to see its work."""
        nesting = self._nestings[step]
        if isinstance(step, ir.Leave):
            return not self._divided.isdisjoint(nesting[nesting.index(step.label) + 1 :])
        [variable] = self._variables_in(step.place)
        between = nesting[len(self._homes[variable]) :]
        is_fresh = step is self._first_steps[variable] and self._loops.isdisjoint(between)
        return not (is_fresh or self._divided.isdisjoint(between))

    def may_be_unset(self) -> list[ir.Local]:
        """List the variables that could be read after their assignments were skipped."""
        return [
            variable
            for variable, home in self._homes.items()
            if variable not in self._given and not self._is_set_at(home, variable)
        ]

    def _is_set_at(self, home: Nesting, variable: ir.Local) -> bool:
        """A variable has no assignment at all if every row gives up on the way to it."""
        first = self._first_steps.get(variable)
        return first is not None and variable in self.varying and self._nestings[first] == home
