"""Write `engine/library/text/unicode_tables.py` from the running CPython's Unicode data.

The tables are kept in the source, so that a game gives the same answers whichever Python built
it. Run `python scripts/unicode_tables.py` to move to a newer Unicode.
"""

import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

TARGET = Path(__file__).parents[1] / "src/tidemill/engine/library/text/unicode_tables.py"
CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]
TESTS = ["alpha", "decimal", "digit", "numeric", "space", "printable", "lower", "upper"]
HEADER = f'''"""Unicode {unicodedata.unidata_version}, in hexadecimal. `scripts/unicode_tables.py` writes this file.

PROPERTY_RUNS has `length:bits` for each run of code points, with the bits of `Property`. A table
of cases has `first:count:step:offset` for a run, or `code=a,b` for one that becomes several.
"""
'''  # noqa: E501


def property_runs() -> Iterator[str]:
    def bits(character: str) -> int:
        return sum(getattr(character, f"is{test}")() << bit for bit, test in enumerate(TESTS))

    for value, run in groupby(map(bits, CHARACTERS)):
        yield f"{len(list(run)):x}:{value:x}"


def case_runs(change: Callable[[str], str]) -> Iterator[str]:
    runs: list[list[int]] = []
    for code, changed in enumerate(map(change, CHARACTERS)):
        if len(changed) > 1:
            yield f"{code:x}=" + ",".join(f"{ord(each):x}" for each in changed)
        elif offset := ord(changed) - code:
            first, count, step, last_offset = runs[-1] if runs else (0, 0, 0, 0)
            step = code - first if count == 1 else step
            if offset == last_offset and code == first + count * step:
                runs[-1] = [first, count + 1, step, offset]
            else:
                runs.append([code, 1, 1, offset])
    yield from (":".join(f"{number:x}" for number in run) for run in runs)


def table(name: str, words: Iterable[str]) -> str:
    lines = textwrap.fill(" ".join(words), 100, break_on_hyphens=False)
    return f'\n{name} = """\n{lines}\n"""\n'


if __name__ == "__main__":
    tables = [table("PROPERTY_RUNS", property_runs())]
    for case in ("lower", "upper", "title", "casefold"):
        tables.append(table(f"{case.upper()}_RUNS", case_runs(getattr(str, case))))
    TARGET.write_text(HEADER + "".join(tables), encoding="utf-8")
