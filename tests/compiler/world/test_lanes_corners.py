"""Code that is awkward to run in lanes gives what it does with lanes switched off."""

import pytest

import tidemill
from tests.games import write_game
from tests.support import printed
from tidemill.compiler.passes.lanes import widening
from tidemill.compiler.passes.rows import loops

PYTHON = """
    ODD = (float("nan"), float("inf"), -1e30, 3e9, 300.7, -0.0, -200.5)

    @component
    class Row:
        n: int32
        x: float = 0.0
        total: int = 0
        byte: uint8 = 0
        either: int | float2 | None = None

    @singleton
    class Shared:
        flag: bool = True
        numbers: list[int] = field(default_factory=lambda: [1, 2, 3])
        empty: list[int] = field(default_factory=list)
        last: int | None = None

    def told(n: int) -> bool:
        print(n)
        return n % 2 == 0

    @system
    def convert(r: Row) -> None:
        r.byte, r.total = uint8(ODD[r.n % 7]), r.total + int32(ODD[r.n % 6])

    @system
    def choose(r: Row) -> None:
        r.either = r.n if r.n % 4 == 0 else float2(r.x, 1) if r.n % 4 == 1 else None
        if isinstance(r.either, float2):
            r.x += r.either.y

    @system
    def branch_on_what_no_lane_computes(r: Row, shared: Shared) -> None:
        if r.n % 13 == 0 and (told(r.n) if shared.flag else told(0)):
            return
        r.total += r.n // 3

    @system
    def spare_what_no_row_reaches(r: Row, shared: Shared) -> None:
        if r.n > 1000:
            r.total += shared.empty[r.n] + 5 // len(shared.empty)

    @system
    def see_what_earlier_rows_wrote(r: Row, shared: Shared) -> None:
        if r.n % 5 == 0:
            r.total += shared.last or 0
        if r.n % 23 == 0:
            shared.last = r.n

    @system
    def straggle(r: Row, shared: Shared) -> None:
        for outer in shared.numbers:
            for inner in range(40 if r.n % 9 == outer else r.n % 3):
                r.x = r.x * 0.5 + inner

    @start
    def begin() -> None:
        for index in range(157):
            spawn(Row(index * 7 % 101 - 20))
"""
TIDE = """
    enum Problem { Odd }
    component Row { int n; long total; int2 pair; }
    scene Main { }

    int Half(int n) fails Problem { if (n % 2 != 0) fail .Odd; return n / 2; }
    int Quarter(int n) fails Problem { return try Half(try Half(n)); }
    bool Split(int n, out int whole) { whole = n / 3; return n % 3 == 0; }
    void Swap(mut int a, mut int b) { var held = a; a = b; b = held; }

    system ReturnFromAResult(mut Row r) { r.total += Quarter(r.n) ?? -7; }
    system Divide(mut Row r) { r.total += r.n / (r.n % 3) + (-2147483647 - 1) / (r.n % 3 - 1); }
    system Lend(mut Row r)
    {
        if (Split(r.n, out var whole)) r.pair.x += whole;
        Swap(r.pair.x, r.pair.y);
    }

    event(Spawned) Begin(with Main)
    {
        for (mut var i = 0; i < 157; i++) Spawn(Row { n = i * 7 % 101 - 20 });
    }
"""


def outcome(game):
    match = game.match()
    output = printed(lambda: match.step(3))
    return output, [repr(match.get(each, "Row")) for each in match.entities("Row")]


@pytest.mark.parametrize(
    ("name", "source", "comment"),
    [("game.py", PYTHON, "#"), ("game.tide", TIDE, "//")],
    ids=["Python", "Tide"],
)
def test_lanes_change_no_result(tmp_path, monkeypatch, name, source, comment):
    monkeypatch.setattr(widening, "is_quicker", lambda *_: True)
    monkeypatch.setattr(loops, "needs_lanes", lambda *_: True)
    game = tidemill.load(write_game(tmp_path, source, name))
    assert game.schedule().count("  vectorised") == source.count("system")
    wide = outcome(game)
    monkeypatch.setattr(loops, "in_lanes", lambda *_: None)
    narrow = tidemill.load(write_game(tmp_path, f"{source}    {comment} Row by row.\n", name))
    assert wide == outcome(narrow)


@pytest.mark.parametrize(
    "work",
    [
        "while r.n % 2 == 0 and r.n > 0: r.n //= 2",
        "r.n = (r.n + 1) % (r.n + 7) + 99 // (r.n + 1)",
        "r.n = " + "".join(f"{n * n} if r.n == {n} else " for n in range(40)) + "r.n // 3",
    ],
    ids=["ragged loop", "variable divisors", "long chain"],
)
def test_what_is_slower_in_lanes_stays_out_of_them(tmp_path, work):
    source = f"""
        @component
        class Row:
            n: int32

        @system
        def step(r: Row) -> None:
            {work}
    """
    assert "  vectorised" not in tidemill.load(write_game(tmp_path, source)).schedule()


def test_calls_that_double_at_each_level_are_not_all_inlined(tmp_path, monkeypatch):
    levels = (f"def f{n + 1}(n: int) -> int: return f{n}(n) - f{n}(n + 1)\n" for n in range(12))
    source = f"""
def f0(n: int) -> int: return n
{"".join(levels)}
@component
class Row:
    n: int32
@system
def deep(r: Row) -> None:
    r.n = f12(r.n) // 3
"""
    monkeypatch.setattr(widening, "is_quicker", lambda *_: pytest.fail("all of it was flattened"))
    assert "deep" in tidemill.load(write_game(tmp_path, source)).schedule()
