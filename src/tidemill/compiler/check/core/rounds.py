"""Checking a build again and again, until its uses say nothing new about its types."""

from collections.abc import Callable
from typing import TypeVar

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.syntax.diagnostics import AlreadyReported, CompileError, Refusal

T = TypeVar("T")

MOST_ROUNDS = 40


def in_rounds(program: Program, attempt: Callable[[Program], T]) -> T:
    """Return what `attempt` gives in the first round that is not provisional."""
    for _ in range(MOST_ROUNDS - 1):
        try:
            return attempt(program)
        except (CompileError, Refusal, AlreadyReported):
            if not program.learnt.next_round():
                raise
        program = program.successor()
    return attempt(program)
