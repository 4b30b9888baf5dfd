"""Reading input scripts."""

import random

import pytest

from tidemill.platform.script import ACTIONS, read_script
from tidemill.runtime.problems import UsageProblem
from tidemill.runtime.services import events


def read(folder, text, encoding="utf-8"):
    (folder / "s.txt").write_bytes(text.encode(encoding))
    return read_script(str(folder / "s.txt"), players=2)


def test_a_tap_is_released_before_the_next_frames_own_lines(tmp_path):
    actions = read(tmp_path, "1 key leftShift\n2 player 2 key left_shift down")
    down, up = events.key("left_shift", True), events.key("left_shift", False)
    assert [scripted[:2] + scripted.events for scripted in actions] == [
        (1, None, down),
        (2, None, up),
        (2, 2, down),
    ]


def test_text_keeps_its_spaces_and_goes_32_characters_a_frame(tmp_path):
    actions = read(tmp_path, "3 text  # a" + "é" * 40)
    assert [(scripted.frame, len(scripted.events)) for scripted in actions] == [(3, 32), (4, 12)]
    assert list(actions[0].events[:4]) == events.text(" # a")


def test_paths_start_at_the_script_and_may_have_spaces(tmp_path):
    assert read(tmp_path, "1 capture my shot.png")[0].path == str(tmp_path / "my shot.png")


def test_a_file_as_people_save_it_reads_the_same(tmp_path):
    clean = read(tmp_path, "1 mouse 3 4.5\n2 text hi\n3 quit")
    messy = "# A note\r\n\r\n  1\tmouse  3\t4.5  # why \r\n2 text hi\r\n3 quit \r\n\r\n"
    assert read(tmp_path, messy, "utf-8-sig") == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("key w", "expected a frame number from 1, but found `key`"),
        ("0 quit", "expected a frame number from 1"),
        ("4 quit", "frame 4 comes after frame 5"),
        ("5 kye w", "did you mean `key`?"),
        ("5 key spcae", "did you mean `space`?"),
        ("5 key left", "did you mean `leftArrow`?"),
        ("5 key 1", "did you mean `digit1`?"),
        ("5 key", "the key is missing"),
        ("5 key w sideways", "use one of down, up"),
        ("5 mouse 1", "found the end of the line"),
        ("5 mouse nan 1", "expected a number"),
        ("5 mouse 1 2 3", "`3` is left over"),
        ("5 pad leftStick 0 2", "from -1 to 1"),
        ("5 player 3 key w", "run with --players 3"),
        ("5 player 1 quit", "remove the player"),
        ("5 leave", "player 2 leave"),
        ("5 capture", "needs a file"),
    ],
)
def test_a_bad_line_is_named_with_its_fix(tmp_path, line, message):
    with pytest.raises(UsageProblem) as caught:
        read(tmp_path, f"5 key w\n{line}")
    assert "s.txt:2: " in str(caught.value) and message in str(caught.value)


def test_a_missing_or_utf16_file_is_refused(tmp_path):
    with pytest.raises(UsageProblem, match="cannot read the script"):
        read_script(str(tmp_path / "none.txt"), 1)
    with pytest.raises(UsageProblem, match="save it as UTF-8"):
        read(tmp_path, "1 quit", "utf-16")


def test_any_words_give_cues_or_a_usage_problem(tmp_path):
    chance, accepted = random.Random(1), 0
    words = [
        *ACTIONS,
        "player",
        "1",
        "2",
        "-1",
        "1e99",
        "²",
        "w",
        "left",
        "up",
        "down",
        "start",
        "",
    ]
    for _ in range(2000):
        try:
            accepted += len(read(tmp_path, " ".join(["1", *chance.choices(words, k=3)])))
        except UsageProblem as problem:
            assert "s.txt:1: " in str(problem)
    assert accepted > 50
