"""`repr` of text."""

from tidemill.engine.core.containers.text import code_at
from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.library.text.characters import Property, has_property
from tidemill.engine.library.text.numerals import write_digits


def write_quoted(builder: TextBuilder, text: str) -> None:
    """Write text as a Python literal."""
    quote = '"' if "'" in text and '"' not in text else "'"
    builder.write(quote)
    for character in text:
        code = code_at(character, 0)
        if character == quote or character == "\\":
            builder.write("\\")
            builder.write(character)
        elif has_property(code, Property.PRINTABLE):
            builder.write(character)
        elif character in "\n\r\t":
            builder.write("\\n" if character == "\n" else "\\r" if character == "\r" else "\\t")
        else:
            _write_escape(builder, code)
    builder.write(quote)


def _write_escape(builder: TextBuilder, code: int) -> None:
    builder.write("\\x" if code <= 0xFF else "\\u" if code <= 0xFFFF else "\\U")
    start = len(builder)
    write_digits(builder, uint64(code), 4, False)
    width = 2 if code <= 0xFF else 4 if code <= 0xFFFF else 8
    builder.insert(start, code_at("0", 0), start + width - len(builder))


def escape_beyond_ascii(text: str) -> str:
    """Spell each character that is not ASCII as an escape."""
    builder = TextBuilder()
    for character in text:
        if (code := code_at(character, 0)) < 0x80:
            builder.write(character)
        else:
            _write_escape(builder, code)
    return builder.finish()
