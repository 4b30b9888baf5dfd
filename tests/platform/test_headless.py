"""Runs with no display: scripts, captures, recordings and statistics."""

import pytest
from PIL import Image

from tests.playing import PROBE, play, tidemill

RED, BLUE = (255, 0, 0), (0, 0, 255)


def test_each_kind_of_scripted_input_reaches_the_game(tmp_path):
    script = """
        2 key w
        4 text héllo
        5 mouse 30 40
        5 button left
        7 scroll 0 2
        8 touch 0 down 5 6
        9 touch 0 up
        10 pad buttonSouth
        12 pad leftStick 0 0.5
        13 pad leftStick 0 0
        14 key f5
        16 move 7 0
        17 quit
    """
    assert play(tmp_path, script).lines == [
        *("screen 320 180", "w down", "w up", "text héllo", "click 30 40", "scroll 2", "click 5 6"),
        *("south down", "south up", "stick 0.5", "look 7"),
    ]


def test_a_frame_is_a_tick_and_the_seed_is_0_unless_given(tmp_path):
    assert play(tmp_path, "600 key f1\n600 quit").lines[-1] == "tick 600 jumps 0 seed 0"
    assert play(tmp_path, "1 key f1\n1 quit", "--seed", 7).lines[-1].endswith("seed 7")


def test_the_game_can_quit_and_its_last_frame_is_captured(tmp_path):
    outcome = play(tmp_path, "2 key f2\n3 key w", "--frames", 9, "--capture", tmp_path / "a.png")
    assert "w down" not in outcome.lines
    assert Image.open(tmp_path / "a.png").getpixel((60, 120)) == RED


@pytest.mark.parametrize("scale", [1, 1.25, 1.5, 2])
def test_clicks_hit_what_is_drawn_at_any_scale(tmp_path, scale):
    outcome = play(
        tmp_path, "1 mouse 41 101\n1 button left\n1 capture a.png\n1 quit", "--scale", scale
    )
    picture = Image.open(tmp_path / "a.png")
    assert outcome.lines == ["screen 320 180", "click 41 101"]
    assert picture.size == (320 * scale, 180 * scale)
    assert picture.getpixel((41 * scale, 101 * scale)) == RED
    assert picture.getpixel((39 * scale, 99 * scale)) == BLUE


def test_a_run_repeats_byte_for_byte_on_any_number_of_threads(tmp_path):
    for threads in (1, 2):
        play(tmp_path, f"1 key f6\n3 capture {threads}.png\n3 quit", "--threads", threads)
    assert (tmp_path / "1.png").read_bytes() == (tmp_path / "2.png").read_bytes()


def test_a_recording_has_every_second_frame_and_loops(tmp_path):
    play(tmp_path, "1 key f6\n12 quit", "--record", tmp_path / "a.gif")
    clip = Image.open(tmp_path / "a.gif")
    assert (clip.n_frames, clip.size, clip.info["loop"]) == (6, (320, 180), 0)


def test_a_failure_exits_1_names_the_line_and_keeps_the_recording(tmp_path):
    (tmp_path / "s.txt").write_text("5 key f3\n9 quit")
    outcome = tidemill("run", PROBE, "--script", tmp_path / "s.txt", "--record", tmp_path / "a.gif")
    assert outcome.code == 1
    assert "main.py" in outcome.err and "IndexError" in outcome.err
    assert (tmp_path / "a.gif").exists()


def test_a_missing_folder_is_refused_before_the_run(tmp_path):
    outcome = tidemill("run", PROBE, "--frames", 1, "--capture", tmp_path / "no" / "a.png")
    assert (outcome.code, outcome.out) == (1, "")
    assert "there is no folder" in outcome.err


@pytest.mark.parametrize(
    ("flag", "name", "advice"),
    [
        ("--capture", "a.jpg", "a.png"),
        ("--record", "a.mp4", "a.gif"),
        ("--capture-audio", "a.mp3", "a.wav"),
        ("--interactive", "main.py", "would be overwritten"),
        ("--save-replay", "snake.tide", "would be overwritten"),
    ],
)
def test_an_output_never_takes_a_name_of_another_kind(tmp_path, flag, name, advice):
    (tmp_path / name).write_text("the user's")
    outcome = tidemill("run", PROBE, "--frames", 1, flag, tmp_path / name)
    assert outcome.code == 2 and advice in outcome.err
    assert (tmp_path / name).read_text() == "the user's"


def test_a_file_that_declares_nothing_is_pointed_out(tmp_path):
    (tmp_path / "main.py").write_text("def draw() -> None: ...")
    assert "has no system and no view" in tidemill("run", tmp_path, "--frames", 1).err


def test_asking_for_a_window_with_no_display_names_the_alternatives(monkeypatch):
    monkeypatch.setattr("tidemill.platform.detection.may_have_display", lambda: False)
    outcome = tidemill("run", PROBE)
    assert outcome.code == 1
    assert "--display terminal" in outcome.err and "--capture" in outcome.err


def test_the_stats_drawer_folds_by_key_and_click_unseen_by_the_game(tmp_path):
    script = """
        2 capture open.png
        3 key f8
        4 capture folded.png
        5 mouse 315 175
        5 button left
        7 capture again.png
        7 quit
    """
    assert play(tmp_path, script, "--stats").lines == ["screen 320 180"]
    names = ("open", "folded", "again")
    covered = [Image.open(tmp_path / f"{name}.png").getpixel((318, 110)) != BLUE for name in names]
    assert covered == [True, False, True]


def test_each_player_gets_their_own_input_and_capture(tmp_path):
    script = "30 player 2 text hello\n40 capture a.png\n40 player 2 capture b.png\n40 quit"
    outcome = play(tmp_path, script, "--players", 2, "--hash")
    first, second, alone = ((tmp_path / f"{n}.png").read_bytes() for n in ("a-1", "a-2", "b"))
    assert first != second == alone
    assert len({line.split()[5] for line in outcome.lines[-2:]}) == 1
