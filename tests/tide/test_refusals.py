"""Mistakes in Tide: each is reported once, at its line, in words that name the fault."""

import pytest

import tidemill
from tests.tide_programs import diagnostics_of

PRELUDE = """
enum Tile { Floor, Wall }
enum Problem { Lost }
struct Tank { int fuel; string name; List<int> log; float2 at; mut void Burn() { fuel--; } }
singleton Map2 { Grid2<float2> cells; }
const int LIMIT = 3;
void Bump(mut int n) { n++; }
void Give(out int n) { n = 1; }
int Load() fails Problem { return 1; }
int? Maybe() { return null; }
int Two(int a, float b) { return a; }
int Two(float a, int b) { return b; }
T Same<T>(T a, T b) { return a; }
void Twice(Action body) { body(); body(); }
"""
LOCALS = "(int n, string s, mut List<Tank> tanks, mut Map2 map, mut float2 v, long big)"

# Each is a function's body, then words that the one error must hold.
STATEMENTS = """
n = 1;                                      | `n` is read-only
var t = Tank { }; t.fuel = 1;               | `t` is read-only
var t = Tank { }; t.Burn();                 | `t` is read-only
List<int> xs = []; xs.Add(1);               | `xs` is read-only
List<int> xs = []; Random.Shuffle(xs);      | `xs` is read-only
var a = Animator(); a.Play("run");          | `a` is read-only
List<Animator> xs = []; xs[0].Play("run");  | `xs` is read-only
mut List<Animator> xs = []; foreach (var a in xs) a.Play("run"); | read-only copy
mut Map<int, Animator> m = []; m.Get(1)!.Play("run"); | in no variable
var t = Curves.Tweener(0.0); t.To(1, 1);    | `t` is read-only
var b = Physics.RigidBody { }; b.ApplyTorque(1); | `b` is read-only
var r = Random(1); List<float> odds = [1]; _ = Numeric.PickWeighted(r, odds); | `r` is read-only
LIMIT = 4;                                  | not a variable
var r = Random(1); _ = r.NextInt();         | `r` is read-only
for (var i = 0; i < 3; i++) i++;            | read-only in its loop
foreach (var t in tanks) t.fuel = 0;        | read-only copy
int a; _ = a;                               | before it is assigned
int a; if (n > 0) a = 1; _ = a;             | before it is assigned
int a; a = 1; a = 2;                        | may already have a value
int a; while (n > 0) a = 1;                 | a loop cannot assign
mut int a; Twice() { a = 1; } _ = a;        | before it is assigned
mut int a; switch (n) { case 1: a = 1; break; } _ = a; | before it is assigned
if (n > 0 || int.TryParse(s, out var a)) _ = a; | before it is assigned
var n = 2;                                  | already declared
if (Maybe() is int a) { } else _ = a;       | `a` is not defined
var ok = Maybe() is int a;                  | cannot be declared here
if (!(Maybe() is int a)) { }                | cannot be declared here
if (n is int) { }                           | plain `int`
if (Maybe() is float) { }                   | never a `float`
int a = Maybe();                            | may be `null`
Debug.Log($"{Maybe()}");                    | may be `null`
_ = Load() + 1;                             | may have failed
_ = try Load();                             | not declared to fail
fail Problem.Lost;                          | not declared to fail
int? a = n > 0 ? 1 : null;                  | no type in common
var a = default;                            | nothing says what type
var a = [1];                                | nothing says what type
var a = null;                               | nothing says what type
if (default) { }                            | nothing says what type
_ = float2(default, 1);                     | nothing says what type
mut var f = (int a) => a; _ = f(1);         | can hold only one function
Func<int, int> f = (float a) => 1;          | needs `Func<int, int>`, but this is `Func<float, int>`
Func<int, bool> f = (int a) => a;           | needs `Func<int, bool>`
Func<int, int> f = Bump;                    | has other parameters
Func f = (int a) => a;                      | needs to say what it holds
List<Func<int>> fs = [];                    | cannot be a function
var f = (int a) => a; _ = f(1, 2);          | takes 1 arguments, not 2
var f = (int a) => v.x++; _ = f(1);         | `v` is a read-only copy
var f = () => map.cells[0, 0]; _ = f();     | never copied
var a = Bump;                               | needs a value
var a = Debug.Log(s);                       | needs a value
if (n) { }                                  | needs `bool`
int a = true;                               | needs `int`
float2 a = 0;                               | needs `float2`
byte a = 256;                               | needs `byte`
byte a = n;                                 | needs `byte`
float a = big;                              | needs `float`
char a = 65;                                | needs `char`
Tile a = 1;                                 | needs `Tile`
List<float> a = tanks[0].log;               | needs `List<float>`
int[3] a = [1, 2];                          | needs 3 elements
mut var a = 1; a *= 0.5;                    | needs `int`
mut var c = 'a'; c++;                       | `char` cannot be changed
_ = big + 1.0;                              | `long` and `float`
_ = 1.5 % 2;                                | `%` does not work
_ = true & false;                           | use `&&`
_ = 1 << big;                               | `<<` does not work
_ = s < s;                                  | `<` does not work
_ = s == 'a';                               | `==` does not work
_ = Tile.Wall < Tile.Floor;                 | `<` does not work
_ = Tile.Wall == Problem.Lost;              | `==` does not work
_ = tanks == tanks;                         | `==` does not work
_ = tanks[0] == tanks[1];                   | declare `operator ==`
_ = Color.red + 1;                          | `+` does not work
_ = v + float3(1);                          | cannot be combined
_ = float2x2.identity * float2x2.identity;  | use `Math.Mul`
_ = quaternion.identity * 2;                | `*` does not work
_ = v.z;                                    | has no `z`
_ = v[0];                                   | cannot be indexed
v.xx = v;                                   | twice
_ = float3(1, 2);                           | 3 numbers
_ = float2();                               | needs its components
_ = float2('a');                            | this is `char`
_ = int(s);                                 | TryParse
_ = Tank(1);                                | has no constructor
_ = Tank { fuel = 1, fuel = 2 };            | given twice
_ = s.Length;                               | did you mean `length`
_ = s.upper();                              | has no `upper`
_ = tanks.length;                           | did you mean `count`
_ = Math.Sine(1);                           | did you mean `Sin`
_ = Sin(1);                                 | `Math.Sin`
_ = Math.Abs(true);                         | this is `bool`
_ = Math.Max(a: 1, b: 2);                   | no named arguments
s[0] = 'x';                                 | never changes in place
tanks.count = 0;                            | can only be read
tanks[0].name = "x";                        | inside a collection's element
tanks[0].log.Add(1);                        | inside a collection's element
tanks[0].Burn();                            | not a variable or a field
Bump(tanks[0].fuel);                        | not a variable or a field
_ = tanks.Contains(tanks[0]);               | needs `==`
map.cells[0, 0].x = 1;                      | stored whole
var g = map;                                | never copied
var m = map;                                | never copied
Debug.Log($"{map}");                        | cannot be printed
Debug.Log($"{float2x2.identity}");          | cannot be printed
Debug.Log(n);                               | needs `string`
Debug.Log($"{1.5:D2}");                     | not a format for a `float`
Debug.Log($"{n:X9}");                       | too wide
Debug.Log($"{n:N}");                        | not a format
Bump(1);                                    | not a variable
mut float f = 1; Bump(f);                   | changes an `int`
mut var a = 1; Give(a);                     | write `out a`
mut var a = 1; Bump(out a);                 | is not `out`
Bump();                                     | needs an argument for `n`
_ = Two(1, 1);                              | more than one form
_ = Two(s, 1);                              | no form
_ = Same(1, 2.0);                           | cannot take both
_ = Two(b: 1, 2.0);                         | no form
Twice();                                    | needs a block
Debug.Log(s) { }                            | does not take a block
Draw.SetScreen() { }                        | write `Draw.Screen`
Draw.Screen();                              | call `Draw.SetScreen`
Draw.Pixels();                              | use `Draw.Screen`
break;                                      | outside any loop
return 1;                                   | returns nothing
switch (n) { case 1: Bump(n); case 2: break; } | read-only
switch (n) { case 1: _ = n; case 2: break; } | runs on past its end
switch (n) { case 1: break; case 2 - 1: break; } | repeats
switch (n) { case n: break; }               | must be a constant
switch (s) { default: break; }              | a switch takes
switch ('a') { case 97: break; }            | needs `char`
foreach (int t in tanks) { }                | the elements are `Tank`
foreach (var i in n) { }                    | cannot be looped over
Twice() { tanks.Sort(a, b) { return true; } } | a trailing block
tanks.Sort(a, b) { v.x = 1; return true; }  | outside this `Sort` block
tanks.Sort(a, b) { if (n > 0) return true; } | without an answer
Map<float, int> m = [];                     | cannot be a key
Map<int, int> m = [1];                      | starts as `[]`
List<int?> xs = [];                         | keep it in a struct
List xs = [];                               | say what it holds
int[5000] xs = default;                     | 1 to 4096
int[n] xs = default;                        | `n` is not defined
_ = this;                                   | no `this` here
_ = n > 0 && Spawn() == default;            | on the right of `&&`
parallel (var at in map.cells) { }          | only directly in a system
if (false) _ = missing;                     | `missing` is not defined
return; _ = missing;                        | `missing` is not defined
await Wait.Ticks(1);                        | only in async code
"""

DECLARATIONS = """
const int A = B; const int B = A;                         | in terms of itself
const int A = Two(1, 1.0);                                | must be a constant
const int A = Random.NextInt(3);                          | roll a number
const Set<int> A = [];                                    | constant cannot be
const List<int> A = [1]; void F() { A.Add(2); }           | not a variable
const int[2] A = [1, 2]; void F() { A[0] = 2; }           | not a variable
component A<T> { T x; }                                   | cannot be generic
struct A<T> where T : comparable { T x; } struct B { A<string> a; } | to be comparable
void F<T>(T x) where T : hashable { } void G() { F(1.5); } | to be hashable
void F<T>(T x) where U : hashable { }                     | not a type parameter
struct A<T> { A<A<T>> x; }                                | nest more than 8
local worker void F(mut int n) { n++; }                   | only copies
extern int F();                                           | Tide's `extern`
compute Blur(int n) { }                                   | Tide's `compute`
[Bus] enum Mix { Master = 1 }                             | numbered from 0
[Bus] enum A { M } void F() { Audio.SetVolume(1, 0.5); }  | a bus needs `A`
struct A { float x; } void F(mut A a) { a.x.Snap(); }     | an entity's own component
const int A = 1.5;                                        | needs `int`
struct A { A inner; }                                     | contains itself
struct A { int x; void x() { } }                          | already declared
struct A { int x = Two(1, 1.0); }                         | must be a constant
struct A { int x; void Set() { x = 1; } }                 | not `mut`
struct A { Grid2<int> g; }                                | cannot be a grid
struct A { local int x; }                                 | cannot be `local`
struct A { bool operator ==(A a, A b) { return true; } }  | without `!=`
struct A { int operator +(int a, int b) { return 1; } }   | among its operands
struct A { int x; A operator -(A a) { return A { x = x }; } } | only the parameters
struct A { A Interpolate(A a) { return a; } }             | wrong parameters
struct A { [Snap] int x; }                                | does not go on `int`
struct A { Missing x; }                                   | `Missing` is not defined
component A { [Clamp(0, 1)] float x; }                    | cannot go here
component A { Map2 map; }                                 | cannot hold a `Map2`
[Sprase] component A { }                                  | did you mean `Sparse`
local struct A { }                                        | cannot be `local`
enum A : byte { X = 255, Y }                              | does not fit
enum A { X, X }                                           | already has `X`
enum A { X = int(A.X) }                                   | depends on itself
struct Tile { }                                           | already declared
void Bump(int other) { }                                  | these parameter types
void A(int a = 1, int b) { }                              | follows a parameter
void A(mut int a = 1) { }                                 | takes no default
void A(int a, int a) { }                                  | already declared
void A(out int a) { }                                     | may be unassigned
void A(out Tank t) { t.fuel = 1; }                        | may be unassigned
void A(out float2 v) { v.x = 1; v.y = 1; }                | before it is assigned
int A() { return; }                                       | must return
int A(int n) { switch (n) { case 1: return 1; } }         | can end without
int A() fails int { return 1; }                           | both the result and the error
int A(Action body) { return 1; }                          | cannot take an `Action`
void A(Action body) { A() { body(); } }                   | itself
void A<T>(T x) { List<T> xs = []; A(xs); } void B() { A(1); } | more than 8 deep
using A = List<A>;                                        | itself
void A() { dev { } }                                      | Tide's `dev`
extern int A();                                           | Tide's `extern`
compute A() { }                                           | Tide's `compute`
tweak float A = 1;                                        | Tide's `tweak`
build void A() { }                                        | Tide's `build`
shard A { }                                               | Tide's `shard`
void A() { WebRequest.Get("x"); }                         | Tide's `WebRequest`
void A() { Draw.SetLODPixels(2); }                        | Tide's `Draw.SetLODPixels`
struct A { float[5000] a; } void B(A a) { }               | 1 to 4096 elements
namespace Math { }                                        | built-in name
settings { title = "a"; title = "b"; }                    | set twice
asset string A = "no such file.txt";                      | cannot be loaded
frag A(Vertex vertex, mut Color color) { }                | make it `out`
frag A(Vertex vertex, out Color color) { }                | may be unassigned
system A(Entity e) { }                                    | write `this`
[After(Nothing)] system A() { }                           | `Nothing` is not defined
[Stage(Tile.Roof)] system A() { }                         | no member `Roof`
system A() { } void B() { A(); }                          | only the engine runs
"""

WARNINGS = """
var unused = 1;          | never read
Math.Abs(n);             | is dropped
s.Trim();                | is dropped
Load();                  | is ignored
"""


def rows(table):
    cases = [line.rpartition(" | ") for line in table.strip().splitlines()]
    return [pytest.param(code.strip(), words, id=code.strip()[:50]) for code, _, words in cases]


def only(source, severity, words):
    found = [each for each in diagnostics_of(PRELUDE + source) if each.severity == severity]
    assert [each.span.line for each in found] == [PRELUDE.count("\n") + 1], found
    assert words in f"{found[0].message}; {found[0].fix}"
    assert found[0].fix


@pytest.mark.parametrize(("statement", "words"), rows(STATEMENTS))
def test_a_wrong_statement_is_refused(statement, words):
    only(f"void Test{LOCALS} {{ {statement} }}", "error", words)


@pytest.mark.parametrize(("declaration", "words"), rows(DECLARATIONS))
def test_a_wrong_declaration_is_refused(declaration, words):
    only(declaration, "error", words)


@pytest.mark.parametrize(("statement", "words"), rows(WARNINGS))
def test_a_doubtful_statement_is_warned_of(statement, words):
    only(f"void Test{LOCALS} {{ {statement} }}", "warning", words)


def test_a_mistake_does_not_spread_to_the_lines_that_depend_on_it():
    source = """struct Ship { Fuel fuel; }
        void Test(Ship ship)
        {
            var speed = Missing(1, out var spare);
            Debug.Log($"{speed + spare} {ship.fuel}");
            int count = "three";
            foreach (var item in nothing) Debug.Log(item.name + count);
        }
        void Other() { var a = ; }
        """
    assert [found.span.line for found in diagnostics_of(source)] == [1, 4, 6, 7, 9]


def test_a_name_in_two_used_namespaces_must_be_qualified(tmp_path):
    (tmp_path / "a.tide").write_text(
        "namespace A { const int N = 1; } namespace B { const int N = 2; }"
    )
    (tmp_path / "b.tide").write_text("using A;\nusing B;\nusing C;\nconst int M = N + A.N;")
    with pytest.raises(tidemill.CompileError) as raised:
        tidemill.load(tmp_path)
    assert [found.message for found in raised.value.diagnostics] == [
        "there is no scene `Main` to start in",
        "there is no namespace `C`",
        "`N` could be `A.N` or `B.N`",
    ]


def test_sort_blocks_and_parallel_steps_have_no_effects_even_through_calls(tmp_path):
    (tmp_path / "game.tide").write_text(
        """scene Main { }
        singleton Box { List<int> xs; Grid2<int> cells; }
        bool Make() { Spawn(); return true; }
        void Paint() { Draw.Clear(Color.black); }
        system A(mut Box box) { box.xs.Sort(a, b) { Spawn(); return true; } }
        system B(mut Box box) { box.xs.Sort(a, b) { return Make(); } }
        system C(mut Box box) { parallel (var at in box.cells) { Spawn(); } }
        view D(Box box) { parallel (var at in box.cells) { Paint(); } }
        system E(mut Box box) { Spawn(); box.xs.Sort(a, b) { return a < b; } Spawn(); }
        """
    )
    with pytest.raises(tidemill.CompileError) as raised:
        tidemill.load(tmp_path / "game.tide")
    assert [(found.span.line, found.message) for found in raised.value.diagnostics] == [
        (5, "a `Sort` block cannot spawn"),
        (6, "a `Sort` block cannot call `Make`, since that would spawn"),
        (7, "a `parallel` step cannot spawn"),
        (8, "a `parallel` step cannot call `Paint`, since that would draw"),
    ]
