"""Decorators that tell the compiler how to treat a function or a class.

Each records a trait on what it decorates and changes nothing else, so the same definitions are
the typed API that editors and plain CPython see. `docs/engine-code.md` shows them in use.
"""

from collections.abc import Callable
from enum import Flag, auto
from typing import Any, ClassVar, Literal, Self, TypeVar, dataclass_transform

D = TypeVar("D")


class Effect(Flag):
    """What calling an engine function does, for the access rules and the schedule."""

    NONE = 0
    DRAW = auto()  # Draws, or reads the screen or the GUI. Views only.
    LOCAL = auto()  # Reads or changes this machine's state: sound, files, the session.
    FRAME_TIME = auto()  # Reads the frame's length.
    MATCH = auto()  # Changes the match outside its queue. Match code only, on one thread.
    QUEUE = auto()  # Records a spawn, an event or another change on the running world's queue.
    RANDOM = auto()  # Rolls the generator of the running system or view.
    LOG = auto()  # Prints.
    SECRET = auto()  # Rolls the referee's generator.


def _recorded_on(target: object) -> dict[str, Any]:
    recorded: dict[str, Any] = getattr(target, "__dict__", {}).get("__traits__", {})
    return recorded


@dataclass_transform(kw_only_default=True)
class _Sparse:
    """Typed as a dataclass, but an instance holds only the values that it was given."""

    __traits__: ClassVar = {"host": True}  # As `mark` would record it.

    def __init__(self, **given: object) -> None:
        for name in given:
            if name not in type(self).__annotations__:
                raise TypeError(f"there is no trait `{name}`; declare it in `Traits`")
        self.__dict__ = given

    @classmethod
    def holding(cls, values: dict[str, Any]) -> Self:
        """Make one that owns some values, whose names are known to be right."""
        made = object.__new__(cls)
        made.__dict__ = values
        return made

    def __or__(self, other: Self) -> Self:
        return self.holding(self.__dict__ | other.__dict__)


class Traits(_Sparse):
    """Everything that a declaration can say about itself. Called on one, it records itself there.

    A class inherits its bases' traits, apart from `name`. The compiler reads them as
    `decl.traits.x` or `type.traits.x`, and engine code as `trait(value, "x")`.
    """

    # How a function is built.
    inline: bool = False  # This and the next four are set by the decorators of those names.
    cold: bool = False
    export: bool = False
    foreign: bool = False
    primitive: bool = False
    host: bool = False  # It, or each method, is not compiled: it runs only in CPython.
    unsafe: bool = False  # It could corrupt memory, so a game may not name it.
    unguarded: bool = False  # Its stores to cells have no write barrier.
    rolled: bool = False  # LLVM unrolls none of its loops.
    folds: bool = False  # It asks about its arguments' types, so a call becomes a constant `bool`.
    lanewise: bool = False  # It is of numbers, and vector arguments apply it to each lane.
    # An `@inline` twin that gives the same bits, for where rows run in lanes. A row that takes
    # an `unlikely` branch there is run again by itself.
    in_lanes: object = None
    speculable: bool = False  # It is linked, and safe to call for a lane that is switched off.

    # How a class is stored and shown.
    name: str = ""  # For messages and `repr`.
    storage: Literal["value", "record", "native"] | None = None  # See `struct` and its kin.
    builtin: str = ""  # The compiler's own type that it stands for.
    contiguous: bool = False  # No table holds this record, so a reference is a plain address.
    transient: tuple[str, ...] = ()  # Fields that are not stored, and `__restored__` rebuilds.
    opaque: bool = False  # Its fields are left out of `repr` and `==`.
    variadic: bool = False  # It takes any number of type arguments.
    untestable: str = ""  # It has no truth value, and this is the advice to give.

    # Which of the engine's kinds of value a class is.
    array: bool = False  # Its items follow its fields, in the same cell.
    text: bool = False
    container: int = 0  # The `reflect.Container` that it stands in for.
    indexed: bool = False  # It has a length, and items by position.
    iterator: bool = False  # A loop over it consumes it.
    # The letters of its lanes, "rgba" for a colour. It gets lane-wise operators, swizzles, and
    # constructors that flatten.
    vector: str = ""
    matrix: bool = False
    quaternion: bool = False
    axes: int = 0  # It is a grid of so many.
    random: bool = False  # It is a generator, so its methods change it.
    delay: bool = False  # It can be awaited.
    outcome: bool = False  # It is Tide's value or error.
    exception: bool = False
    # A subclass that counts as one only once the game has used it as its base, as with a
    # `defaultdict` held as a `dict`. Other games pay nothing for it.
    lazy_subclass: bool = False
    late: bool = False  # A function that is checked only when all such uses are known.

    # What a class is to a world.
    role: str = ""  # "component", "scene", "singleton", "event" or "input".
    local: bool = False  # It belongs to one machine.
    command: bool = False  # It is an event that local code may send to the match.
    secret: bool = False  # It is a singleton or a command that only the referee is given.
    private: bool = False  # It is a singleton that the referee sets on one player's machine.
    built_in: bool = False  # It is an event that only the engine sends.
    read_only: bool = False  # It is a singleton that only the engine writes.
    hierarchy: bool = False  # It is a transform, with a parent.
    handle: Literal["match", "local"] | None = None  # It names an entity of that world.
    given: Literal["query", "world"] | None = None  # The engine supplies it, as a parameter.
    plays: bool = False  # It is heard only in local state, so the match may not keep one.

    # What a call does to a world.
    effect: Effect | None = None
    action: str = ""  # The change that it records, such as "spawn", "add" or "send".
    reads: str = ""  # How it reads a world: get, has, exists, previous, shader or variables.
    access: str = ""  # What else it needs, such as "window".
    needs_entity: bool = False  # It uses the running entity.
    starts_task: bool = False
    saves_match: bool = False  # Or it resumes one.
    for_a_frame: bool = False  # What it does lasts one frame.
    steady: str = ""  # One call stands for many, so this, which it calls, may have no effects.
    of_devices: bool = False  # It is, or it reads, the state of the input devices.
    of_gui: bool = False
    worker: bool = False  # Awaiting a call runs it on another thread.
    audio: bool = False  # The mixer runs it, and a call makes an `AudioEffect`.

    # The form in which a stand-in for a Python function takes its arguments.
    spreads: bool = False  # It takes `*iterable` as one argument, of a class marked `spread`.
    spread: bool = False
    keywords: Literal["dict", "named"] | None = None  # As pairs, or each of a `keyword` class.
    keyword: bool = False
    counted: tuple[str | int, ...] = ()  # These, by name or position, are constant counts.
    keeps_function: bool = False  # It stores the function that it is given.
    checked: bool = False  # Its arithmetic raises where a game's would.
    single: bool = False  # In its body, a literal that meets no other float is a `float32`.

    # Shaders.
    shader: str = ""  # It is a "vert" or a "frag".
    shaded: str = ""  # Its instances list a game's shaders, for this module of `draw.gpu`.
    uniform: bool = False  # It gives a draw's uniforms.
    names_cell: bool = False  # It names a grid in a shader.
    # The further parts of a target that a function reads, or "all" of a class's textures.
    samples: Literal["colors", "depth", "all"] | None = None
    draws_meshes: bool = False  # The class's methods pass their arguments to shaders.
    on_gpu: bool = False  # If it is `@foreign`, WGSL provides it.

    # What Tide's rules need to know of an engine function.
    getter: bool = False  # It is called without parentheses.
    changes: bool = False  # It needs a writable receiver.
    alters: str = ""  # It changes what this parameter is given, which must be writable.
    keeps: bool = False  # It stores its arguments, so it is given copies.
    lends: bool = False  # It gives collections that it was given, for the caller to copy.
    compares: bool = False  # It needs `==` of its receiver's items.
    acts: str = ""  # The `action` of a function that it calls.
    unconditional: bool = False  # It must be a statement of its own.
    constant: bool = False  # A constant may call it, or make one.
    only_result: bool = False  # Unless it `changes`, a call whose result is dropped does nothing.

    # Set by the Python front end, from what CPython says of a class.
    live: Any = None  # The class or function itself.
    dataclass: bool = False
    generated_init: bool = False  # Its constructor takes its fields.
    generated: tuple[str, ...] = ()  # Which of `__repr__` and `__eq__` were not written by hand.
    eq: bool = False
    order: bool = False
    frozen: bool = False
    hashed: bool = False
    total_ordering: bool = False
    match_args: tuple[str, ...] = ()
    named_tuple: bool = False
    typed_dict: bool = False
    flag: bool = False  # This and the rest of the group are of enums.
    int_enum: bool = False
    str_enum: bool = False
    valued: bool = False  # Its members compare as their floats or tuples.
    shows_value: bool = False  # `str` gives a member's value.

    # Set on Tide's declarations.
    own_names: bool = False  # Its members are spelt as written, never renamed.
    zeroed: bool = False  # A field with no default starts as zero bytes.
    copies_parameters: bool = False  # Its parameters have value semantics.
    variables: tuple[Any, ...] = ()  # A generic function's `TypeVariable`s.
    operator: str = ""  # The one that it overloads.
    called_by: str = ""  # Who calls it, since the game may not.
    run_as: str = ""  # The kind of routine that it is, such as "system".
    signature: object = None  # What tells apart routines of one name.
    handler: Any = None  # The `FunctionDecl` that handles a command.

    def __call__(self, target: D) -> D:
        setattr(target, "__traits__", _recorded_on(target) | self.__dict__)  # noqa: B010
        return target


mark = Traits  # As a decorator: `@mark(vector="xy")`.


def traits_of(target: object) -> Traits:
    """Return the traits that were put on `target` itself, never those of a base class."""
    return Traits.holding(dict(_recorded_on(target)))


mark(host=True)(mark)


def struct(cls: D) -> D:
    """Store the class inline and copy it on every assignment, like a number."""
    return mark(storage="value")(cls)


def record(cls: D) -> D:
    """Store the class inline in fields, but pass it, name it and return it by reference."""
    return mark(storage="record")(cls)


def native(cls: D) -> D:
    """Allocate the class outside every heap, zeroed. It never moves, and lives until `free`."""
    return mark(storage="native")(cls)


def inline(function: D) -> D:
    """Compile the function into each caller, where others are built once and linked."""
    return mark(inline=True)(function)


def cold(function: D) -> D:
    """Keep the function out of line, and its callers' hot paths clear of it."""
    return mark(cold=True)(function)


def export(function: D) -> D:
    """Let the host call the function. It takes and returns only numbers and addresses."""
    return mark(export=True)(function)


def foreign(function: D) -> D:
    """Declare a function that the host provides. It takes only numbers and addresses."""
    return mark(foreign=True)(function)


def primitive(function: D) -> D:
    """Declare a function whose meaning is the compiler's. Its body serves CPython alone."""
    return mark(primitive=True)(function)


def effect(effects: Effect) -> Callable[[D], D]:
    """Declare what a function does. On a class, it covers every method without its own."""
    return mark(effect=effects)
