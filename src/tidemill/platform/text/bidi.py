"""The Unicode bidirectional algorithm (UAX #9), whose rules the comments name.

Directional marks work. Explicit embeddings, overrides and isolates are ignored, so one that is
left open in a player's name cannot turn the rest of a line round.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

IGNORED = {"BN", "LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
STRONG = {"L": "L", "R": "R", "AL": "R"}
DIRECTION = STRONG | {"EN": "R", "AN": "R"}  # As neutrals see their neighbours.
DEEPEST_BRACKETS = 63


def base_level(text: str) -> int:
    """Return 1 for a paragraph whose first letter reads right to left, or else 0."""
    kinds = map(unicodedata.bidirectional, text)
    return int(next((STRONG[kind] for kind in kinds if kind in STRONG), "L") == "R")


def levels_of(text: str, base: int) -> list[int]:
    """Return each character's embedding level. Odd levels read right to left."""
    classes = [unicodedata.bidirectional(character) or "L" for character in text]
    kept = [index for index, kind in enumerate(classes) if kind not in IGNORED]
    kinds, outer = [classes[index] for index in kept], "LR"[base]
    _resolve_weak(kinds, outer)
    _resolve_brackets(kinds, "".join(text[index] for index in kept), outer)
    for start, end in _spans([kind not in DIRECTION for kind in kinds]):  # N1, N2
        before = DIRECTION[kinds[start - 1]] if start else outer
        after = DIRECTION[kinds[end]] if end < len(kinds) else outer
        kinds[start:end] = [before if before == after else outer] * (end - start)
    resolved = dict(zip(kept, kinds, strict=True))
    levels, level = [], base
    for index in range(len(text)):  # I1, I2
        if kind := resolved.get(index):
            level = {"L": 2 * base, "R": 1}.get(kind, 2)
        levels.append(level)
    return levels


def visual_order(levels: Sequence[int]) -> list[int]:
    """Return the indices of a line's runs from left to right (L2)."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        for start, end in _spans([levels[index] >= level for index in order]):
            order[start:end] = reversed(order[start:end])
    return order


def _spans(flags: list[bool]) -> Iterator[tuple[int, int]]:
    start = 0
    for flag, group in groupby(flags):
        end = start + len(list(group))
        if flag:
            yield start, end
        start = end


def _resolve_weak(kinds: list[str], outer: str) -> None:
    strong = previous = outer
    for index, given in enumerate(kinds):  # W1 to W3
        kind = previous = previous if given == "NSM" else given
        strong = kind if kind in STRONG else strong
        kinds[index] = "AN" if (kind, strong) == ("EN", "AL") else STRONG.get(kind, kind)
    for index in range(1, len(kinds) - 1):  # W4
        before, kind, after = kinds[index - 1 : index + 2]
        if before == after and (before, kind) in (("EN", "ES"), ("EN", "CS"), ("AN", "CS")):
            kinds[index] = before
    for start, end in _spans([kind == "ET" for kind in kinds]):  # W5
        if "EN" in kinds[max(start - 1, 0) : end + 1]:
            kinds[start:end] = ["EN"] * (end - start)
    strong = outer
    for index, kind in enumerate(kinds):  # W7
        strong = STRONG.get(kind, strong)
        if (kind, strong) == ("EN", "L"):
            kinds[index] = "L"


def _resolve_brackets(kinds: list[str], text: str, outer: str) -> None:
    """Give both of a pair of brackets one direction (N0)."""
    for opening, closing in sorted(_bracket_pairs(text)):
        inside = {DIRECTION[kind] for kind in kinds[opening:closing] if kind in DIRECTION}
        if inside:
            earlier = (DIRECTION[kind] for kind in reversed(kinds[:opening]) if kind in DIRECTION)
            kinds[opening] = kinds[closing] = outer if outer in inside else next(earlier, outer)


def _bracket_pairs(text: str) -> Iterator[tuple[int, int]]:
    opened: list[int] = []
    for index, character in enumerate(text):
        category = unicodedata.category(character) if unicodedata.mirrored(character) else ""
        if category == "Ps":
            if len(opened) == DEEPEST_BRACKETS:
                return
            opened.append(index)
        elif category == "Pe":
            partner = unicodedata.name(character).replace("RIGHT", "LEFT")
            for depth in reversed(range(len(opened))):
                if unicodedata.name(text[opened[depth]]) == partner:
                    yield opened[depth], index
                    del opened[depth:]
                    break
