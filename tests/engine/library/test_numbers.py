"""Arithmetic gives CPython's answer, or raises `OverflowError` where that needs over 64 bits."""

import itertools
import math
import random

import pytest

from tests.support import compile_functions, module_from, output_of, printed
from tidemill import CompileError

EDGES = [0, 1, -1, 2, -3, 63, 64, 2**31, 3037000500, -(2**32), 2**62, 2**63 - 1, -(2**63)]
REALS = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 750.0, 1e19, 1e300, math.inf, -math.inf, math.nan]
# In each, only the last operation can overflow.
INTEGERS = [
    *("a + b", "a - b", "a * b", "-a", "abs(a)", "a // b", "a % b", "a**2", "sum([a, b])"),
    *("a << b % 70", "a ** (b % 70)", "int(str(a) + str(b % 10))", "math.factorial(a % 25)"),
    *("(a * b + c) & 0xFFFFFFFF", "(a * 31 + b) % 2**64", "(a * b - c) % 1024", "-a % 7"),
    *("(a * b + c) % (2**61 - 1)", "(a * a - b) % c", "a ** (b % 99) % c", "(a << b % 99) % c"),
    *("(a ^ a << 13 ^ b * c) & (1 << BITS) - 1", "(a * b) & c", "(a * b) % MODULUS >> 60"),
    *("((a & 2**64 - 1) * 6364136223846793005 + b) % c", "((a * b) % 2**64 >> 40) - 2**30"),
    *("uint32(a * b)", "uint64(a * b + c)", "a >> b % 99 & 1 << c % 99"),
]
FLOATS = [
    *("a / b", "a // b", "a % b", "divmod(a, b)", "int(a)", "round(a)", "math.floor(a)"),
    *("math.sqrt(a)", "math.fmod(a, b)", "abs(a) ** b > 1", "math.pow(a, b) > 1"),
    *(f"math.{name}(a) > 0.3" for name in "sin acos log log10 log1p exp cosh".split()),
]
FUNCTION = """
def {kind}_{index}(a: {kind}, b: {kind}, c: {kind}) -> None:
    try:
        print({expression})
    except ZeroDivisionError:
        print("ZeroDivisionError")
    except OverflowError:
        print("OverflowError")
    except ValueError:
        print("ValueError")
"""
CASES = {
    f"{kind}_{index}": FUNCTION.format(kind=kind, index=index, expression=expression)
    for kind, expressions in (("int", INTEGERS), ("float", FLOATS))
    for index, expression in enumerate(expressions)
}
TOP = "import math\nfrom tidemill import uint32, uint64\nBITS, MODULUS = 64, 2**64\n"


@pytest.fixture(scope="module")
def answers():
    module = module_from(TOP + "".join(CASES.values()))
    thread = compile_functions(*(getattr(module, name) for name in CASES), trusted=False)

    def both(name, cases):
        calls = thread.bind(name), getattr(module, name)
        return [printed(lambda f=f: [f(*each) for each in cases]).splitlines() for f in calls]

    return both


def held(answer, is_unsigned=False):
    """Return what CPython printed, as 64 bits would have it."""
    is_whole = answer.lstrip("-").isdigit()
    fits = not is_whole or -(2**63) <= int(answer) < 2 ** (63 + is_unsigned)
    return answer if fits else "OverflowError"


@pytest.mark.parametrize("expression", INTEGERS)
def test_integers_are_exact_or_raise(answers, expression):
    dice = random.Random(1)
    cases = [(a, b, dice.choice(EDGES[:-1])) for a, b in itertools.product(EDGES, repeat=2)]
    cases += [[dice.getrandbits(dice.randrange(1, 64)) - 9 for _ in "abc"] for _ in range(200)]
    found, exact = answers(f"int_{INTEGERS.index(expression)}", cases)
    is_unsigned = any(word in expression for word in ("2**64", "BITS", "uint64"))
    for case, given, wanted in zip(cases, found, exact, strict=True):
        # A negative mask keeps the high bits, so what it is given must fit.
        if not (expression.endswith("& c") and case[2] < 0 and given == "OverflowError"):
            assert given == held(wanted, is_unsigned), case


@pytest.mark.parametrize("expression", FLOATS)
def test_floats_raise_where_cpython_does(answers, expression):
    cases = [(a, b, 0.0) for a, b in itertools.product(REALS, repeat=2)]
    found, exact = answers(f"float_{FLOATS.index(expression)}", cases)
    for case, given, wanted in zip(cases, found, exact, strict=True):
        assert given == held(wanted), case


def test_widths_mix_as_documented():
    assert output_of("""
        import math
        from dataclasses import dataclass
        from tidemill import PI, double2, float2, float32, int2, lerp, uint32, uint64

        THIRD = 1 / 3

        @dataclass
        class State:
            narrow: uint32
            wide: uint64

        def main() -> None:
            one, zero, n = float("1"), float32("0"), int("3")
            lane = float2(one, 2).x
            print(lane / 3, lane * THIRD, lane / (one * 3), one / n, 1 / n, one * PI)
            print(max(lane, 0.1) / 3, lerp(zero, lane, THIRD), (lane if n else 0.1) / 3)
            print(float2(1, 0) * (one / 3), int2(1, 0) / n, double2(1, 0) * (one / 3))
            print(one / zero, math.sqrt(zero - 1), double2(1, 0) / (one - 1), int2(1, 0) / (n - 3))
            print(2**-n, 2 ** (n - 4) * one)
            state = State(2**32 - 1, 2**64 - 1)
            state.narrow = state.narrow * 2654435761 * n
            state.wide *= 3
            print(state)
    """).splitlines() == [
        "0.33333334 0.33333334 0.3333333333333333 0.3333333333333333 0.3333333333333333 "
        "3.141592653589793",
        "0.33333334 0.33333334 0.33333334",
        "float2(0.33333334, 0.0) float2(0.33333334, 0.0) double2(0.3333333333333333, 0.0)",
        "inf nan double2(inf, nan) float2(inf, nan)",
        "0.125 0.5",
        f"State(narrow={(2**32 - 1) * 2654435761 * 3 % 2**32}, wide={2**64 - 3})",
    ]


def test_an_int_refuses_an_unsigned_number_that_it_cannot_hold():
    assert "uint64" in output_of("""
        def scrambled(seed: int) -> int:
            return (seed - 2) % 2**64

        def main() -> None:
            try:
                print(scrambled(1))
            except OverflowError as error:
                print(error)
    """)


def test_an_inferred_field_becomes_unsigned_to_hold_a_masked_state():
    assert output_of("""
        class Dice:
            def __init__(self, seed: int) -> None:
                self.state = seed

        def main() -> None:
            dice = Dice(1)
            dice.state = (dice.state - 2) % 2**64
            print(dice.state)
    """).split() == [str(2**64 - 1)]


def test_a_list_of_components_widens_to_be_passed_as_floats():
    assert output_of("""
        from tidemill import float2

        def middle(numbers: list[float]) -> float:
            return sum(numbers) / len(numbers)

        def main() -> None:
            points = [float2(1, 2), float2(2, 5)]
            xs = [point.x for point in points]
            ys = []
            ys.append(points[1].y)
            print(middle(xs), middle(ys), middle([points[0].y]))
    """).split() == ["1.5", "5.0", "2.0"]


def test_a_float_parameter_cannot_be_tested_for_int():
    with pytest.raises(CompileError, match="is_integer"):
        output_of("""
            def is_whole(amount: float) -> bool:
                return isinstance(amount, int)

            def main() -> None:
                print(is_whole(1))
        """)
