"""Translations from gettext files."""

import gettext

import polib
import pytest

from tests.games import write_game
from tests.playing import tidemill as command
from tidemill import Translation
from tidemill.engine.assets import AssetError

RULE = "n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2"
RUSSIAN = rf"""
msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural={RULE};\n"

msgid "Open"
msgstr "Открыть"

msgctxt "door"
msgid "Open"
msgstr "Открыта"

#, fuzzy
msgid "Quit"
msgstr "Тихо"

msgid "Later"
msgstr ""

msgid "{{}} coin"
msgid_plural "{{}} coins"
msgstr[0] "{{}} монета"
msgstr[1] "{{}} монеты"
msgstr[2] "{{}} монет"
"""
GAME = """
LANGUAGES = [Translation(), Translation.load("ru.po")]

@start(local=True)
def greet() -> None:
    for words in LANGUAGES:
        print(words.text("Open"), words.text("Open", "door"), words.text("Quit"))
        for coins in (1, 22, 1011):
            print(words.plural("{} coin", "{} coins", coins).format(coins))
"""


def written(folder, text=RUSSIAN):
    (folder / "ru.po").write_text(text, "utf-8")
    return folder / "ru.po"


def test_a_game_translates_messages_contexts_and_plurals(tmp_path):
    written(tmp_path)
    played = command("run", write_game(tmp_path, GAME), "--frames", 1)
    assert played.out.splitlines() == [
        *("Open Open Quit", "1 coin", "22 coins", "1011 coins"),
        *("Открыть Открыта Quit", "1 монета", "22 монеты", "1011 монет"),
    ], played


@pytest.mark.parametrize("name", ["ru.po", "ru.mo"])
def test_both_formats_agree_with_pythons_gettext(tmp_path, name):
    polib.pofile(str(written(tmp_path))).save_as_mofile(str(tmp_path / "ru.mo"))
    with open(tmp_path / "ru.mo", "rb") as file:
        theirs = gettext.GNUTranslations(file)
    ours = Translation.load(tmp_path / name)
    for message in ("Open", "Quit", "Later", "Unknown", "{} coin"):
        assert ours.text(message) == theirs.gettext(message)
    assert ours.text("Open", "door") == theirs.pgettext("door", "Open")
    for count in (*range(3000), 10**6, 10**9 + 21):
        asked = ("{} coin", "{} coins", count)
        assert ours.plural(*asked) == theirs.ngettext(*asked)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("msgctxt", "context", "line 10"),
        ('"Открыта"', '"Открыта', "line 12 has no closing quote"),
        (RULE, "n % 0", "Plural-Forms"),
        ("nplurals=3", "nplurals=2", "Plural-Forms"),
        ('msgstr[2] "{} монет"', "", "has 2 plural forms"),
    ],
)
def test_a_damaged_file_is_named_with_the_cause(tmp_path, old, new, said):
    with pytest.raises(AssetError, match=rf"ru\.po.*{said}"):
        Translation.load(written(tmp_path, RUSSIAN.replace(old, new)))
