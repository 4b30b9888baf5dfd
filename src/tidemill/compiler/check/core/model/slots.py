"""What a call's argument is fitted to."""

from collections.abc import Callable
from dataclasses import dataclass

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.source import Span


@dataclass
class Slot:
    """A parameter, or a field that a constructor takes."""

    name: str
    type: Type  # It may be open.
    default: Callable[[Type | None, Span], ir.Expr] | None = None
    kind: str = "plain"
    stores: bool = False  # A field, which keeps a record itself and not a reference to it.
    field: types.Field | None = None  # That field, if it is a game's.
