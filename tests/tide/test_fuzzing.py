"""Mutated programs either compile to valid LLVM IR or are refused with a diagnostic."""

import random
import re
from pathlib import Path

import pytest
from llvmlite import binding

from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.build import module_writer
from tidemill.compiler.check.languages import new_program
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.game.declaring.tide.loading import declare
from tidemill.compiler.pipeline import assemble
from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.compiler.syntax.source import Source

SOURCES = sorted(Path(__file__).parent.glob("*/*.tide"))
TOKEN = re.compile(r"\s+|\w+|[^\w\s]")
FRONT = PythonFront()


def mutated(text, chance):
    """Drop, repeat or move a token, or swap a word for another so that it still parses."""
    tokens = TOKEN.findall(re.sub(r"//.*", "", text))
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    for _ in range(chance.choice((1, 1, 2, 4))):
        here, there = chance.randrange(len(tokens)), chance.randrange(len(tokens))
        if chance.random() < 0.75:
            tokens[chance.choice(words)] = tokens[chance.choice(words)]
        else:
            tokens[here] = chance.choice(("", tokens[here] * 2, tokens[there]))
    return "".join(tokens)


def build(text):
    if "scene Main" not in text:
        text += "\nscene Main;\nsystem Run() { Test(); }"
    try:
        declarations = declare([Source("game.tide", text)], FRONT, ["DEBUG"])
        game = assemble(new_program(python=FRONT), declarations)
    except CompileError as error:
        blamed = [found.span.source.path for found in error.diagnostics]
        assert set(blamed) == {"game.tide"}, str(error)
        return
    written = module_writer(game.checked, host()).write((), {"entry": game.entry}, "load")
    binding.parse_assembly(written.text()).verify()


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_a_mutated_program_is_built_or_explained(path):
    chance, text = random.Random(path.stem), path.read_text("utf-8")
    for _ in range(6):
        build(mutated(text, chance))


@pytest.mark.parametrize(
    "statement",
    [
        "var a = " + "(" * 190 + "1" + ")" * 190 + ";",
        "var a = 1" + " + Math.Abs(2)" * 190 + ";",
        "var a = " + "Math.Abs(" * 90 + "1" + ")" * 90 + ";",
        "var a = Random.NextBool(); " + 'if (a) Debug.Log("x"); else ' * 190 + "return;",
        "mut List<int> a = [0]; a[0] = " + "a[" * 90 + "0" + "]" * 90 + ";",
    ],
    ids=["parentheses", "sum", "calls", "branches", "indexes"],
)
def test_the_deepest_nesting_that_is_allowed_builds(statement):
    declarations = declare(
        [Source("a.tide", f"scene Main; system A() {{ {statement} }}")], FRONT, []
    )
    game = assemble(new_program(python=FRONT), declarations)
    assert module_writer(game.checked, host()).write((), {"entry": game.entry}, "load")
