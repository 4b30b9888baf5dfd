"""`str.translate`, `str.maketrans` and `string.capwords`."""

from typing import Any, overload

from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import cases


def translate(text: str, table: Any) -> str:
    """Replace each character by what a dict has for its code: a code, text or `None`."""
    builder = TextBuilder()
    for character in text:
        if ord(character) not in table:
            builder.write(character)
            continue
        for given in cases(table[ord(character)]):
            if given is not None:
                builder.write(given if isinstance(given, str) else chr(given))
    return builder.finish()


@overload
def maketrans(table: Any, /) -> Any:
    return {ord(key) if isinstance(key, str) else key: table[key] for key in table}


@overload
def maketrans(old: str, new: str, /) -> dict[int, int]:
    if len(old) != len(new):
        raise ValueError("the first two maketrans arguments must have equal length")
    return {ord(before): ord(after) for before, after in zip(old, new)}


@overload
def maketrans(old: str, new: str, dropped: str, /) -> dict[int, int | None]:
    table: dict[int, int | None] = {}
    for key, code in maketrans(old, new).items():
        table[key] = code
    for character in dropped:
        table[ord(character)] = None
    return table


def maketrans(*arguments: Any) -> Any:
    compiled_only()


def capwords(s: str, sep: str | None = None) -> str:
    return (sep or " ").join(word.capitalize() for word in s.split(sep))
