"""Calling linked code."""

import weakref

from tests.support import compile_functions


def double(number: int) -> int:
    return 2 * number


def test_a_bound_function_keeps_the_memory_that_a_failure_is_written_to():
    thread = compile_functions(double)
    function, trace = thread.bind("double"), weakref.ref(thread.context.trace)
    del thread
    assert function(4) == 8
    assert trace() is not None
