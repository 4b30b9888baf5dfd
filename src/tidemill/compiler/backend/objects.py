"""An object file and what linking it takes. Importing this loads no checker."""

import marshal
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tidemill.compiler.syntax.source import Line

ENTRY_PREFIX = "entry."
REVISE = "revise_game"
Signature = tuple[
    str, str
]  # The result's code and the parameters', as the `struct` module has them.
Listing = tuple[int, int]  # A list of routines in a `GameInfo`: its `Group`, and its event or -1.


@dataclass(eq=False)
class Sharing:
    """How a draft shares definitions with the others that one live run has made."""

    taken: dict[str, "Built"]  # The draft that defines each symbol which this one lacks.
    given: list[str]  # The symbols that later ones may take.
    linked: Any = None  # Its library, once it has one.


@dataclass
class Built:
    code: bytes
    entries: dict[str, Signature] = field(default_factory=dict)  # What the host may call.
    initialiser: str = ""  # The entry to call once after linking, if any.
    needs: dict[str, list[str]] = field(default_factory=dict)  # Symbols, by engine module.
    foreign: dict[str, Signature] = field(default_factory=dict)  # What the host must provide.
    data: list[str] = field(default_factory=list)  # The symbols that it takes from a data image.
    read: list[str] = field(default_factory=list)  # The engine modules that it was made from.
    draft: bytes = b""  # Its compressed IR, while it has yet to be optimised.
    functions: list[str] = field(default_factory=list)  # Those that an optimised copy may replace.
    lines: dict[str, Line] = field(default_factory=dict)  # The variables that tracebacks read.
    sharing: Sharing | None = None  # Then its `code` serves only this process.

    def to_bytes(self) -> bytes:
        """One that shares is left with no code, which its `draft` can give again."""
        fields = vars(self) | ({"code": b"", "sharing": None} if self.sharing else {})
        return marshal.dumps(fields, 4)  # Every supported Python reads this version.

    @staticmethod
    def from_bytes(data: bytes) -> "Built":
        return Built(**marshal.loads(data))


@dataclass
class History:
    """The objects that a game was last built into, each numbered by the build that made it.

    Two histories are equal if they end in the same code.
    """

    objects: dict[int, Built] = field(default_factory=dict, compare=False)  # The newest is last.
    links: dict[int, list[int]] = field(default_factory=dict, compare=False)  # What each needs.
    homes: dict[str, int] = field(default_factory=dict, compare=False)  # Of shared definitions.
    digests: dict[str, bytes] = field(default_factory=dict)  # Of all definitions but the entries.

    @property
    def generation(self) -> int:
        """The number of the next object."""
        return max(self.objects, default=-1) + 1

    def to_link(self) -> list[Built]:
        """List the objects, of which only the newest has entries."""
        *older, newest = self.objects.values()
        return [*(replace(each, entries={}, initialiser="", lines={}) for each in older), newest]

    def to_bytes(self) -> bytes:
        objects = {number: built.to_bytes() for number, built in self.objects.items()}
        return marshal.dumps(vars(self) | {"objects": objects}, 4)

    @staticmethod
    def from_bytes(data: bytes) -> "History":
        fields = marshal.loads(data)
        objects = {number: Built.from_bytes(each) for number, each in fields["objects"].items()}
        return History(**fields | {"objects": objects})


class Revision(NamedTuple):
    """An object with new code for some routines and classes, linked on top of a `History`."""

    built: Built  # Its `REVISE` entry amends a `GameInfo`.
    routines: dict[str, Listing]  # Those that it adds to the ends of their lists, in order.
    others: list[str]  # Names for all else that it replaces or adds.


class Shader(NamedTuple):
    """The GPU's program for one way of drawing a mesh."""

    key: int  # As the draw list's `Program` has it.
    title: str
    code: str  # WGSL.
    textures: list[tuple[int, ...]]  # What `plan.add_texture_use` takes, for each that it reads.
    is_solid: bool  # Its vertices are 3D.
    stages: str  # Their module in `engine.draw.gpu`.
