"""Structs, components, singletons, scenes, events, the input and enums as declarations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tidemill.compiler.check.tide import signatures
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home, joined
from tidemill.compiler.game.declaring.tide import attributes, functions
from tidemill.compiler.game.declaring.tide.context import Game
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import (
    ClassDecl,
    EnumDecl,
    FieldDecl,
    FunctionDecl,
    Property,
    Storage,
    Symbol,
)
from tidemill.compiler.syntax.walk import names_in, walk
from tidemill.engine.audio.audio_frame import BUSES
from tidemill.engine.core.primitives.marks import Traits

_PAIRED = {"==": "!=", "!=": "==", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_OPERANDS = {
    **dict.fromkeys((*"+*/%&|^", "<<", ">>", *_PAIRED), (2,)),
    "-": (1, 2),
    "!": (1,),
    "~": (1,),
}
_ENUM_BITS = {"byte": 8, "ushort": 16, "int": 32}
_ALL_TYPES = Traits(own_names=True, zeroed=True)  # The traits of each struct and enum.


class RecordBody:
    def __init__(self) -> None:
        self.declared: list[FieldDecl] = []
        self.members: dict[str, Symbol] = {}

    def fields(self) -> Sequence[FieldDecl]:
        return self.declared

    def member(self, name: str) -> Symbol | None:
        return self.members.get(name)

    def member_names(self) -> Iterable[str]:
        return self.members

    def base(self) -> None:
        return None

    def subclasses(self) -> Sequence[ClassDecl]:
        return ()


def declare_record(game: Game, home: Home, item: items.Record) -> ClassDecl:
    traits = Traits(dataclass=True, generated_init=True) | _ALL_TYPES
    if item.keyword != "struct":
        is_command = item.keyword == "command"
        role = "event" if is_command else item.keyword
        traits |= Traits(role=role, local="local" in item.modifiers, command=is_command)
        if "secret" in item.modifiers:
            traits |= Traits(secret=True, local=not is_command)
        if "private" in item.modifiers:
            traits |= Traits(private=True, local=True, read_only=True)
    body, name = RecordBody(), item.name
    symbol = game.unique(home.space.qualify(name.text))
    variables = functions.type_variables(item)
    home = functions.within(home, variables)
    decl = ClassDecl(
        name.text, symbol, lambda: name.span, home, Storage.VALUE, body, traits, variables
    )
    places: dict[str, Span] = {}
    taken: dict[str, Symbol] = {}
    with_entity = _needing_entity(game, item)
    for member in item.members:
        with game.reporting():
            if isinstance(member, items.Value):
                taken[member.name.text] = joined(
                    taken.get(member.name.text), decl, member.name, places
                )
                body.declared.append(_field(game, home, item, member))
                continue
            key, added = _method(game, home, item, decl, member, member.name.text in with_entity)
            if member in game.replacements:
                theirs, override = game.replacements[member]
                this = member.name.text in with_entity
                _, added = _method(game, theirs, item, decl, override, this)
            earlier = taken.get(key.text)
            if member.keyword == "set" and isinstance(earlier, Property) and not earlier.setter:
                earlier.setter = added
                continue
            accessor = {"get": Property(added), "set": Property(None, added)}.get(member.keyword)
            taken[key.text] = body.members[key.text] = joined(
                earlier, accessor or added, key, places
            )
    for operator, partner in _PAIRED.items():
        if f"operator{operator}" in places and f"operator{partner}" not in places:
            message = f"`{name.text}` declares `{operator}` without `{partner}`"
            game.refuse(places[f"operator{operator}"], message, f"declare `{partner}` too")
    if traits.role:
        game.declarations.classes.append(decl)
    game.later(lambda: signatures.check_class(game.program, decl))
    return decl


def _field(game: Game, home: Home, record: items.Record, item: items.Value) -> FieldDecl:
    assert item.annotation
    span = item.name.span
    if "local" in item.modifiers and "local" in record.modifiers:
        game.refuse(
            span, f"`{item.name.text}` is in a `local` {record.keyword}", "drop its `local`"
        )
    options = attributes.field_options(game, home, item, f"{record.keyword} field")
    default = tide.Initial(item.value.span if item.value else span, item.value)
    return FieldDecl(item.name.text, span, item.annotation, default, options)


def _needing_entity(game: Game, record: items.Record) -> set[str]:
    """Name the methods of a component that use `this`, or call one that does."""
    if record.keyword not in ("component", "scene"):
        return set()
    methods = [member for member in record.members if isinstance(member, items.Routine)]
    methods += [game.replacements[each][1] for each in methods if each in game.replacements]
    needy = {m.name.text for m in methods if any(isinstance(n, tide.This) for n in walk(m.body))}
    while needy and (
        more := {m.name.text for m in methods if needy.intersection(names_in(m.body))} - needy
    ):
        needy |= more
    return needy


def _method(
    game: Game, home: Home, record: items.Record, owner: ClassDecl, item: items.Routine, this: bool
) -> tuple[tree.Name, FunctionDecl]:
    """Declare a method, an accessor or an operator, and return the name that it is found by."""
    name, span = item.name.text, item.name.span
    attributes.check_modifiers(game, item, item.keyword)
    attributes.allowed(game, item.attributes, item.keyword)
    if item.variables and (record.keyword != "struct" or item.keyword != "method"):
        raise Refusal(span, "only a struct's method takes type parameters", "make it a function")
    if record.keyword in ("event", "command", "input") and item.keyword != "hook":
        fix = f"write a function that takes a `{owner.name}`"
        raise Refusal(span, f"this {record.keyword} cannot have the method `{name}`", fix)
    key, traits, leading = item.name, Traits(), []
    if item.keyword == "operator":
        if len(item.parameters) not in _OPERANDS.get(name, ()):
            fix = "declare `+ - * / % & | ^ << >>` or a comparison with two, or `- ! ~` with one"
            raise Refusal(
                span, f"`{name}` with {len(item.parameters)} operands is no operator", fix
            )
        key, traits = tree.Name(span, f"operator{name}"), Traits(operator=name)
    elif name == "Interpolate" and item.keyword == "method":
        if record.keyword == "singleton":
            raise Refusal(span, "a singleton cannot declare `Interpolate`", "put it in a struct")
        traits = Traits(called_by="the engine, to blend two ticks")
    else:
        writes = "mut" in item.modifiers or item.keyword in ("set", "hook")
        leading = [functions.hidden(span, tide.RECEIVER, owner, "mut" if writes else "fixed")]
        traits = Traits(called_by="the engine" if item.keyword == "hook" else "")
    local = "local" in record.modifiers
    trailing = [functions.entity_parameter(game, span, local)] if this and leading else []
    decl = functions.declare(game, home, item, traits, owner, leading, trailing)
    if item.keyword != "hook":
        functions.check_even_if_unused(game, decl)
    return key, decl


class _Numbers(Mapping[str, int]):
    """An enum's numbers, each worked out when it is asked for, since it may name any constant."""

    def __init__(self, game: Game, home: Home, item: items.Enumeration, bits: int) -> None:
        self._game, self._home, self._bits = game, home, bits
        self._members = item.members
        self._places: dict[str, int] = {}
        self._found: dict[int, int | None] = {}
        for place, (name, _) in enumerate(item.members):
            if self._places.setdefault(name.text, place) != place:
                game.refuse(
                    name.span, f"`{item.name.text}` already has `{name.text}`", "rename one"
                )

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> int:
        place = start = self._places[name]
        while start and start not in self._found and self._members[start][1] is None:
            start -= 1
        number = self._written(start) + place - start
        self._found[place] = number
        if not (0 <= number < 1 << self._bits if self._bits < 32 else number < 1 << 31):
            message = f"`{name}` is {number}, which does not fit this enum's {self._bits} bits"
            self._game.refuse(self._members[place][0].span, message, "give it a smaller number")
        return number

    def _written(self, place: int) -> int:
        name, node = self._members[place]
        if place not in self._found:
            self._found[place], number = None, 0
            with self._game.reporting():
                number = self._game.constant(node, self._home, "int") if node else 0
            self._found[place] = number
        elif self._found[place] is None:
            message = f"the number of `{name.text}` depends on itself"
            self._game.refuse(name.span, message, "write its number out")
        return self._found[place] or 0


def declare_enum(game: Game, home: Home, item: items.Enumeration) -> EnumDecl:
    base = item.base.text if item.base else "int"
    if item.base and base not in _ENUM_BITS:
        game.refuse(item.base.span, f"an enum cannot be a `{base}`", "use `byte` or `ushort`")
    bits = _ENUM_BITS.get(base, 32)
    numbers = _Numbers(game, home, item, bits)
    game.later(lambda: list(numbers.values()))
    symbol = game.unique(home.space.qualify(item.name.text))
    decl = EnumDecl(item.name.text, symbol, home, numbers, bits=bits, traits=_ALL_TYPES)
    if any(attribute.name.text == "Bus" for attribute in item.attributes):
        _name_buses(game, home, decl, item.name.span)
    return decl


def _name_buses(game: Game, home: Home, decl: EnumDecl, span: Span) -> None:
    def check() -> None:
        numbers = list(decl.numbers.values())
        if numbers != list(range(len(numbers))) or not 1 <= len(numbers) <= BUSES:
            fix = "put the master first, and give them no numbers"
            raise Refusal(span, f"a `[Bus]` enum has 1 to {BUSES} members, numbered from 0", fix)

    if home.prelude.lookup(tide.BUSES, span):
        game.refuse(span, "a game has one `[Bus]` enum", "put all the buses in one")
    else:
        home.prelude.add(tide.BUSES, decl)
        game.later(check)
