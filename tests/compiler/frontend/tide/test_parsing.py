"""What the lexer and the parser make of text, and how they go on after a mistake."""

import random
import struct

import numpy as np
import pytest

from tidemill.compiler.frontend.tide import literals
from tidemill.compiler.frontend.tide.parser import parse
from tidemill.compiler.syntax.source import NOWHERE, Source


def problems_of(text, defines=()):
    problems = []
    parse(Source("game.tide", text), defines, problems)
    return [(problem.span.line, f"{problem.message}; {problem.fix}") for problem in problems]


def declared(text, defines=()):
    problems = []
    file = parse(Source("game.tide", text), defines, problems)
    assert not problems
    return [item.name.text for item in file.region.items]


@pytest.mark.parametrize(
    ("written", "value", "kind"),
    [
        ("255", 255, "int32"),
        ("0xFFFFFFFF", -1, "int32"),
        ("0x_1_0000_0000", 1 << 32, "int"),
        ("0b_1010", 10, "int32"),
        ("2147483648", 1 << 31, "int"),
        ("7L", 7, "int"),
        ("0xFFFFFFFFFFFFFFFF", -1, "int"),
        ("2f", 2.0, "float32"),
        (".5D", 0.5, "float"),
        ("1e100d", 1e100, "float"),
        ("0.1", float(np.float32(0.1)), "float32"),
        ("90deg", float(np.float32(90) * np.float32(0.017453292)), "float32"),
        # Just above a tie between two floats, which a detour through a double would lose.
        ("16777217.0000000001", 16777218.0, "float32"),
        ("16777217.0", 16777216.0, "float32"),
    ],
)
def test_numbers_take_their_type_from_how_they_are_written(written, value, kind):
    constant = literals.number(NOWHERE, written)
    assert (constant.value, constant.type.meaning.name) == (value, kind)


def test_every_float_reads_back_from_its_shortest_digits():
    chance = random.Random(1)
    for _ in range(2000):
        (value,) = struct.unpack("<f", struct.pack("<I", chance.randrange(0x7F800000)))
        written = np.format_float_scientific(np.float32(value), trim="0")
        assert literals.number(NOWHERE, written).value == value


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("var a = (int)b;", "write `int(x)`"),
        ("var a = new Tank();", "no `new`"),
        ("do { } while (a);", "no `do ... while`"),
        ("var a = b?.c;", "no `?.`"),
        ("a ??= 1;", "no `??=`"),
        ("var a = +1;", "no unary `+`"),
        ("a = b = 1;", "not a value"),
        ("if (a = 1) { }", "compare with `==`"),
        ("int a, b;", "one name"),
        ("var a;", "has no type"),
        ("a + 1;", "never used"),
        ("var tide_a = 1;", "reserved"),
        ("var default = 1;", "reserved word"),
        ('var a = "\\t";', "no escape"),
        ('var a = "open;', "never closed"),
        ('var a = $"{b";', "never closed"),
        ('var a = $"{b,5}";', "no alignment"),
        ('var a = $"{b ? 1 : 2}";', "parentheses"),
        ("var a = 'ab';", "exactly one"),
        ("var a = 1_;", "not a number"),
        ("var a = 0x1Gdeg;", "not a number"),
        ("var a = 18446744073709551616;", "64 bits"),
        ("var a = 1e39;", "too large"),
        ("var größe = 1;", "ASCII"),
        ("var a = b switch { 1 => 2 };", "ends with `_`"),
        ("int[] a;", "needs a length"),
        ("F(mut a);", "not written at a call"),
        ("const int A = 1;", "top level"),
        ("var a = " + "(" * 300 + "1" + ")" * 300 + ";", "nests more than"),
        ("var a = 1" + " + 1" * 300 + ";", "nests more than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_reported_once_with_its_fix(statement, words):
    [(line, report)] = problems_of(f"void F()\n{{\n    {statement}\n    G();\n}}\nvoid G() {{ }}")
    assert line == 3
    assert words in report


def test_parsing_goes_on_after_each_mistake():
    text = """struct Tank { int fuel = ; float2 at; }
        void F()
        {
            var a = 1
            G(a, ;
            if (a > ) { G(); } else { G(); }
            for (var i = 0; i < ; i++) G();
        }
        compnent Body { }
        int count = 0;
        """
    assert [line for line, _ in problems_of(text)] == [1, 4, 5, 6, 7, 9, 10]


def test_an_unclosed_brace_is_blamed_where_it_opens():
    assert [line for line, _ in problems_of("void F()\n{\n    G();\n")] == [2]


def test_conditions_choose_lines_and_skipped_ones_are_not_read():
    text = """#define SMALL
        #if SMALL && !(LARGE || false)
        const int A = 1;
          #if DEBUG != true
          "never closed
          #elif SMALL == DEBUG // Both hold.
          const int B = 1;
          #else
          ~~~
          #endif
        #elif SMALL
          #if true
          const int C = 1;
          #endif
        #endif
        """
    assert declared(text, ["DEBUG"]) == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#if A\n", "never closed"),
        ("#endif\n", "no `#if`"),
        ("#if A &&\n#endif", "malformed"),
        ("#if A\n#else\n#else\n#endif", "follows an `#else`"),
        ("const int A = 1;\n#define B", "before declarations"),
        ("#ifdef A", "no directive"),
        ("/* open", "never closed"),
    ],
)
def test_bad_directives_are_explained(text, words):
    [(_, report)] = problems_of(text)
    assert words in report
