"""Python that is too large or too deep is refused, and what is within the limits compiles."""

import pytest

import tidemill
from tests.games import write_game
from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.syntax.limits import DEEPEST, LARGEST_FILE
from tidemill.runtime.build.compiling import compile_game
from tidemill.runtime.build.manifest import Request
from tidemill.runtime.build.sources import find_sources

HEAD = "\n@system\ndef deep(time: Time) -> None:\n    x = time.tick\n"


def sum_of(count):
    return HEAD + f"    print({' + '.join(['x'] * count)})\n"


def branches(count):
    return (
        HEAD
        + "    if x < 0: pass\n"
        + "".join(f"    elif x == {n}: x += 1\n" for n in range(count))
    )


def calls(count):
    return HEAD + f"    print(str(x){'.strip()' * (count // 2)})\n"


@pytest.mark.parametrize("make", [sum_of, branches, calls])
def test_code_within_the_limit_compiles(tmp_path, make):
    sources = find_sources(write_game(tmp_path, make(DEEPEST - 5)))
    assert compile_game(Request(sources, (), None), host()).built.code


@pytest.mark.parametrize("make", [sum_of, branches, calls])
@pytest.mark.parametrize("count", [DEEPEST + 5, 2 * DEEPEST])
def test_deeper_code_is_refused_at_its_line(tmp_path, make, count):
    with pytest.raises(tidemill.CompileError, match=r"game.py:\d+:.* nests more than 200 deep"):
        tidemill.load(write_game(tmp_path, make(count)))


@pytest.mark.parametrize("make", [sum_of, branches])
def test_code_too_deep_for_cpython_is_refused(tmp_path, make):
    with pytest.raises(tidemill.CompileError, match=r"game.py:\d+:.* nests "):
        tidemill.load(write_game(tmp_path, make(40_000)))


@pytest.mark.parametrize("large", ["main.py", "table.py"])
def test_a_file_that_is_too_large_is_refused(tmp_path, large):
    (tmp_path / "main.py").write_text("import table\n")
    (tmp_path / large).write_text("#" * (LARGEST_FILE + 1))
    with pytest.raises(tidemill.CompileError, match=f"{large}:1:.* larger than 8 MiB"):
        tidemill.load(tmp_path)
