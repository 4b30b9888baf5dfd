"""Typed characters as text. It is a module of its own, so that linking it says who reads them."""

from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Ptr


def typed_text(codes: Ptr[int32], count: int) -> str:
    return "".join([chr(codes[index]) for index in range(count)])
