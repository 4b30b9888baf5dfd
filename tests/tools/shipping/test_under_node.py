"""Under wasm32, a game prints what it does natively and reaches the same hash."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.games import write_game
from tests.playing import tidemill
from tests.tools.shipping import needs
from tidemill.runtime.build.manifest import Request
from tidemill.runtime.build.sources import find_sources
from tidemill.tools.commands.examples import examples
from tidemill.tools.web.interface import SCRIPTS, describe
from tidemill.tools.web.linking import compile_for_web, link

pytestmark = [pytest.mark.slow, needs.LINKER, needs.NODE]
TESTS = Path(__file__).parents[2]
TIDE_CASES = [*TESTS.glob("engine/world/cases/*.tide"), *TESTS.glob("tide/games/*.tide")]
PYTHON_CASES = [
    *TESTS.glob("engine/library/conformance/*.py"),
    *TESTS.glob("engine/library/modules/*.py"),
    *TESTS.glob("engine/library/programs/*.py"),
]
DRIFT = """
@component
class Body:
    position: float3
    turn: quaternion
    wide: double = 1.5
    names: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)

@start
def begin() -> None:
    for index in range(50):
        spawn(Body(float3(index, 1, 2), quaternion(1, 2, 3, index)))

@system
def move(body: Body, time: Time) -> None:
    x = atan2(body.position.y, sin(body.position.x * 40)) + pow(abs(body.position.z), 0.7)
    body.position = float3(x, body.position.x, body.position.y)
    body.turn = normalize(mul(body.turn, quaternion(x, 0.5, 0.25, 1)))
    body.wide = body.wide**0.5 + x * x
    if time.tick % 500 == 0:
        body.names = body.names[-2:] + [f"é{body.wide}"]
        body.counts[f"{x:.1f}"] = time.tick * 0x1234_5678_9ABC // 1_000_003
    if time.tick == 9999:
        print(body)
"""
MIXED = """
@component
class Mote:
    height: float32
    speed: float32

@start
def begin() -> None:
    for _ in range(9001):
        spawn(Mote(Random.next_float(0, 9), Random.next_float(-3, 3)))

@system
def fall(entity: Entity, mote: Mote, time: Time) -> None:
    mote.speed -= 9.8 * time.dt
    mote.height += mote.speed * time.dt
    if mote.height < 0:
        entity.destroy()

@system
def sway(mote: Mote, time: Time) -> None:
    for step in range(3):
        mote.speed += (mote.height - step) * time.dt
"""
DEEP = """
def descend(depth: int) -> int:
    room = [float4(depth), float4(1)]
    return descend(depth + 1) + len(f"{room[depth % 2]}")

@component
class Diver: ...

@start
def begin() -> None:
    spawn(Diver())

@system
def dive(diver: Diver, time: Time) -> None:
    if time.tick == 2:
        print(descend(0))
"""
# Blocks of random sizes come and go. Each must start clear, and keep what it is filled with.
CHURN = """
import { readFileSync } from "node:fs";
const [scripts, description] = process.argv.slice(1);
const { Engine } = await import(scripts + "/engine.js");
const engine = new Engine(JSON.parse(description));
await engine.open(readFileSync(0), 0);
let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const holds = ({ address, size }, byte) => engine.bytes(address, size).every((b) => b === byte);
const blocks = Array.from({ length: 200 }, () => ({ address: 0, size: 0, byte: 0 }));
const sizes = [];
for (let step = 0; step < 40000; step++) {
  const block = blocks[below(blocks.length)];
  if (!holds(block, block.byte)) throw new Error("a block was overwritten");
  engine.call.release(block.address);
  block.size = below(1 << below(17));
  block.address = engine.allocate(block.size);
  if (block.address % 16 || !holds(block, 0)) throw new Error("a block is not aligned and clear");
  engine.bytes(block.address, block.size).fill((block.byte = 1 + below(255)));
  if (step % 10000 === 0) sizes.push(engine.data.byteLength);
}
console.log(JSON.stringify([sizes, engine.call.allocate(2 ** 40), engine.call.allocate(-1)]));
"""


def both_ways(game, *flags):
    native = tidemill("sim", game, "--hash", *flags)
    assert tidemill("sim", game, "--hash", "--target", "wasm32", *flags) == native
    return native


def test_trigonometry_and_containers_give_the_native_hash(tmp_path):
    game = write_game(tmp_path, DRIFT)
    assert len(both_ways(game, "--ticks", 10_000, "--seed", 7).lines) == 51
    assert both_ways(game, "--ticks", 5, "--self-check").code == 0


def test_vectors_of_both_widths_and_their_flags_give_the_native_hash(tmp_path):
    assert both_ways(write_game(tmp_path, MIXED), "--ticks", 60).code == 0


def test_runaway_recursion_gives_the_native_traceback(tmp_path):
    outcome = both_ways(write_game(tmp_path, DEEP), "--ticks", 5)
    assert "of `dive` for Entity(" in outcome.err
    assert "RecursionError" in outcome.err


def test_the_allocator_reuses_what_is_freed(tmp_path):
    request = Request(find_sources(write_game(tmp_path, DRIFT)), (), None)
    module = link(compile_for_web(request).built, [])
    words = ["-e", CHURN, SCRIPTS.as_uri(), json.dumps(describe(module))]
    command = ["node", "--input-type=module", *words]
    sizes, huge, negative = json.loads(subprocess.check_output(command, input=module.code))
    assert sizes[-1] - sizes[0] <= 4 << 20
    assert huge == negative == 0


@pytest.mark.parametrize("name", examples())
def test_an_example_gives_the_native_hash(name):
    assert both_ways(examples()[name], "--ticks", 10_000).code == 0


@pytest.mark.parametrize("case", sorted(TIDE_CASES), ids=lambda path: path.stem)
def test_a_tide_case_prints_the_same(case):
    assert both_ways(case, "--ticks", 8).code == 0


@pytest.mark.parametrize("case", sorted(PYTHON_CASES), ids=lambda path: path.stem)
def test_a_python_case_prints_the_same(case, tmp_path):
    (tmp_path / "case.py").write_bytes(case.read_bytes())
    game = write_game(tmp_path, "\nimport case\n@start\ndef begin() -> None:\n    case.main()\n")
    assert both_ways(game).code == 0
