"""The exceptions. Compiled code names them as Python does, and the front end swaps these in."""

from typing import Any, Generic, TypeVar

from tidemill.engine.core.primitives.marks import inline, mark, primitive
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import cases

T = TypeVar("T")


@mark(name="argument")
class Argument:
    """What an exception was given. One class holds any value, by keeping the ways it prints."""

    text: str
    shown: str
    whole: int | None
    is_text: bool
    next: "Argument | None"

    def __init__(self, text: str, shown: str, whole: int | None, is_text: bool) -> None:
        self.text, self.shown, self.whole, self.is_text = text, shown, whole, is_text

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.shown

    def __eq__(self, other: Any) -> bool:
        return self.shown == repr(other)


@mark(lazy_subclass=True)
class Kept(Argument, Generic[T]):
    """An argument with its value, in a game that reads `args`."""

    value: T

    def __init__(self, value: T) -> None:
        super().__init__(str(value), repr(value), None, False)
        self.value = value


@primitive
def keeps_argument(value: Any) -> bool:
    """Say whether a value of this type goes in a `Kept`."""
    compiled_only()


@primitive
def kept_or(argument: Argument, plain: Any) -> Any:
    """Return an argument's value if it is a `Kept`, and otherwise `plain`."""
    compiled_only()


def _argument_for(value: Any) -> Argument:
    for member in cases(value):
        if keeps_argument(member):
            return Kept(member)
    whole = value if isinstance(value, int) and not isinstance(value, bool) else None
    return Argument(str(value), repr(value), whole, isinstance(value, str))


@inline
def _value_of(each: Argument) -> Any:
    return kept_or(each, each.text if each.is_text else each if each.whole is None else each.whole)


@mark(exception=True, opaque=True, name="BaseException")
class BaseError:
    """An exception is a cell that carries its message."""

    _message: str
    _first: Argument | None  # Left out when the message is the only one.
    _detail: str  # What a traceback adds to the message, which keeps Python's wording.
    _described: str  # What a class's own `__str__` said, for a traceback.
    _cause: "BaseError | None"

    def __init__(self, *details: object) -> None:
        self._take(*details)

    def __str__(self) -> str:
        return self._message

    @property
    @inline
    def args(self) -> Any:
        """What it was given."""
        found: list[Argument] = []
        if self._first is None and self._message:
            found.append(Argument(self._message, "", None, True))
        each = self._first
        while each is not None:
            found.append(each)
            each = each.next
        return tuple(_value_of(argument) for argument in found)

    @property
    @inline
    def __cause__(self) -> "BaseError | None":
        return self._cause

    @inline
    def _take(self, *details: object) -> None:
        self._first = None
        if len(details) == 1 and isinstance(details[0], str):
            self._say(details[0])
        elif len(details) > 0:
            self._keep(*details)
            self._message = str(details[0]) if len(details) == 1 else f"({self._shown()})"

    def _say(self, message: str) -> None:
        self._message = message
        self._first = None if message else Argument("", "''", None, True)

    def _keep(self, first: object, *more: object) -> None:
        if len(more) > 0:
            self._keep(*more)
        kept = _argument_for(first)
        kept.next, self._first = self._first, kept

    def _shown(self) -> str:
        """Spell out the arguments, as between a call's brackets."""
        each = self._first
        if each is None:
            return repr(self._message) if self._message else ""
        shown = each.shown
        while (each := each.next) is not None:
            shown += ", " + each.shown
        return shown


@mark(name="KeyboardInterrupt")
class Interrupted(BaseError): ...


@mark(name="Exception")
class Error(BaseError): ...


class ArithmeticError(Error): ...


class ZeroDivisionError(ArithmeticError): ...


class OverflowError(ArithmeticError): ...


class AssertionError(Error): ...


class AttributeError(Error): ...


class LookupError(Error): ...


class IndexError(LookupError): ...


class KeyError(LookupError):
    def __init__(self, *details: object) -> None:
        if len(details) == 1:
            self._keep(*details)
            self._message = self._shown()
        else:
            self._take(*details)


class MemoryError(Error): ...


class NameError(Error): ...


class UnboundLocalError(NameError): ...


class OSError(Error): ...


class RuntimeError(Error): ...


class NotImplementedError(RuntimeError): ...


class RecursionError(RuntimeError): ...


class StopIteration(Error): ...


class TypeError(Error): ...


class ValueError(Error): ...


class UnicodeError(ValueError): ...


class UnicodeDecodeError(UnicodeError): ...


class UnicodeEncodeError(UnicodeError): ...
