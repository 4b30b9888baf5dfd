"""The GPU's programs: the engine's own, and one for each way that a game draws a mesh."""

from collections.abc import Iterator, Sequence

from tidemill.compiler.backend.objects import Shader
from tidemill.compiler.backend.wgsl.limits import NotForGpu
from tidemill.compiler.backend.wgsl.module import ShaderWriter
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations import functions
from tidemill.compiler.check.core.operations.functions import instantiate
from tidemill.compiler.check.languages import new_program
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import Checked, type_key
from tidemill.compiler.ir.types import Type
from tidemill.compiler.passes.generators import inline_generators
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.engine.draw.gpu.bindings import TEXTURES
from tidemill.engine.draw.gpu.draw_calls import DEPTHS
from tidemill.engine.draw.gpu.plan import Mips
from tidemill.engine.draw.images.render_targets import MOST_COLORS
from tidemill.engine.draw.list.modes import Filter


def _decl(program: Program, hook: str) -> FunctionDecl:
    decl = program.hook(hook)
    assert isinstance(decl, FunctionDecl)
    return decl


def _writer(program: Program) -> ShaderWriter:
    from tidemill.engine.draw.gpu.overrides import STAND_INS, STAND_INS_FOR_REALS

    def stand_in(function: ir.Function) -> ir.Function:
        live = function.decl.traits.live if function.decl else None
        kinds = [each.type for each in function.parameters]
        other = STAND_INS.get(live)
        if kinds and isinstance(kinds[0], types.Float):
            other = STAND_INS_FOR_REALS.get(live, other)
        if other is None:
            return function
        decl = program.python.symbol_of(other)
        assert isinstance(decl, FunctionDecl)
        return instantiate(program, decl, kinds)

    def check(function: ir.Function) -> None:
        program.check(function)
        problems = program.problems.get(function, ())
        if errors := [each for each in problems if each.severity == "error"]:
            raise CompileError(errors)

    def with_body(function: ir.Function) -> ir.Function:
        if function.linkage == "shared":
            function = program.memo(
                ("copy", function), lambda: functions.private_copy(program, function)
            )
        check(function)
        inline_generators(function, check)
        return function

    return ShaderWriter(program.layout, stand_in, with_body)


def engine_shader(module: str) -> str:
    """Return the WGSL of a module of `engine.draw.gpu` that has a `vertex` and a `fragment`."""
    program = new_program()
    stages = (_decl(program, f"{module}_{stage}") for stage in ("vertex", "fragment"))
    return _writer(program).write(*(functions.plain_instance(program, decl) for decl in stages))


def game_shaders(program: Program, checked: Checked) -> list[Shader]:
    """Compile each combination of a vertex, an instance, a vert and a frag that a game draws."""
    found, problems = [], []
    for function in list(checked.calls):
        if function.decl and function.decl.traits.shaded:
            kinds = [parameter.type for parameter in function.parameters]
            try:
                found.append(_mesh_shader(program, kinds, function.origin))
            except NotForGpu as problem:
                names = [
                    kind.meaning.name
                    for kind in kinds[2:]
                    if isinstance(kind, types.Static) and isinstance(kind.meaning, FunctionDecl)
                ]
                message = (
                    f"`{'` with `'.join(names)}` runs on the GPU, so it cannot use {problem.what}"
                )
                problems.append(Diagnostic(problem.span or function.origin, message, problem.fix))
            except Refusal as refusal:
                problems.append(refusal.diagnostic)
    if problems:
        raise CompileError(problems)
    return found


def _mesh_shader(program: Program, kinds: Sequence[Type], span: Span) -> Shader:
    def stage(name: str, *parameters: Type) -> ir.Function:
        given = [ir.Local(kind) for kind in parameters]
        arguments = [*map(ir.Const, kinds), *given]
        decl = _decl(program, name)
        inner = instantiate(program, decl, [each.type for each in arguments], span)
        return ir.Function(
            name, given, inner.result, [ir.Return(ir.Call(inner.result, inner, arguments))]
        )

    vertex = stage("vertex", types.INT, types.INT)
    fragment = stage("fragment", *vertex.result.parts)
    writer = _writer(program)
    code = writer.write(vertex, fragment)
    captured = instantiate(program, _decl(program, "captured_types"), kinds, span).result
    textures = _texture_uses(writer, list(_inputs(writer, captured.parts)))
    if len({use[:2] for use in textures}) > TEXTURES:
        raise NotForGpu(f"more than {TEXTURES} textures")
    title = ", ".join(
        getattr(kind.meaning, "name", "") for kind in kinds if isinstance(kind, types.Static)
    )
    key = types.INT.wrap(type_key(types.tuple_of(kinds)))
    return Shader(key, title, code, textures, _is_solid(vertex.result.parts[2].parts[0]))


def _is_solid(vertex: Type) -> bool:
    assert isinstance(vertex, types.Class)
    return any(field.name == "position" and field.type.hook == "float3" for field in vertex.fields)


def _texture_uses(writer: ShaderWriter, inputs: list[tuple[Type, int]]) -> list[tuple[int, ...]]:
    """List the images among a draw's inputs, and those that its shaders name themselves."""
    may_minify = any(kind.hook == "Filter" for kind, _ in inputs) or any(
        kind.hook == "Filter" and value == Filter.TRILINEAR for kind, value in writer.numbers
    )
    usual = int(Mips.ALWAYS if may_minify else Mips.NEVER)
    uses: list[tuple[int, ...]] = []
    for kind, offset in inputs:
        mips = max(usual, int(Mips.IF_ITS_FILTER)) if kind.hook == "Texture" else usual
        uses += [(0, offset, mips, part) for part in _parts_read(kind, writer.sampled)]
    firsts = (made.parts[0] for made in writer.made if made.type.hook in ("Texture", "Cubemap"))
    named = {first.value for first in firsts if isinstance(first, ir.Const)}
    return uses + [(handle, 0, usual, 0) for handle in sorted(filter(None, named))]


def _parts_read(kind: Type, sampled: set[str]) -> list[int]:
    """List which images a shader may read through a value's handle, if it has one."""
    if kind.hook == "RenderTarget":
        return [*range(MOST_COLORS if "colors" in sampled else 1), *[DEPTHS] * ("depth" in sampled)]
    if kind.hook == "DepthTexture":
        return [DEPTHS]
    # The low half of the address of a grid of colours or floats serves as its handle.
    cells = kind.arguments if isinstance(kind, types.Class) and kind.hook == "Grid2" else ()
    is_picture = any(isinstance(cell, types.Float) or cell.hook == "Color" for cell in cells)
    return [0] if kind.hook in ("Texture", "Cubemap") or is_picture else []


def _inputs(writer: ShaderWriter, captured: Sequence[Type]) -> Iterator[tuple[Type, int]]:
    """List the parts of a draw's inputs that are read, with offsets. Each starts at 16 bytes."""

    def within(kind: Type, start: int) -> Iterator[tuple[Type, int]]:
        yield kind, start
        if not _parts_read(kind, set()):
            for index, offset in enumerate(writer.layout.of(kind).offsets if kind.parts else ()):
                if not isinstance(kind, types.Class) or (kind, index) in writer.fields:
                    yield from within(kind.parts[index], start + offset)

    start = 0
    for each in captured:
        if isinstance(each, types.Static) and isinstance(each.meaning, Type):
            yield from within(each.meaning, start)
            start += writer.layout.size(each.meaning) + 15 & ~15
