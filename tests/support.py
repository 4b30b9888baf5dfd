"""Compiling and running small programs from tests."""

import contextlib
import importlib.util
import io
import itertools
import sys
import tempfile
import textwrap
from pathlib import Path

import tidemill
from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.build import build_object
from tidemill.compiler.check.core.operations import functions
from tidemill.compiler.check.core.reachability import finish
from tidemill.compiler.check.core.rounds import in_rounds
from tidemill.compiler.check.languages import new_program
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.syntax.diagnostics import CompileError, Refusal
from tidemill.runtime.native.library import Library

_folder = tempfile.TemporaryDirectory()
_numbers = itertools.count()


def compile_functions(*live, trusted=True, modules=()):
    """Link functions of numbers, and return a thread on which each is called by its name.

    With `trusted`, their module has the engine's rights.
    """
    first = new_program(python=PythonFront({f.__module__ for f in live} if trusted else ()))
    program, checked, entries = in_rounds(first, lambda program: _checked(program, live))
    return Library([build_object(program, checked, entries, host())], modules).thread()


def _checked(program, live):
    try:
        entries = {
            f.__name__: functions.plain_instance(program, program.python.symbol_of(f)) for f in live
        }
    except Refusal as refusal:
        raise CompileError([refusal.diagnostic]) from None
    return program, finish(program, entries.values()), entries


def compiled(function, trusted=True):
    """Return a function of numbers, compiled."""
    return compile_functions(function, trusted=trusted).bind(function.__name__)


def module_from(source):
    """Import source text as a new module."""
    name = f"program_{next(_numbers)}"
    path = Path(_folder.name, f"{name}.py")
    path.write_text(textwrap.dedent(source), encoding="utf-8")
    spec = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def printed(function):
    """Return what a call prints."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        function()
    return output.getvalue()


def played(game):
    """Return what three ticks of a new match print, and then its hash or its failure."""

    def play():
        try:
            match.step(3)
            print(match.hash())
        except tidemill.Failure as failure:
            print(failure)

    match = game.match()
    return printed(play)


def output_of(source, trusted=False):
    """Return what a program's `main()` prints when it is compiled."""
    return printed(compiled(module_from(source).main, trusted))


def cpython_output_of(source):
    return printed(module_from(source).main)
