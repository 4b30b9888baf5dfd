"""Functions and generators as cells, for when a field, a container or a variable keeps one.

The compiler makes a subclass for each function that a game stores, with a field for each value
that it carries or each variable that outlasts a `yield`. So state holds no address of code.
"""

from collections.abc import Iterator
from typing import Any, Generic, NoReturn, TypeVar

from tidemill.engine.core.memory.cell_header import LOCAL
from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.marks import cold, mark, primitive
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import compiled_only

P = TypeVar("P")
R = TypeVar("R")
T = TypeVar("T")


@mark(name="Callable", opaque=True)
class StoredFunction(Generic[P, R]):
    """Any function that takes the tuple `P` and returns `R`."""

    @primitive
    def __call__(self, *arguments: Any) -> R:
        compiled_only()

    def __eq__(self, other: "StoredFunction[P, R]") -> bool:  # type: ignore[override]
        return self is other or same_function(self, other)

    def __hash__(self) -> int:
        return 0


@primitive
def same_function(first: Any, second: Any) -> bool:
    """Say whether two are one function, carrying the same objects."""
    compiled_only()


@mark(name="Iterator", iterator=True, opaque=True)
class StoredGenerator(Generic[T]):
    """A generator that waits between its items."""

    state: int32  # Which `yield` it waits at, or 0 if it is running or has ended.

    def __iter__(self) -> Iterator[T]:
        while (found := resume_generator(self)) is not None:
            yield found[0]

    def send(self, value: Any) -> Any:
        """Make `value` that of the waiting `yield`, and return the next item.

        Its result is inferred, so that every round of checking learns the type of `value`.
        """
        if value is not None and self.state == 1:
            raise TypeError("can't send non-None value to a just-started generator")
        if not hand_to_generator(self, value) and value is not None:
            raise TypeError("`send` cannot pass a value through `yield from`")
        if (found := resume_generator(self)) is None:
            raise StopIteration
        return found[0]


@primitive
def hand_to_generator(generator: Any, value: Any) -> bool:
    """Give the waiting `yield` its value. Return `False` if it may be a `yield from`."""
    compiled_only()


@primitive
def resume_generator(generator: Any) -> Any:
    """Run to the next `yield`, and return its item in a tuple, or `None` at the end."""
    compiled_only()


@primitive
def lazily(source: Any) -> Any:
    """Store a generator, or give `None` for any other iterable."""
    compiled_only()


@cold
def fail_stored_call() -> NoReturn:
    raise TypeError("this function cannot take these arguments")


def require_match_code() -> None:
    """Guard a function that the match stored and that changes it."""
    if context().writable & LOCAL:
        raise RuntimeError("local code cannot run this, since it changes the match; send a command")


@cold
def fail_context_manager(problem: str) -> NoReturn:
    raise RuntimeError(f"generator didn't {problem}")


@cold
def fail_keyword(function: str, problem: str, name: str) -> NoReturn:
    raise TypeError(f"{function}() {problem} '{name}'")


def check_keywords(function: str, given: Any, unfilled: Any, filled: Any, takes_any: bool) -> None:
    """Raise unless each key of `**given` is for a parameter that has no argument yet."""
    for name in given:
        if name in filled:
            fail_keyword(function, "got multiple values for argument", name)
        if not (takes_any or name in unfilled):
            fail_keyword(function, "got an unexpected keyword argument", name)


def other_keywords(given: Any, taken: Any) -> Any:
    """Return what is left of `**given` for a function's own `**` parameter."""
    return {name: value for name, value in given.items() if name not in taken}
