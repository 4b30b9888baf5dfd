"""The prefab files of a Python game, whose names are those at the top level of its modules."""

from collections.abc import Iterable, Sequence
from types import ModuleType

from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.frontend.tide.prelude import Prelude
from tidemill.compiler.game.declaring.tide import loading
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Symbol


class _Globals(Prelude):
    """The game's names, the main module's first, and then Tide's own."""

    def __init__(self, python: PythonFront, modules: Sequence[ModuleType]) -> None:
        super().__init__(python)
        self._homes = {
            name: python.namespace(vars(module))
            for module in reversed(modules)
            for name in vars(module)
        }

    def lookup(self, name: str, span: Span) -> Symbol | None:
        home = self._homes.get(name)
        return home.lookup(name, span) if home else super().lookup(name, span)

    def names(self) -> Iterable[str]:
        return [*self._homes, *super().names()]


def load_prefabs(
    paths: Sequence[str], front: PythonFront, modules: Sequence[ModuleType], defines: Iterable[str]
) -> Declarations:
    """Return declarations that have only prefabs, for the game's own to be added to."""
    loader = loading.Loader(front, _Globals(front, modules))
    loader.add_all([loading.read(path) for path in paths], defines)
    loader.use_prefabs()
    loader.game.settle()
    return loader.game.declarations
