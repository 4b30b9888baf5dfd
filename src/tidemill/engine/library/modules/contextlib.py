"""`contextlib.suppress`."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tidemill.engine.core.primitives.marks import mark, struct

T = TypeVar("T")


@struct
@mark(name="suppress")
@dataclass(frozen=True)
class Suppression(Generic[T]):
    """Ends a `with` quietly if it raises one of some classes."""

    classes: T

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        classes: Any = self.classes
        return isinstance(error, classes)


def suppress(*classes: Any) -> Any:
    return Suppression(classes)
