"""A WGSL module from a vertex stage and a fragment stage, both in the engine's language.

The vertex stage takes a vertex's and an instance's index, and returns a clip position, a value
that its pixels share and a value to interpolate. The fragment stage takes the pixel's position and
those two values, and returns a colour and a coverage, of which 0 leaves the pixel alone.
"""

from collections.abc import Callable, Iterable, Iterator

from tidemill.compiler.backend.wgsl.constants import MOST_BYTES, Constants
from tidemill.compiler.backend.wgsl.function import FunctionWriter
from tidemill.compiler.backend.wgsl.limits import CPU_ONLY, NotForGpu
from tidemill.compiler.backend.wgsl.spelling import NAN_BITS, TypeNames, identifier, scalar_name
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Layout
from tidemill.compiler.ir.types import Type
from tidemill.engine.draw.gpu.bindings import REGION_BITS, SETUP_SIZE, STORED, TEXTURES, Region
from tidemill.engine.library.index import HOOK_OF

MOST_VARYINGS = 15


def _by_slot(expression: str) -> str:
    cases = (
        f"case {slot}: {{ return {expression.replace('#', str(slot))}; }}"
        for slot in range(TEXTURES)
    )
    return f"  switch slot {{ {' '.join(cases)} default: {{ return vec4<f32>(); }} }}"


_PRELUDE = [
    "diagnostic(off, derivative_uniformity);",
    NAN_BITS,
    f"@group(0) @binding({Region.SETUPS:d})",
    f"var<uniform> setup: array<vec4<u32>, {SETUP_SIZE // 16}>;",
    *(
        f"@group(0) @binding({region}) var<storage, read> buffer{region}: array<u32>;"
        for region in map(int, STORED)
    ),
    *(
        f"@group(1) @binding({slot}) var texture{slot}: texture_2d<f32>;"
        for slot in range(TEXTURES)
    ),
    "fn texel(slot: i32, x: i32, y: i32, level: i32) -> vec4<f32> {",
    _by_slot("textureLoad(texture#, vec2(x, y), level)"),
    "}",
    "fn extent(slot: i32) -> vec4<f32> {",
    _by_slot("vec4(vec2<f32>(textureDimensions(texture#)), f32(textureNumLevels(texture#)), 0)"),
    "}",
    "fn no_slope(x: vec4<f32>) -> vec4<f32> { return vec4<f32>(); }",
    "fn narrowed(address: u32) -> f32 {",
    "  let high = word(address + 4u);",
    "  let rest = (((high & 0x7FFFFFFFu) - 0x38000000u) << 3u) | (word(address) >> 29u);",
    "  let small = (high & 0x7FFFFFFFu) < 0x38100000u;",
    "  return select(bitcast<f32>(rest | (high & 0x80000000u)), 0.0, small);",
    "}",
]


def _word_reader(regions: Iterable[int]) -> list[str]:
    """Write the function behind every pointer. Drivers copy it to each load, so it is short."""
    return [
        "fn word(address: u32) -> u32 {",
        f"  let at = (address & {(1 << REGION_BITS) - 1}u) >> 2u;",
        f"  switch address >> {REGION_BITS}u {{",
        *(f"    case {region}u: {{ return buffer{region}[at]; }}" for region in regions),
        "    default: { return constants[at]; }",
        "  }",
        "}",
    ]


class ShaderWriter:
    """`stand_in` swaps a function for the GPU's own, and `with_body` finds a linked one's body."""

    def __init__(
        self,
        layout: Layout,
        stand_in: Callable[[ir.Function], ir.Function],
        with_body: Callable[[ir.Function], ir.Function],
    ) -> None:
        self.layout = layout
        self.stand_in = stand_in
        self._with_body = with_body
        self.spell = TypeNames()
        self.made: list[ir.Make] = []  # Every constant struct, among which are the named textures.
        self.numbers: set[tuple[Type, object]] = set()  # Every constant that is not a struct.
        self.sampled: set[str] = set()  # The `samples` trait of each function that it calls.
        self.fields: set[tuple[Type, int]] = set()  # Every one that is named, by its class.
        self._constants = Constants(layout, Region.CONSTANTS << REGION_BITS)
        self._names: dict[ir.Function, str] = {}
        self._stage = "v"
        self._writing: set[ir.Function] = set()
        self._lines: list[str] = []

    def with_body(self, function: ir.Function) -> ir.Function:
        function = self._with_body(function)
        named = (node for node in function.nodes if isinstance(node, ir.Field))
        self.fields |= {(types.unreferenced(node.owner.type), node.index) for node in named}
        return function

    def notice(self, made: ir.Make) -> None:
        self.made.append(made)

    def constant_address(self, data: ir.Data) -> int:
        address = self._constants.address(data)
        if len(self._constants.image) > MOST_BYTES:
            raise NotForGpu(f"more than {MOST_BYTES:,} bytes of tables")
        return address

    def name_of(self, function: ir.Function) -> str:
        if function.decl and function.decl.traits.uniform:
            return self._uniform(function)
        if function.linkage == "foreign":
            if function.decl is None or not function.decl.traits.on_gpu:
                raise NotForGpu(CPU_ONLY)
            is_slope = HOOK_OF.get(function.decl.symbol) in ("dpdx", "dpdy")
            return "no_slope" if is_slope and self._stage == "v" else function.decl.name
        if function in self._writing:
            raise NotForGpu("recursion")
        if function not in self._names:
            if function.decl and function.decl.traits.samples:
                self.sampled.add(str(function.decl.traits.samples))
            hint = function.decl.name if function.decl else "nested"
            self._names[function] = name = f"{identifier(hint)}_{len(self._names)}{self._stage}"
            self._writing.add(function)
            self._lines += FunctionWriter(self, self.with_body(function)).write(name)
            self._writing.discard(function)
        return self._names[function]

    def _uniform(self, function: ir.Function) -> str:
        """Write a function that gives the start of the setup as a struct of 32-bit numbers."""
        if function not in self._names:
            self._names[function] = name = f"uniform_{len(self._names)}{self._stage}"
            kind = self.spell(function.result)
            numbers = list(self._numbers(function.result, "values"))
            assert len(numbers) * 4 == self.layout.size(function.result)
            self._lines += [
                f"fn {name}() -> {kind} {{",
                f"  var values: {kind};",
                *(
                    f"  {path} = {_from_word(f'setup[{index // 4}][{index % 4}]', scalar)};"
                    for index, (scalar, path) in enumerate(numbers)
                ),
                "  return values;",
                "}",
            ]
        return self._names[function]

    def load(self, kind: Type, address: str) -> str:
        """Read a value from a buffer, where it has the CPU's layout."""
        name, size = self.spell(kind), self.layout.size(kind)
        if not size:
            return f"{name}()"
        if isinstance(kind, types.Fixed | types.Lanes):
            step = self.layout.size(kind.item)
            parts = [self.load(kind.item, f"{address} + {i * step}u") for i in range(kind.count)]
            return f"{name}({', '.join(parts)})"
        if kind.parts:
            offsets = self.layout.of(kind).offsets
            parts = [self.load(part, f"{address} + {at}u") for part, at in zip(kind.parts, offsets)]
            return f"{name}({', '.join(parts)})"
        if kind is types.FLOAT:
            return f"narrowed({address})"
        bits = _from_word(f"word({address})", "u32" if name == "bool" else name)
        if size < 4:
            bits = f"extractBits({bits}, (({address}) & 3u) * 8u, {size * 8}u)"
        return f"({bits} != 0u)" if name == "bool" else bits

    def _numbers(self, kind: Type, text: str) -> Iterator[tuple[str, str]]:
        """List the name of the type of each number in a value, and how to reach it."""
        if isinstance(kind, types.Fixed | types.Lanes):
            for index in range(kind.count):
                yield from self._numbers(kind.item, f"{text}[{index}]")
        elif name := scalar_name(kind):
            yield name, text
        for index, part in enumerate(kind.parts):
            yield from self._numbers(part, f"{text}.f{index}")

    def write(self, vertex: ir.Function, fragment: ir.Function) -> str:
        _, shared, smooth = vertex.result.parts
        flat = list(self._numbers(shared, "f1"))
        floats = [path for name, path in self._numbers(smooth, "f2") if name == "f32"]
        groups = [f"@interpolate(flat) flat{i}: vec4<u32>" for i in range(-(-len(flat) // 4))]
        groups += [f"smooth{i}: vec4<f32>" for i in range(-(-len(floats) // 4))]
        if len(groups) > MOST_VARYINGS:
            raise NotForGpu(f"more than {(MOST_VARYINGS - 1) * 4} interpolated numbers")
        slots = [(f"flat{i // 4}[{i % 4}]", name, path) for i, (name, path) in enumerate(flat)]
        slots += [(f"smooth{i // 4}[{i % 4}]", "u32", path) for i, path in enumerate(floats)]
        first = self.name_of(vertex)
        self._stage, self._names = "f", {}  # Only a fragment has neighbours, so none is shared.
        second = self.name_of(fragment)
        entries = [
            "struct Between {",
            "  @builtin(position) position: vec4<f32>,",
            *(f"  @location({index}) {group}," for index, group in enumerate(groups)),
            "}",
            "@vertex fn vertex(@builtin(vertex_index) index: u32,",
            "                  @builtin(instance_index) instance: u32) -> Between {",
            f"  let corner = {first}(i32(index), i32(instance));",
            "  var between: Between;",
            "  between.position = corner.f0;",
            *(
                f"  between.{slot} = {_to_word(f'corner.{path}', name)};"
                for slot, name, path in slots
            ),
            "  return between;",
            "}",
            "@fragment fn fragment(between: Between) -> @location(0) vec4<f32> {",
            f"  var corner: {self.spell(vertex.result)};",
            *(
                f"  corner.{path} = {_from_word(f'between.{slot}', name)};"
                for slot, name, path in slots
            ),
            f"  let pixel = {second}(between.position, corner.f1, corner.f2);",
            "  if pixel.f1 <= 0.0 { discard; }",
            "  return pixel.f0;",
            "}",
        ]
        words = self._constants.words()
        listed = ", ".join(f"{word}u" for word in words)
        table = f"var<private> constants = array<u32, {len(words)}>({listed});"
        named = {value for kind, value in self.numbers if kind.hook == "Region"}
        reader = _word_reader(int(region) for region in STORED if region in named)
        return "\n".join([*_PRELUDE, table, *reader, *self.spell.lines, *self._lines, *entries, ""])


def _to_word(value: str, name: str) -> str:
    return (
        value if name == "u32" else f"u32({value})" if name == "bool" else f"bitcast<u32>({value})"
    )


def _from_word(word: str, name: str) -> str:
    return (
        word
        if name == "u32"
        else f"({word} != 0u)"
        if name == "bool"
        else f"bitcast<{name}>({word})"
    )
