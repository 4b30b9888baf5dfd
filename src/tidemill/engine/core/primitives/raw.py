"""Raw memory. Nothing here is checked, so games cannot import it."""

from collections.abc import Callable
from typing import Any, Generic, NoReturn, ParamSpec, TypeVar

from tidemill.engine.core.primitives.marks import foreign, inline, mark, primitive
from tidemill.engine.core.primitives.numbers import uint8

T = TypeVar("T")
U = TypeVar("U")
N = TypeVar("N")
P = ParamSpec("P")


def compiled_only() -> NoReturn:
    """Stand in for a body that exists only in compiled code."""
    raise RuntimeError("this works only in a system, a view or a function that they call")


@mark(builtin="Ptr")
class Ptr(Generic[T]):
    """An address. `p[i]` is a place, so `p[i].x = 1` and `p[i] += 1` write through it.

    `Ptr[T]()` is null and false. Loads of lanes and of bare numbers may be unaligned.
    """

    def __init__(self, address: int = 0) -> None:
        compiled_only()

    def __getitem__(self, index: int) -> T:
        compiled_only()

    def __setitem__(self, index: int, value: T) -> None:
        compiled_only()

    def __add__(self, count: int) -> "Ptr[T]":
        compiled_only()

    def __sub__(self, count: int) -> "Ptr[T]":
        compiled_only()

    @property
    def address(self) -> int:
        """The address as a number, for comparing and subtracting."""
        compiled_only()

    def cast(self, target: type[U]) -> "Ptr[U]":
        """Return the same address, pointing at another type."""
        compiled_only()


Bytes = Ptr[uint8]


@mark(builtin="Fixed")
class Fixed(Generic[T, N]):
    """N items inline, written `Fixed[T, Literal[N]]`. Indexing is unchecked and gives a place."""

    def __getitem__(self, index: int) -> T:
        compiled_only()

    def __setitem__(self, index: int, value: T) -> None:
        compiled_only()

    def __len__(self) -> int:
        compiled_only()


@mark(builtin="Ref")
class Ref(Generic[T]):
    """As a parameter's type: the caller's variable, which `value` reads and writes."""

    value: T


@mark(builtin="Out")
class Out(Ref[T]):
    """A `Ref` that Tide passes with `out`."""


@mark(builtin="Code")
class Code(Generic[P, T]):
    """The address of a compiled function, written `Code[[int, float], bool]`. Null is false."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        compiled_only()


@primitive
def code_of(function: Callable[P, T]) -> Code[P, T]:
    """Return the address of a function that is not generic."""
    compiled_only()


@primitive
def address_of(place: T) -> Ptr[T]:
    """Return the address of a variable, a field or an item. It must not be in a column."""
    compiled_only()


@primitive
def size_of(kind: object) -> int:
    """Return the bytes that a value of a type takes in a field, padding included."""
    compiled_only()


@primitive
def instance_size(kind: object) -> int:
    """Return the bytes of what a reference to a cell or a native class points at."""
    compiled_only()


@primitive
def zeroed(kind: type[T]) -> T:
    """Return the value whose bytes are all zero."""
    compiled_only()


@primitive
def bit_cast(kind: type[T], value: object) -> T:
    """Reinterpret a number or lanes as another of the same size, or an address as another.

    Pointers, code, cells, native objects, and either of those last two or `None`, are addresses.
    """
    compiled_only()


@primitive
def copy_bytes(target: Ptr[Any], source: Ptr[Any], count: int) -> None:
    """Copy between ranges that do not overlap."""
    compiled_only()


@primitive
def move_bytes(target: Ptr[Any], source: Ptr[Any], count: int) -> None:
    """Copy between ranges that may overlap."""
    compiled_only()


@primitive
def fill_bytes(target: Ptr[Any], byte: int, count: int) -> None:
    """Set `count` bytes."""
    compiled_only()


@primitive
def prefetch(place: Ptr[Any]) -> None:
    """Hint that `place` will soon be read."""
    compiled_only()


@primitive
def atomic_load(place: Ptr[T]) -> T:
    """Read an integer. All the atomics are sequentially consistent."""
    compiled_only()


@primitive
def atomic_store(place: Ptr[T], value: T) -> None:
    """Write an integer."""
    compiled_only()


@primitive
def atomic_add(place: Ptr[T], amount: T) -> T:
    """Add to an integer and return what it was."""
    compiled_only()


@primitive
def atomic_swap(place: Ptr[T], value: T) -> T:
    """Write an integer and return what it was."""
    compiled_only()


@primitive
def spin_hint() -> None:
    """Tell the CPU that this loop only waits."""
    compiled_only()


@primitive
def spill_registers() -> None:
    """Make this function keep in its frame all the registers that its callers count on."""
    compiled_only()


@primitive
def on_web() -> bool:
    """Say, at compile time, whether the target is wasm32."""
    return False


@primitive
def call_site() -> int:
    """Return a number that names a call. As a parameter's default, it names the caller's."""
    return 0


@foreign
def host_calloc(count: int, size: int) -> Bytes:
    """C's `calloc`."""
    compiled_only()


@inline
def host_allocate(size: int) -> Bytes:
    """Return `size` zeroed bytes aligned to 16, or null."""
    return host_calloc(1, size + (size == 0))


@foreign
def host_free(block: Bytes) -> None:
    """Give back what `host_allocate` returned. Null is ignored."""
    compiled_only()


@inline
def free(instance: T) -> None:
    """Give back an instance of a native class."""
    host_free(bit_cast(Bytes, instance))
