"""Generated code calls only what the linker binds, on every desktop."""

import struct

import pytest

from tests.games import write_game
from tidemill.compiler.backend.llvm.machine_code import generate
from tidemill.compiler.backend.llvm.target import DESKTOPS, WEB, Target, baseline
from tidemill.runtime.build.compiling import compile_game
from tidemill.runtime.build.manifest import Request
from tidemill.runtime.build.sources import find_sources

DEMOTE_PAIR = b"\xfd\x5e"  # The opcode of `f32x4.demote_f64x2_zero`.
GAME = """
import math

@component
class Body:
    position: float3
    wide: double = 1.5
    count: int = 7

@system
def move(body: Body, time: Time) -> None:
    body.position = floor(body.position % 3.0) + sin(time.t) * rint(body.position)
    body.wide = math.fmod(body.wide**0.5, 2) + math.ceil(body.wide) + body.count // 3
    body.count = int(body.wide) * body.count % 11 + body.count.bit_count()
    print(f"{body}", sorted([body.wide, 2.0]))
"""


def undefined_symbols(elf):
    start, size, count = struct.unpack_from("<Q10xHH", elf, 0x28)
    sections = [struct.unpack_from("<4xI16xQQI", elf, start + n * size) for n in range(count)]
    [(_, offset, length, names)] = [section for section in sections if section[0] == 2]
    text = elf[sections[names][1] :]
    symbols = struct.iter_unpack("<I2xH16x", elf[offset : offset + length])
    return {
        text[name : text.index(0, name)].decode() for name, home in symbols if name and not home
    }


@pytest.mark.parametrize(
    "target", [t for t in DESKTOPS if "apple" not in t.triple and "v3" not in t.cpu], ids=str
)
def test_a_game_needs_no_library_but_the_bound_functions(tmp_path, target):
    built = compile_game(Request(find_sources(write_game(tmp_path, GAME)), (), None), target).built
    engine = {symbol for symbols in built.needs.values() for symbol in symbols} | set(built.foreign)
    assert engine
    assert undefined_symbols(built.code) - engine <= {"memcpy", "memmove", "memset", "__chkstk"}


def test_machines_of_one_family_share_the_engine():
    assert baseline(Target("arm64-apple-darwin23.1.0", "apple-m3", "")) in DESKTOPS
    assert baseline(Target("x86_64-pc-windows-msvc", "nehalem", "+sse4.2,-avx2")).cpu == "x86-64-v2"
    assert [baseline(target) for target in DESKTOPS] == list(DESKTOPS)


@pytest.mark.parametrize("count", [2, 4, 16])
def test_wasm_narrows_doubles_two_at_a_time(count):
    wide, narrow = f"<{count} x double>", f"<{count} x float>"
    text = f"""
        define void @narrow(ptr %from, ptr %to) {{
          %"the doubles" = load {wide}, ptr %from
          %1 = fptrunc {wide} %"the doubles" to {narrow}
          store {narrow} %1, ptr %to
          ret void
        }}"""
    assert generate(text, WEB).code.count(DEMOTE_PAIR) == count // 2
