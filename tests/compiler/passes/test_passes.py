"""Each pass, as source against printed IR.

A case is a game, and then a section for each pass, headed `--- PASS`, with some of the functions
that `tidemill check --dump PASS` prints. `TIDEMILL_UPDATE_CASES=1` rewrites those functions.
"""

import os
import re
from pathlib import Path

import pytest

from tests.games import write_game
from tidemill.compiler.backend.llvm.target import WEB
from tidemill.compiler.pipeline import PASSES, dump
from tidemill.runtime.build.compiling import check_game
from tidemill.runtime.build.manifest import Request
from tidemill.runtime.build.sources import find_sources
from tidemill.tools import cli

CASES = sorted(Path(__file__).with_name("cases").glob("*.txt"))


def parts_of(case):
    source, *rest = re.split(r"^--- (\w+)\n", case.read_text(), flags=re.M)
    return source, dict(zip(rest[::2], rest[1::2]))


def names_in(text):
    return re.findall(r"^function ([^(\n]+)", text, re.M)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_pass_gives_the_expected_ir(case, tmp_path):
    source, expected = parts_of(case)
    path = write_game(tmp_path, f"\n{source}", f"game{Path(case.stem).suffix}")
    found = {}
    for name, text in expected.items():
        # One target, so that sizes and the number of lanes are the same on every machine.
        whole = dump(check_game(Request(find_sources(path), (), None), WEB, last=name))
        chosen = [each for each in whole.split("\n\n") if names_in(each)[0] in names_in(text)]
        assert chosen
        found[name] = "".join(f"{each}\n" for each in chosen)
    if os.environ.get("TIDEMILL_UPDATE_CASES"):
        case.write_text(source + "".join(f"--- {name}\n{text}" for name, text in found.items()))
    else:
        assert found == expected


def test_every_pass_has_a_case():
    assert {name for case in CASES for name in parts_of(case)[1]} == set(PASSES)


def test_check_dumps_a_pass_and_lists_them_for_an_unknown_one(tmp_path, capsys):
    path = str(write_game(tmp_path, "\n@start\ndef begin() -> None:\n    print(1)\n"))
    assert cli.main(["check", "--dump", "check", path]) == 0
    assert "function game.begin() -> None {" in capsys.readouterr().out
    assert cli.main(["check", "--dump", "nothing", path]) == 2
    assert ", ".join(PASSES) in capsys.readouterr().err


def test_a_game_with_a_mistake_is_not_dumped(tmp_path, capsys):
    path = str(write_game(tmp_path, "\n@start\ndef begin() -> None:\n    print(missing)\n"))
    assert cli.main(["check", "--dump", "check", path]) == 1
    printed = capsys.readouterr()
    assert "missing" in printed.err and not printed.out
