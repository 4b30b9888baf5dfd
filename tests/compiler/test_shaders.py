"""What a shader cannot do is refused at the author's line, whichever renderer would run it."""

import pytest

import tidemill
from tests.games import write_game
from tests.playing import tidemill as command

GAME = """
def helper(x: float) -> float:
    {body}

@frag
def shine(vertex: Vertex) -> Color:
    return Color(helper(vertex.uv.x), 0, 0)

@view
def show() -> None:
    Draw.mesh([Vertex(), Vertex(), Vertex()], [0, 1, 2], shine)
"""


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return helper(x * 0.5) if x > 1 else x", "recursion"),
        ("return len([x, x]) * 1.0", "container"),
        ("return len(str(x)) * 1.0", "text"),
        ("return (int(x) * 747796405 & 0xFFFFFFFF) / 1e9", "4,294,967,295"),
        ("if int(x) > 1 << 40: x = 0.0\n    return x", "64 bits"),
        ("return Random(int(x)).next_float()", "64 bits"),
    ],
)
def test_a_shader_is_refused_at_the_line(tmp_path, body, reason):
    with pytest.raises(tidemill.CompileError) as caught:
        tidemill.load(write_game(tmp_path, GAME.format(body=body)))
    [found] = caught.value.diagnostics
    assert found.span.line == 3
    assert "`shine`" in found.message
    assert reason in found.message


def test_the_command_prints_each_shader(tmp_path):
    outcome = command("shaders", write_game(tmp_path, GAME.format(body="return x * x")))
    assert outcome.code == 0
    assert "// Vertex, shine" in outcome.out
    assert "@fragment" in outcome.out
