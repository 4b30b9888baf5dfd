"""Cutting a terminal's input into sequences, and decoding keys against a clock of our own."""

import io
import random

import blessed
import pytest

from tidemill.platform.terminal.keys import Keys
from tidemill.platform.terminal.reader import split
from tidemill.runtime.services import events
from tidemill.runtime.services.events import key

RIGHT = "\x1b[C"


@pytest.fixture
def keys():
    return Keys(blessed.Terminal("xterm-256color", io.StringIO(), force_styling=True))


def test_sequences_survive_being_cut_anywhere():
    chance = random.Random(1)
    kinds = [
        "a",
        "é",
        RIGHT,
        "\x1bOP",
        "\x1b[<0;1;1M",
        "\x1b_Gi=1;OK\x1b\\",
        "\x1b[200~\x1b[A\x1b[201~",
    ]
    for _ in range(200):
        wanted = chance.choices(kinds, k=6)
        text, found, rest = "".join(wanted), [], ""
        while text:
            cut = chance.randint(1, 5)
            sequences, rest = split(rest + text[:cut], final=False)
            found, text = found + sequences, text[cut:]
        assert (found, rest) == (wanted, "")


def test_a_lone_escape_is_a_key_only_once_nothing_follows():
    assert split("a\x1b", final=False) == (["a"], "\x1b")
    assert split("\x1b", final=True) == (["\x1b"], "")
    assert split("\x1b[12;", final=True) == ([], "")


def test_a_legacy_key_is_down_through_its_repeats_and_up_soon_after_the_last(keys):
    assert keys.decode(RIGHT, 10.0) == [key("right_arrow", True)]
    for step in range(30):
        assert keys.expire(10.2 + step * 0.03) == []
        keys.decode(RIGHT, last := 10.2 + step * 0.03)
    assert keys.expire(last + 0.1) == []
    assert keys.expire(last + 0.15) == [key("right_arrow", False)]


@pytest.mark.parametrize(
    ("sequence", "names", "text"),
    [
        ("w", "w", "w"),
        ("W", "left_shift w", "W"),
        ("?", "left_shift slash", "?"),
        (" ", "space", " "),
        ("ж", "", "ж"),
        ("\r", "enter", ""),
        ("\x7f", "backspace", ""),
        ("\x1b", "escape", ""),
        ("\x11", "left_ctrl q", ""),
        ("\x1b[Z", "left_shift tab", ""),
        ("\x1b[1;3D", "left_alt left_arrow", ""),
        ("\x1b[6~", "page_down", ""),
        ("\x1b[19~", "f8", ""),
        ("\x1b[3;9R", "", ""),
    ],
)
def test_legacy_keys_have_their_names(keys, sequence, names, text):
    assert keys.decode(sequence, 1) == [key(n, True) for n in names.split()] + events.text(text)


@pytest.mark.parametrize(
    ("sequence", "name", "down", "text"),
    [
        ("\x1b[122::119;1;122u", "w", True, "z"),
        ("\x1b[119;1:3u", "w", False, ""),
        ("\x1b[47:63;2;63u", "slash", True, "?"),
        ("\x1b[57441;2u", "left_shift", True, ""),
        ("\x1b[57413u", "numpad_plus", True, ""),
        ("\x1b[1;129A", "up_arrow", True, ""),
    ],
)
def test_kitty_keys_go_by_place_and_are_never_latched(keys, sequence, name, down, text):
    keys.decode("\x1b[?31u", 0)
    assert keys.decode(sequence, 1) == [key(name, down), *events.text(text)]
    assert keys.expire(100) == []


def test_a_terminal_with_only_part_of_the_kitty_protocol_is_latched(keys):
    keys.decode("\x1b[?1u", 0)
    keys.decode("\x1b[27u", 1)
    assert keys.expire(2) == [key("escape", False)]


@pytest.mark.parametrize("sequence", ["\x1b[1114112u", "\x1b[97;1;999999999999u"])
def test_a_key_that_is_no_character_is_ignored(keys, sequence):
    assert keys.decode(sequence, 0.0) == []
