"""`str.format` and `%`, whose templates are read as the game runs."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.primitives.marks import cold, mark, record
from tidemill.engine.core.primitives.reflect import (
    Container,
    Kind,
    cases,
    has_member,
    is_marked,
    item_type,
    kind_of,
    same_type,
    trait,
    type_name,
    unroll,
)
from tidemill.engine.library.text.field_paths import follow, split_name
from tidemill.engine.library.text.format_spec import ABSENT, Spec, parse_spec, read_count
from tidemill.engine.library.text.formatting import format_text, write_formatted
from tidemill.engine.library.text.printing import ascii_of, repr_of, str_of


@record
class _Reader:
    """A template, and the field that was last read from it."""

    template: str
    position: int
    taken: int  # How many fields have taken the next argument.
    argument: int  # ABSENT if the field has a name.
    name: str
    path: str  # The attributes and items that follow the name or the number.
    conversion: str
    spec: Spec
    nested: str  # A specification that has fields of its own, and so is not yet in `spec`.


def _closing_brace(template: str, start: int) -> int:
    depth = 1
    for position in range(start, len(template)):
        depth += (template[position] == "{") - (template[position] == "}")
        if depth == 0:
            return position
    return -1


def _name_length(field: str) -> int:
    """Measure a field up to its conversion or its specification. A key may hold `!` and `:`."""
    in_key = False
    for position, character in enumerate(field):
        if character in "!:" and not in_key:
            return position
        in_key = character == "[" or (in_key and character != "]")
    return len(field)


def _next_braces(reader: _Reader, builder: TextBuilder) -> bool:
    """Copy the text up to the next field and read that, or say that there is none."""
    template = reader.template
    while reader.position < len(template):
        character = template[reader.position]
        reader.position += 1
        if character not in "{}" or template.startswith(character, reader.position):
            reader.position += character in "{}"
            builder.write(character)
            continue
        end = _closing_brace(template, reader.position)
        if character == "}" or end < 0:
            raise ValueError(f"Single '{character}' encountered in format string")
        field = template[reader.position : end]
        length = _name_length(field)
        name, reader.path = split_name(field[:length])
        conversion, _, spec = field[length:].partition(":")
        reader.conversion = conversion[1:]
        if reader.conversion not in ("", "r", "s", "a"):
            raise ValueError(f"Unknown conversion specifier {reader.conversion}")
        reader.name = name
        reader.argument = int(name) if name.isdecimal() else ABSENT if name else reader.taken
        reader.taken += not name
        reader.nested, reader.position = spec if "{" in spec else "", end + 1
        reader.spec = parse_spec("" if reader.nested else spec)
        return True
    return False


def _next_percent(reader: _Reader, builder: TextBuilder) -> bool:
    """Do as `_next_braces` does, and turn the field into the specification that means the same."""
    template = reader.template
    while (start := template.find("%", reader.position)) >= 0:
        builder.write(template[reader.position : start])
        position = start + 1
        if template.startswith("(", position) and (end := template.find(")", position)) >= 0:
            reader.name, position = template[position + 1 : end], end + 1
        start = position
        while position < len(template) and template[position] in "-+ #0":
            position += 1
        flags = template[start:position]
        width, position = read_count(template, position)
        precision = ABSENT
        if template.startswith(".", position):
            precision, position = read_count(template, position + 1)
            precision = max(precision, 0)
        if position == len(template):
            raise ValueError("incomplete format")
        reader.conversion, reader.position = template[position], position + 1
        if reader.conversion != "%":
            reader.spec = _percent_spec(flags, width, precision, reader.conversion)
            reader.argument, reader.taken = reader.taken, reader.taken + 1
            return True
        builder.write("%")
    builder.write(template[reader.position :])
    return False


def _percent_spec(flags: str, width: int, precision: int, kind: str) -> Spec:
    if kind not in "srcdiuoxXeEfFgG":
        raise ValueError(f"unsupported format character '{kind}'")
    fill, align, sign, code = " ", "<" if "-" in flags else ">", 0, 0
    if is_number := kind not in "src":
        if "0" in flags and "-" not in flags:
            fill, align = "0", "="
        sign = ord("+") if "+" in flags else ord(" ") if " " in flags else 0
        code = ord("d" if kind in "iu" else kind)
    alternate = is_number and "#" in flags
    return Spec(
        kind, ord(fill), width, precision, ord(align), sign, 0, code, alternate, False, False
    )


@cold
def _fail_field(name: str, number: int) -> NoReturn:
    if number == ABSENT:
        raise KeyError(name)
    raise IndexError(f"Replacement index {number} out of range for positional args tuple")


@mark(keywords="named")
def format_template(template: str, *arguments: Any) -> str:
    """`str.format`, with fields that are named, numbered or blank."""
    return _filled(template, arguments, 0, _write_path)[0]


@mark(keywords="named")
def format_plainly(template: str, *arguments: Any) -> str:
    """`str.format`, for a template that names no attribute or item. It compiles to less."""
    return _filled(template, arguments, 0, _write_field)[0]


def _filled(
    template: str, arguments: Any, taken: int, write: Callable[..., bool]
) -> tuple[str, int]:
    """Fill a template's fields, when blank ones have already `taken` some arguments."""
    builder, reader = TextBuilder(), _Reader()
    reader.template, reader.taken = template, taken
    while _next_braces(reader, builder):
        if reader.nested:
            spec, reader.taken = _filled(reader.nested, arguments, reader.taken, write)
            reader.spec = parse_spec(spec)
        found = False
        for index in unroll(range(len(arguments))):
            if trait(arguments[index], "keyword"):
                if arguments[index].name == reader.name:
                    found = write(builder, arguments[index].value, reader)
            elif index == reader.argument:
                found = write(builder, arguments[index], reader)
        if not found:
            _fail_field(reader.name, reader.argument)
    return builder.finish(), reader.taken


def format_map(template: str, values: Mapping[str, Any]) -> str:
    """`str.format_map`, and `str.format(**values)`."""
    builder, reader = TextBuilder(), _Reader()
    reader.template = template
    while _next_braces(reader, builder):
        if reader.argument != ABSENT:
            _fail_field(reader.name, reader.argument)
        if reader.nested:
            reader.spec = parse_spec(format_map(reader.nested, values))
        _write_path(builder, values[reader.name], reader)
    return builder.finish()


def _interpolate_by_name(template: str, values: Mapping[str, Any]) -> str:
    builder, reader = TextBuilder(), _Reader()
    reader.template = template
    while _next_percent(reader, builder):
        for member in cases(values[reader.name]):
            _write_percent(builder, member, reader)
    return builder.finish()


def interpolate(template: str, values: Any) -> str:
    """`template % values`."""
    if has_member(values, "keys") and same_type(item_type(values), str) and "%(" in template:
        return _interpolate_by_name(template, values)
    if not (
        kind_of(values) == Kind.TUPLE
        or trait(values, "named_tuple")
        or is_marked(values, "container", Container.TUPLE)
    ):
        return interpolate(template, (values,))
    builder, reader = TextBuilder(), _Reader()
    reader.template = template
    while _next_percent(reader, builder):
        if reader.name:
            raise TypeError("format requires a mapping")
        if reader.argument >= len(values):
            raise TypeError("not enough arguments for format string")
        _write_nth(builder, values, reader)
    if reader.taken < len(values):
        raise TypeError("not all arguments converted during string formatting")
    return builder.finish()


def _write_nth(builder: TextBuilder, values: Any, reader: _Reader) -> None:
    if trait(values, "indexed"):
        for member in cases(values[reader.argument]):
            _write_percent(builder, member, reader)
        return
    for index in unroll(range(len(values))):
        if index == reader.argument:
            for member in cases(values[index]):
                _write_percent(builder, member, reader)


def _write_field(builder: TextBuilder, value: Any, reader: _Reader) -> bool:
    if reader.conversion == "r":
        format_text(builder, repr_of(value), reader.spec)
    elif reader.conversion == "a":
        format_text(builder, ascii_of(value), reader.spec)
    elif reader.conversion == "s":
        format_text(builder, str_of(value), reader.spec)
    else:
        write_formatted(builder, value, reader.spec)
    return True


def _write_path(builder: TextBuilder, value: Any, reader: _Reader) -> bool:
    def write(found: Any) -> None:
        _write_field(builder, found, reader)

    follow(value, reader.path, write)
    return True


def _write_percent(builder: TextBuilder, value: Any, reader: _Reader) -> None:
    if reader.conversion in "rs":
        _write_field(builder, value, reader)
    elif kind_of(value) == Kind.FLOAT:
        if reader.conversion in "diu":
            write_formatted(builder, int(value), reader.spec)
        else:
            write_formatted(builder, value, reader.spec)
    elif (
        kind_of(value) == Kind.INT
        or kind_of(value) == Kind.UNSIGNED
        or kind_of(value) == Kind.BOOL
        or trait(value, "int_enum")
    ):
        if reader.conversion == "c":
            format_text(builder, chr(int(value)), reader.spec)
        else:
            write_formatted(builder, int(value), reader.spec)
    elif reader.conversion == "c":
        format_text(builder, str_of(value), reader.spec)
    else:
        kind = reader.conversion
        raise TypeError(f"%{kind} format: a real number is required, not {type_name(value)}")
