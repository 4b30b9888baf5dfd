"""`Translation`: a game's text in another language, from a gettext file."""

from dataclasses import dataclass, field
from os import PathLike

from tidemill.engine.assets import AssetKind, read_asset
from tidemill.engine.core.primitives.marks import mark

CONTEXT_END = "\x04"  # Between a context and its message, as in a `.mo` file.
# Plural rules look at a small count, at its last three digits, or at whether it is whole millions.
THOUSAND = 1000
MILLION = 1_000_000
SAMPLE_COUNTS = 2 * THOUSAND


@dataclass
class Translation:
    """Messages in one language. A missing one stays as written. `Translation()` has none."""

    _messages: dict[str, list[str]] = field(default_factory=dict)
    _forms: list[int] = field(default_factory=list)  # Of each sample count, and then of a million.

    @staticmethod
    @mark(host=True)
    def load(path: str | PathLike[str]) -> "Translation":
        """Read a `.po` or `.mo` file. Call it at the top level of a game."""
        loaded: Translation = read_asset(path, AssetKind.TRANSLATION)
        return loaded

    def text(self, message: str, context: str = "") -> str:
        """Translate a message. `context` is its `msgctxt`."""
        return self._find(message, context, self._form_of(1), message)

    def plural(self, one: str, many: str, count: int, context: str = "") -> str:
        """Translate a message in the form that the language uses for `count`."""
        count = abs(count)
        return self._find(one, context, self._form_of(count), one if count == 1 else many)

    def _form_of(self, count: int) -> int:
        if not self._forms:
            return 0
        if count < THOUSAND:
            return self._forms[count]
        return self._forms[THOUSAND + count % THOUSAND if count % MILLION else SAMPLE_COUNTS]

    def _find(self, message: str, context: str, form: int, untranslated: str) -> str:
        key = context + CONTEXT_END + message if context else message
        if key not in self._messages:
            return untranslated
        forms = self._messages[key]
        return forms[min(form, len(forms) - 1)] or untranslated
