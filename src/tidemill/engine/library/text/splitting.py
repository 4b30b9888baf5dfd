"""The methods of `str` that cut it up, put it together, trim it and pad it."""

from collections.abc import Iterable
from typing import cast

from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.containers.text import (
    between,
    byte_size,
    character_at,
    code_at,
    data_of,
    is_wide,
    search,
)
from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.primitives.instructions import trailing_zeros
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.reflect import same_type
from tidemill.engine.library.text.characters import Property, has_property
from tidemill.engine.library.text.searching import check_separator, rfind

EACH_BYTE = 0x0101_0101_0101_0101
LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


@inline
def _is_space(text: str, position: int) -> bool:
    return has_property(code_at(text, position), Property.SPACE)


@inline
def _word_end(text: str, position: int) -> int:
    """Find the next white space. In narrow text, eight plain characters are passed at a time."""
    while position + 8 <= len(text) and not is_wide(text):
        eight = (data_of(text) + position).cast(int)[0]
        # A top bit marks each byte above 127, and at least the first that is below "!".
        unusual = (eight - EACH_BYTE * ord("!") | eight) & EACH_BYTE * 0x80
        position += trailing_zeros(unusual) >> 3
        if unusual:
            break
    while position < len(text) and not _is_space(text, position):
        position += 1
    return position


def _words(text: str, cuts: int) -> list[str]:
    words = _list_for(text, " ", cuts)
    position = 0
    while True:
        while position < len(text) and _is_space(text, position):
            position += 1
        if position == len(text):
            return words
        start = position
        position = len(text) if len(words) == cuts else _word_end(text, position)
        words.append(between(text, start, position))


def _list_for(text: str, separator: str, cuts: int) -> list[str]:
    """Return an empty list with the room that cutting is likely to need."""
    if cuts < 0 and len(separator) == 1:
        cuts, data, sought = 0, data_of(text), data_of(separator)[0]
        for index in range(byte_size(text)):
            cuts += data[index] == sought
    return cast(list[str], List[str].with_room(min(max(cuts, 1), len(text)) + 1))


def split(text: str, sep: str | None = None, maxsplit: int = -1) -> list[str]:
    """Cut at each separator, or at each run of white space."""
    if sep is None:
        return _words(text, maxsplit)
    check_separator(sep)
    pieces, start = _list_for(text, sep, maxsplit), 0
    while len(pieces) != maxsplit and (found := search(text, sep, start, len(text))) >= 0:
        pieces.append(between(text, start, found))
        start = found + len(sep)
    pieces.append(between(text, start, len(text)))
    return pieces


def rsplit(text: str, sep: str | None = None, maxsplit: int = -1) -> list[str]:
    """Do as `split` does, starting from the end."""
    if sep is None:
        return [word[::-1] for word in _words(text[::-1], maxsplit)][::-1]
    check_separator(sep)
    pieces: list[str] = []
    end = len(text)
    while len(pieces) != maxsplit and (found := rfind(text, sep, 0, end)) >= 0:
        pieces.append(between(text, found + len(sep), end))
        end = found
    pieces.append(between(text, 0, end))
    pieces.reverse()
    return pieces


def splitlines(text: str, keepends: bool = False) -> list[str]:
    """Cut at each end of a line."""
    lines: list[str] = []
    start = position = 0
    while position < len(text):
        code = code_at(text, position)
        position += 1
        if not 0x1E < code < 0x85 and character_at(text, position - 1) in LINE_ENDS:
            end = position - 1
            position += text.startswith("\r\n", end)
            lines.append(between(text, start, position if keepends else end))
            start = position
    if start < len(text):
        lines.append(between(text, start, len(text)))
    return lines


def join_list(separator: str, pieces: list[str]) -> str:
    """Join texts, measuring them first so that each is copied once."""
    builder, length = TextBuilder(), 0
    for piece in pieces:
        length += len(piece) + len(separator)
    builder.reserve(length)
    for index in range(len(pieces)):
        if index and separator:
            builder.write(separator)
        builder.write(pieces[index])
    return builder.finish()


def join(separator: str, pieces: Iterable[str]) -> str:
    """Put the separator between texts."""
    if same_type(pieces, list[str]):
        return join_list(separator, pieces)  # type: ignore[arg-type]
    builder, between_pieces = TextBuilder(), ""
    for piece in pieces:
        if between_pieces:
            builder.write(between_pieces)
        builder.write(piece)
        between_pieces = separator
    return builder.finish()


@inline
def _is_stripped(text: str, position: int, chars: str | None) -> bool:
    return _is_space(text, position) if chars is None else character_at(text, position) in chars


def lstrip(text: str, chars: str | None = None) -> str:
    """Drop white space, or any of `chars`, from the start."""
    start = 0
    while start < len(text) and _is_stripped(text, start, chars):
        start += 1
    return between(text, start, len(text))


def rstrip(text: str, chars: str | None = None) -> str:
    """Drop white space, or any of `chars`, from the end."""
    end = len(text)
    while end > 0 and _is_stripped(text, end - 1, chars):
        end -= 1
    return between(text, 0, end)


def strip(text: str, chars: str | None = None) -> str:
    """Drop white space, or any of `chars`, from both ends."""
    return lstrip(rstrip(text, chars), chars)


def _padded(text: str, fill: str, before: int, after: int) -> str:
    if len(fill) != 1:
        raise TypeError("The fill character must be exactly one character long")
    builder = TextBuilder()
    builder.write_repeated(code_at(fill, 0), before)
    builder.write(text)
    builder.write_repeated(code_at(fill, 0), after)
    return builder.finish()


def ljust(text: str, width: int, fillchar: str = " ") -> str:
    """Fill out on the right."""
    return _padded(text, fillchar, 0, max(width, 0) - len(text))


def rjust(text: str, width: int, fillchar: str = " ") -> str:
    """Fill out on the left."""
    return _padded(text, fillchar, max(width, 0) - len(text), 0)


def center(text: str, width: int, fillchar: str = " ") -> str:
    """Fill out on both sides. An odd one goes on the left if the width is odd."""
    missing = max(width, len(text)) - len(text)
    before = (missing >> 1) + (missing & width & 1)
    return _padded(text, fillchar, before, missing - before)


def zfill(text: str, width: int) -> str:
    """Fill out with zeros, after any sign."""
    signed = int(text.startswith(("+", "-")))
    return text[:signed] + rjust(text[signed:], max(width, 0) - signed, "0")


def expandtabs(text: str, tabsize: int = 8) -> str:
    """Turn each tab into spaces up to the next stop."""
    builder, line_start = TextBuilder(), 0
    for character in text:
        if character != "\t":
            builder.write(character)
        elif tabsize > 0:
            builder.write_repeated(ord(" "), tabsize - (len(builder) - line_start) % tabsize)
        if character == "\n" or character == "\r":
            line_start = len(builder)
    return builder.finish()
