"""The GUI from Tide, whose widgets write to `mut` and `out` variables."""

import pytest

import tidemill
from tests.player import Player
from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.runtime.services import events


@pytest.fixture
def player():
    with Player.beside(__file__, "game.tide") as player:
        player.wait(1)
        yield player


def test_widgets_write_their_variables_and_say_when_they_change(player):
    assert player.click(50, 44) == ["ticked true"]
    assert player.click(50, 74) + player.type("hi") + player.tap("enter") == ["name hi", "sent"]
    assert player.click(150, 134) + player.click(69, 164) == ["level 1.5", "notch 3"]
    assert player.frame(events.mouse_to(20, 220), events.scroll(0, -9)) == ["offset 110"]


def test_an_int_field_refuses_what_32_bits_cannot_hold(player):
    assert player.click(50, 104) + player.type("2147483648") + player.tap("enter") == []
    assert player.type("2147483647") + player.tap("enter") == ["count 2147483647"]
    assert player.tap("right_arrow") == []


def test_a_modal_runs_only_while_open_and_closes_on_any_exit(player):
    assert player.tap("enter") == []
    player.click(50, 14)
    assert player.tap("enter") == ["left"]
    player.click(50, 14)
    assert player.tap("escape") + player.click(50, 44) == ["ticked true"]


def load_view(folder, statement):
    path = folder / "game.tide"
    path.write_text(
        "local singleton Form { bool on; long wide; }\nscene Main { }\n"
        f"view Show(mut Form form) {{ {statement} }}\n"
    )
    return tidemill.load(path)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('GUILayout.Toggle("On", true);', "mut"),
        ('GUILayout.IntSlider("", form.wide, 0, 1);', "exactly an `int`"),
        ('GUILayout.Toggle("On", form.on, out _);', "too many arguments"),
        ('if (form.on && GUILayout.Toggle("On", form.on)) { }', "a statement of its own"),
    ],
)
def test_a_widget_needs_its_own_kind_of_variable_and_always_runs(tmp_path, statement, message):
    with pytest.raises(CompileError, match=message):
        load_view(tmp_path, statement)
