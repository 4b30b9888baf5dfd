"""Building the engine's modules, each of which compiles whole or not at all."""

import pytest

from tidemill import engine
from tidemill.compiler.backend.llvm import target as targets
from tidemill.compiler.build import build_unit
from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.runtime.build.units import unit
from tidemill.tools.prebuild import engine_modules

TARGET = targets.baseline(targets.host())
HEAD = "import os\nfrom tidemill.engine.core.primitives.marks import mark\n"
PYTHON_ONLY = {
    "body": "def size(path: str) -> int:\n    return os.stat(path).st_size\n",
    "signature": "def count(**named: int) -> int:\n    return len(named)\n",
}


@pytest.mark.parametrize("module", engine_modules())
def test_every_module_builds(module):
    assert unit(module, TARGET).code


@pytest.mark.parametrize("part", PYTHON_ONLY)
def test_a_function_must_compile_unless_it_is_marked_host(part, tmp_path, monkeypatch):
    (tmp_path / f"unmarked_{part}.py").write_text(HEAD + PYTHON_ONLY[part])
    (tmp_path / f"marked_{part}.py").write_text(f"{HEAD}@mark(host=True)\n{PYTHON_ONLY[part]}")
    monkeypatch.setattr(engine, "__path__", [*engine.__path__, str(tmp_path)])
    with pytest.raises(CompileError, match=rf"unmarked_{part}\.py:\d"):
        build_unit(f"tidemill.engine.unmarked_{part}", TARGET)
    assert build_unit(f"tidemill.engine.marked_{part}", TARGET).code
