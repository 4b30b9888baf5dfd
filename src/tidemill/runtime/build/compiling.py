"""Compiling a game. Only a game that is not in the cache imports this, and with it the checker."""

from tidemill.compiler import report
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import History, Shader
from tidemill.compiler.build import build_object, build_patch, optimised_ir
from tidemill.compiler.check.languages import new_program
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.game.declaring.from_python import declare_python
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.identity import simulation_id
from tidemill.compiler.pipeline import Assembly, assemble
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.build.internal_errors import reporting_internal_errors
from tidemill.runtime.build.manifest import ENTRY, Manifest, Request, engine_digest
from tidemill.runtime.build.sources import installed


@in_standard_mode
@reporting_internal_errors
def check_game(
    request: Request, target: Target, capture: Capture | None = None, last: str = "recursion"
) -> Assembly:
    """Take a game through the passes up to `last`, or raise `CompileError`."""
    sources, front = request.sources, PythonFront(capture=capture)
    for module in sources.modules:
        front.own.add(module.__name__)
        front.namespace(vars(module))
    with installed(sources.modules):
        prefabs = request.prefabs()
        if sources.modules:
            declarations = Declarations()
            if prefabs or sources.names_prefabs:
                from tidemill.compiler.game.declaring.python_prefabs import load_prefabs

                declarations = load_prefabs(prefabs, front, sources.modules, request.defines)
            declare_python(declarations, sources.declared, front, request.scene)
        else:
            from tidemill.compiler.game.declaring.tide.loading import load_tide

            declarations = load_tide(
                [*sources.files, *prefabs], front, request.defines, request.scene
            )
        vector_bits = 256 if "+avx2" in target.features.split(",") else 128
        return assemble(new_program(target.pointer_size, front), declarations, vector_bits, last)


@in_standard_mode
@reporting_internal_errors
def compile_game(
    request: Request, target: Target, before: History | None = None, capture: Capture | None = None
) -> Manifest:
    """Compile a game into one object, or as a patch on the history of its builds."""
    unit = check_game(request, target, capture)
    program, game = unit.program, unit.game
    identity = simulation_id(unit, engine_digest())  # Before any of the engine is inlined.
    shaders = _shaders_of(unit)
    if before:
        entry = f"{ENTRY}.{before.generation}"
        history = build_patch(unit.checked, {entry: unit.entry}, target, before)
    else:
        entry = ENTRY
        history = History({0: build_object(program, unit.checked, {entry: unit.entry}, target)})
    own = {module.__name__ for module in request.sources.modules}
    constants, capture = program.python.constants, program.python.capture
    return Manifest(
        history,
        entry,
        {name: tuple(v) if isinstance(v, list) else v for name, v in game.settings.items()},
        [str(found) for found in program.diagnostics if found.severity == "warning"],
        identity,
        [key for key in constants if key[0] in own],
        capture.reads,
        capture.digest(),
        [tuple(shader) for shader in shaders],
        game.start.outline if game.start else [],
    )


def _shaders_of(game: Assembly) -> list[Shader]:
    if not any(each.decl and each.decl.traits.shaded for each in game.checked.calls):
        return []
    from tidemill.compiler.shaders import game_shaders

    return game_shaders(game.program, game.checked)


@in_standard_mode
@reporting_internal_errors
def schedule_of(request: Request, target: Target) -> str:
    game = check_game(request, target)
    return report.report(game, optimised_ir(game.checked, {ENTRY: game.entry}, target))
