"""The processor's floating-point mode, which compiled code needs to be the standard one.

That is: round to nearest, keep subnormals and the bits of a NaN, and trap nothing. The mode
belongs to a thread, and any library in the process can change it. WebAssembly has only the one.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Register(NamedTuple):
    """How to get at the mode, in LLVM's text."""

    intrinsics: Mapping[str, tuple[str, str]]  # The result and the parameter of each.
    kind: str
    standard: int
    controls: int  # The bits that are not just a record of what has happened.
    read: Sequence[str]  # Into `%mode`. It goes first in a function.
    write: Sequence[str]  # From `{}`.

    def writing(self, value: object) -> list[str]:
        """Return the instructions that set the mode."""
        return [line.format(value) for line in self.write]


_FPCR = Register(
    {"@llvm.aarch64.get.fpcr": ("i64", ""), "@llvm.aarch64.set.fpcr": ("void", "i64")},
    "i64",
    standard=0,
    controls=-1,
    read=["%mode = call i64 @llvm.aarch64.get.fpcr()"],
    write=["call void @llvm.aarch64.set.fpcr(i64 {})"],
)
_MXCSR = Register(
    {"@llvm.x86.sse.stmxcsr": ("void", "ptr"), "@llvm.x86.sse.ldmxcsr": ("void", "ptr")},
    "i32",
    standard=0x1F80,
    controls=0xFFC0,
    read=[
        "%register = alloca i32",
        "call void @llvm.x86.sse.stmxcsr(ptr %register)",
        "%mode = load i32, ptr %register",
    ],
    write=["store i32 {}, ptr %register", "call void @llvm.x86.sse.ldmxcsr(ptr %register)"],
)


def register_of(triple: str) -> Register | None:
    """Return a target's register, if it has one."""
    return {"aarch64": _FPCR, "arm64": _FPCR, "x86_64": _MXCSR}.get(triple.partition("-")[0])


def entry_guard(register: Register, result: str, itself: str) -> list[str]:
    """Begin an entry: in any other mode, it sets the standard one around a call of `itself`.

    LLVM does not know that arithmetic depends on the mode, and only a call keeps the two in order.
    """
    kind, has_value = register.kind, result != "void"
    return [
        *register.read,
        f"%controls = and {kind} %mode, {register.controls}",
        f"%is_standard = icmp eq {kind} %controls, {register.standard}",
        "br i1 %is_standard, label %standard, label %other",
        "other:",
        *register.writing(register.standard),
        f"{'%again = ' * has_value}call {result} {itself} noinline cold",
        *register.writing("%mode"),
        f"ret {result}{' %again' * has_value}",
        "standard:",
    ]


def switch_module(register: Register) -> str:
    """Write the C functions `make_standard`, which returns the old mode, and `restore`."""
    kind, intrinsics = register.kind, register.intrinsics.items()
    return "\n".join(
        [
            *(f"declare {result} {name}({takes})" for name, (result, takes) in intrinsics),
            f"define {kind} @make_standard() nounwind {{",
            *register.read,
            *register.writing(register.standard),
            f"ret {kind} %mode\n}}",
            f"define void @restore({kind} %old) nounwind {{",
            *register.read,
            *register.writing("%old"),
            "ret void\n}",
        ]
    )
