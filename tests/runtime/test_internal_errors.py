"""A fault of Tidemill's own says so, at the game's line, with no traceback."""

import pytest

import tidemill
from tests.games import write_game
from tidemill.compiler.backend.llvm.operations import Operations
from tidemill.compiler.check.python.statements import loops
from tidemill.compiler.game import validation
from tidemill.tools import cli

GAME = """
    @singleton
    class Tally:
        count: int = 1

    @system
    def add(tally: Tally) -> None:
        tally.count += 1
        while tally.count < 99:
            tally.count ^= tally.count + 12345
"""


def broken(*arguments):
    raise AssertionError("out of order\nand more")


def only_for_the_game(original, instead):
    def operate(self, node, values):
        is_it = node.operation == "xor" and self.function.symbol.startswith("game.add")
        return instead() if is_it else original(self, node, values)

    return operate


@pytest.fixture
def path(tmp_path, monkeypatch):
    tidemill.load(write_game(tmp_path, GAME, "sound.py"))  # The engine is built before it breaks.
    monkeypatch.delenv("TIDEMILL_TRACEBACK")
    return write_game(tmp_path, f"{GAME}# Not from the cache: {tmp_path}".replace("\n#", "\n    #"))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "lines"),
    [
        (loops, "check_while", broken, [9]),
        (validation, "plan_routine", broken, [2, 3, 6, 7]),
        (Operations, "operate", only_for_the_game(Operations.operate, broken), [7]),
        (Operations, "operate", only_for_the_game(Operations.operate, lambda: "nonsense"), [7]),
    ],
    ids=["checker", "world", "back end", "LLVM"],
)
def test_each_stage_names_the_line_in_hand(path, monkeypatch, capsys, owner, name, fault, lines):
    monkeypatch.setattr(owner, name, fault)
    assert cli.main(["check", str(path)]) == 1
    report = capsys.readouterr().err
    assert any(f"game.py:{line}:" in report for line in lines), report
    assert "compiling this line" in report and "our fault" in report and "Traceback" not in report


def test_the_traceback_is_there_for_the_asking(path, monkeypatch):
    monkeypatch.setattr(loops, "check_while", broken)
    monkeypatch.setenv("TIDEMILL_TRACEBACK", "1")
    with pytest.raises(AssertionError, match="out of order"):
        cli.main(["check", str(path)])


def test_a_fault_outside_the_compiler_takes_one_line(monkeypatch, capsys):
    monkeypatch.delenv("TIDEMILL_TRACEBACK")
    assert cli.reporting(broken) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "AssertionError: out of order" in line and "our fault" in line
