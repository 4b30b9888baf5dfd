"""Reading gettext's `.po` and `.mo` files."""

import gettext
import re
import struct
from pathlib import Path
from typing import Any

import polib

from tidemill.engine.content.translations import CONTEXT_END, MILLION, SAMPLE_COUNTS, Translation

PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*(\d+)\s*;\s*plural\s*=([^;]+);?\s*")
ENGLISH = "nplurals=2; plural=(n != 1);"


def read_translation(path: str) -> Translation:
    """Read a catalogue, or raise ValueError or OSError. Like gettext, skip fuzzy messages."""
    catalogue = _parse(path)
    count, forms = _plural_forms(catalogue.metadata.get("Plural-Forms", ENGLISH))
    messages = {}
    for entry in catalogue:
        texts = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
        if entry.obsolete or "fuzzy" in getattr(entry, "flags", ()) or not any(texts):
            continue
        if entry.msgid_plural and len(texts) != count:
            raise ValueError(
                f"{entry.msgid!r} has {len(texts)} plural forms, and the `Plural-Forms` header "
                f"needs {count}; make them agree"
            )
        messages[entry.msgctxt + CONTEXT_END + entry.msgid if entry.msgctxt else entry.msgid] = (
            texts
        )
    return Translation(messages, forms)


def _parse(path: str) -> Any:
    try:
        if path.lower().endswith(".mo"):
            return polib.mofile(path)
        catalogue = polib.pofile(path)
    except UnicodeError:
        raise ValueError("it is not in its header's `charset`; save it as UTF-8") from None
    except (struct.error, LookupError):
        raise ValueError("it is damaged; use a .po or .mo file") from None
    # The library would drop the last character of a string that is left open.
    for number, line in enumerate(Path(path).read_bytes().splitlines(), 1):
        if line.lstrip().startswith((b"msg", b'"')) and not line.rstrip().endswith(b'"'):
            raise ValueError(f'line {number} has no closing quote; end it with `"`')
    return catalogue


def _plural_forms(header: str) -> tuple[int, list[int]]:
    """Return how many forms there are, and which of them each sample count takes."""
    wrong = ValueError(f"its `Plural-Forms` header is not valid; write one like `{ENGLISH}`")
    if not (found := PLURAL_FORMS.fullmatch(header)):
        raise wrong
    try:
        rule = gettext.c2py(found[2])
        forms = [rule(count) for count in (*range(SAMPLE_COUNTS), MILLION)]
    except (ValueError, ZeroDivisionError):
        raise wrong from None
    if not 0 <= min(forms) <= max(forms) < int(found[1]):
        raise wrong
    return int(found[1]), forms
