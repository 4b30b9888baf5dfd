"""Which checker reads each language. Making a `Program` here ties the checker's layers together."""

from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.intrinsics import primitives, reflection, rolling  # noqa: F401
from tidemill.compiler.check.python import (  # noqa: F401
    builtins,
    by_name,
    error_arguments,
    forwarded,
)
from tidemill.compiler.check.python.checker import PythonChecker
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.syntax.symbols import PYTHON, Language

# A class is described with the subclasses that have been imported, which must not vary by build.
from tidemill.engine.core.containers import dicts, lists  # noqa: F401


def _checker_for(language: Language) -> type[Checker]:
    if language is PYTHON:
        return PythonChecker
    from tidemill.compiler.check.tide.checker import TideChecker  # A Python game never loads it.

    return TideChecker


def new_program(
    pointer_size: int = 8, python: PythonFront | None = None, unit: str = ""
) -> Program:
    return Program(_checker_for, python or PythonFront(), pointer_size, unit)
