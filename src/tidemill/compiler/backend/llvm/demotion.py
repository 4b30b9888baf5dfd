"""Narrowing vectors of 64-bit floats in wasm.

LLVM takes such a vector apart and converts each lane alone, unless it finds the exact shape of
`f32x4.demote_f64x2_zero`: two lanes and two zeros. Its optimiser makes these vectors, and would
simplify that shape away, so the IR is rewritten afterwards.
"""

import itertools
import re
from collections.abc import Iterable, Iterator

_DEMOTION = re.compile(r"\n  (%.+) = fptrunc <(2|4|8|16|32) x double> (%.+) to <\2 x float>.*")


def demoted_in_pairs(text: str) -> str:
    """Rewrite optimised IR so that each vector of doubles is narrowed two lanes at a time."""
    names = (f"%demotion.{number}" for number in itertools.count())
    return _DEMOTION.sub(lambda found: _in_pairs(found[1], int(found[2]), found[3], names), text)


def _in_pairs(result: str, count: int, source: str, names: Iterator[str]) -> str:
    lines: list[str] = []

    def named(instruction: str) -> str:
        lines.append(f"\n  {(name := next(names))} = {instruction}")
        return name

    def narrowed(start: int, size: int) -> str:
        """Return the instruction that gives some of the lanes, after writing those that it uses."""
        if size > 2:
            half = size // 2
            low, high = named(narrowed(start, half)), named(narrowed(start + half, half))
            return _shuffle(f"<{half} x float>", low, high, range(size))
        pair = named(_shuffle(f"<{count} x double>", source, "poison", (start, start + 1)))
        padded = named(_shuffle("<2 x double>", pair, "zeroinitializer", range(4)))
        floats = named(f"fptrunc <4 x double> {padded} to <4 x float>")
        return _shuffle("<4 x float>", floats, "poison", range(2))

    last = narrowed(0, count)
    return f"{''.join(lines)}\n  {result} = {last}"


def _shuffle(kind: str, first: str, second: str, lanes: Iterable[int]) -> str:
    picks = [f"i32 {lane}" for lane in lanes]
    return (
        f"shufflevector {kind} {first}, {kind} {second}, <{len(picks)} x i32> <{', '.join(picks)}>"
    )
