"""What the modules that turn items into declarations share while a game is loaded."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any, NamedTuple

from tidemill.compiler.check.languages import new_program
from tidemill.compiler.check.tide.values import constants
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.game.model.roles import Watch
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl


class Round(IntEnum):
    """When a step that was put off runs. Each round relies on those before it."""

    USINGS = 0
    ALIASES = 1
    TRIGGERS = 2
    HEADS = 3  # What others read of a declaration: an asset's value, a routine's parameters.
    CHECKS = 4


class Placed(NamedTuple):
    """An item, and where it was written. The game's own `package` is empty."""

    home: Home
    item: items.Item
    package: str


class Game:
    """Every name is declared first. What needs names resolved is put off with `later`."""

    def __init__(self, python: PythonFront) -> None:
        self.python = python
        self.declarations = Declarations()
        # Works out constants, such as an enum's numbers, before any target is chosen.
        self.program = new_program(python=python)
        self.commands: set[str] = set()  # The names of those declared as `command Name { }`.
        # For each virtual declaration that has an override, that and its home.
        self.replacements: dict[items.Routine, tuple[Home, items.Routine]] = {}
        self.watched: dict[Watch, ClassDecl] = {}  # The `Changed` event of each.
        self._pending: list[tuple[int, Callable[[], object]]] = []
        self._symbols: Counter[str] = Counter()

    def later(self, step: Callable[[], object], when: Round = Round.CHECKS) -> None:
        self._pending.append((when, step))

    def settle(self) -> None:
        """Run what was put off."""
        for _, step in sorted(self._pending, key=lambda pending: pending[0]):
            with self.reporting():
                step()
        self.declarations.diagnostics += self.program.diagnostics

    def unique(self, name: str) -> str:
        self._symbols[name] += 1
        return name if self._symbols[name] == 1 else f"{name}#{self._symbols[name]}"

    def known(self, span: Span, hook: str) -> tree.Known:
        """Name one of the engine's `HOOKS` in a tree."""
        return tree.Known(span, self.program.hook(hook))

    def constant(self, node: tree.Expr, home: Home, kind: str = "") -> Any:
        """Work out a constant as a Python value. `kind` is the type that it must have, if any."""
        annotation = tree.Known(node.span, home.prelude.lookup(kind, node.span)) if kind else None
        return constants.plain_value(self.program, home, node, annotation)

    def refuse(self, span: Span, message: str, fix: str) -> None:
        self.declarations.diagnostics.append(Refusal(span, message, fix).diagnostic)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Report a refusal from inside, and carry on after it."""
        try:
            yield
        except Refusal as refusal:
            self.declarations.diagnostics.append(refusal.diagnostic)
        except AlreadyReported:
            pass
