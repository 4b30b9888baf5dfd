"""The verifier refuses each kind of malformed IR, and runs after every pass."""

import pytest

from tests.games import write_game
from tidemill.compiler import pipeline
from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import FLOAT32, INT, NONE
from tidemill.compiler.ir.verifier import MalformedError, verify
from tidemill.runtime.build.compiling import check_game
from tidemill.runtime.build.manifest import Request
from tidemill.runtime.build.sources import find_sources

ONE, HALF, X, LABEL = ir.integer(1), ir.Const(FLOAT32, 0.5), ir.Local(INT, "x"), ir.Label()
CALLEE = ir.Function("callee", [X], INT)
GENERATOR = ir.Make(types.Generator(CALLEE), [ONE])


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        (ir.Do(ir.Prim(INT, Op.ADD, [ONE, HALF])), "a `float32` where a `int` belongs"),
        (ir.Do(ir.Prim(types.BOOL, Op.LT, [ONE])), "1 values where 2 belong"),
        (ir.Assign(ONE, ONE), "not a place"),
        (ir.Assign(X, HALF), "a `float32` where"),
        (ir.If(ONE, []), "where a `bool` belongs"),
        (ir.Block(ir.Label(), [ir.Block(LABEL, []), ir.Leave(LABEL)]), "not around it"),
        (ir.Do(ir.Call(INT, CALLEE, [HALF])), "a `float32` where"),
        (ir.Do(ir.Call(FLOAT32, CALLEE, [ONE])), "a `float32` where"),
        (ir.Do(ir.Call(INT, ONE, [])), "not code"),
        (ir.Do(ir.Deref(INT, ONE)), "looks through a `int`"),
        (ir.Return(ONE), "where a `None` belongs"),
        (ir.Each(GENERATOR, X, []), "not been inlined"),
    ],
)
def test_malformed_ir_is_refused(step, problem):
    with pytest.raises(MalformedError, match=f"after `test`.*{problem}"):
        verify(ir.Function("broken", [], NONE, [step]), "test", is_inlined=True)


def test_a_faulty_pass_is_named(tmp_path, monkeypatch):
    def faulty(unit):
        unit.roots[0].body = [ir.Leave(LABEL)]

    monkeypatch.setenv("TIDEMILL_CHECKED", "1")
    monkeypatch.setenv("TIDEMILL_TRACEBACK", "1")
    monkeypatch.setitem(pipeline.PASSES, "unboxing", faulty)
    path = write_game(tmp_path, "\n@start\ndef begin() -> None:\n    print(1)\n")
    with pytest.raises(MalformedError, match="after `unboxing`"):
        check_game(Request(find_sources(path), (), None), host())
