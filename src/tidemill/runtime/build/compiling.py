"""Compiling a game. Only a game that is not in the cache imports this, and with it the checker."""

import gc
import marshal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count

from tidemill.compiler import report
from tidemill.compiler.backend.image.forms import Plan
from tidemill.compiler.backend.image.packer import Image, pack
from tidemill.compiler.backend.image.planning import plan_image
from tidemill.compiler.backend.llvm import machine_code
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import History, Shader
from tidemill.compiler.build import build_object, build_patch, module_writer, optimised_ir
from tidemill.compiler.check.languages import new_program
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.game.declaring.from_python import add_routines, declare_python
from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.identity import Identity
from tidemill.compiler.incremental.recording import record_of, survey_of
from tidemill.compiler.pipeline import Assembly, assemble
from tidemill.engine.world.api.declare import Declared
from tidemill.runtime.build import cache
from tidemill.runtime.build.engine_systems import body_systems, lacks_bodies
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.build.internal_errors import reporting_internal_errors
from tidemill.runtime.build.manifest import ENTRY, Manifest, Request, spelt
from tidemill.runtime.build.sources import LARGE_GAME, installed

_builds = count()


@in_standard_mode
@reporting_internal_errors
def check_game(
    request: Request, target: Target, capture: Capture | None = None, last: str = "recursion"
) -> Assembly:
    """Take a game through the passes up to `last`, or raise `CompileError`."""
    sources, front = request.sources, front_for(request, capture)
    with installed(sources.modules):
        declarations = declare(request, front, sources.declared, declare_tide(request, front))

        def assembled() -> Assembly:
            program = new_program(target.pointer_size, front)
            return assemble(program, declarations, vector_bits(target), last)

        game = assembled()
        used = registry_of(game.program).components
        components = (kind.traits.live for kind in used if not isinstance(kind, str))
        if lacks_bodies(components, (each.function.traits.live for each in declarations.routines)):
            add_routines(declarations, body_systems(), front)
            declarations.has_bodies = True
            return assembled()
        return game


def declare_tide(request: Request, front: PythonFront) -> Declarations:
    """Declare all that is written in Tide, which in a Python game is only its prefabs."""
    sources, prefabs = request.sources, request.prefabs()
    if not sources.modules:
        from tidemill.compiler.game.declaring.tide.loading import load_tide

        return load_tide([*sources.files, *prefabs], front, request.defines, request.scene)
    if prefabs or sources.names_prefabs:
        from tidemill.compiler.game.declaring.python_prefabs import load_prefabs

        return load_prefabs(prefabs, front, sources.modules, request.defines)
    return Declarations()


def declare(
    request: Request, front: PythonFront, declared: Sequence[Declared], in_tide: Declarations
) -> Declarations:
    """Return a game's Tide with some of its Python, and leave the former as it was."""
    game = in_tide.copy()
    return declare_python(game, declared, front, request.scene) if request.sources.modules else game


def front_for(request: Request, capture: Capture | None) -> PythonFront:
    front = PythonFront(capture=capture)
    for module in request.sources.modules:
        front.own.add(module.__name__)
        front.namespace(vars(module))
    return front


def vector_bits(target: Target) -> int:
    return 256 if "+avx2" in target.features.split(",") else 128


@contextmanager
def without_collections() -> Iterator[None]:
    """A build makes little garbage, and each full collection stops every thread for longer.

    What the first build leaves is made old, so that no collection walks it before the first frame.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if next(_builds) == 0 and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        if was_on:
            gc.enable()


@in_standard_mode
@reporting_internal_errors
@without_collections()
def compile_game(
    request: Request,
    target: Target,
    before: History | None = None,
    capture: Capture | None = None,
    draft: bool = False,
) -> Manifest:
    """Compile a game into one object, or as a patch on the history of its builds."""
    is_first = before is not None and not before.objects
    size = request.sources.size
    processes = min(machine_code.cores() - 1, size // LARGE_GAME) if is_first else 0
    with machine_code.standing_by(processes):
        return _compiled(request, target, before, capture, draft)


def _compiled(
    request: Request, target: Target, before: History | None, capture: Capture | None, draft: bool
) -> Manifest:
    texts = request.tide_texts()
    unit = check_game(request, target, capture)
    program, game = unit.program, unit.game
    identity, record, cells = Identity(unit), None, {}
    simulation_id = identity.simulation_id(cache.engine_digest())
    if before:
        survey = survey_of(unit, identity)
        record, cells = record_of(survey, texts, cache.engine_digest()), survey.reader.cells
    plan = plan_image(unit.checked, identity.shared_roots())
    image = pack(plan, program.python.capture.value_of)
    shaders = _shaders_of(unit, target)
    if before:
        entry = f"{ENTRY}.{before.generation}"
        writer = module_writer(unit.checked, target)
        history = build_patch(writer, {entry: unit.entry}, target, before, draft)
        if record:
            record.cells = {label: writer.data.cell(cell) for label, cell in cells.items()}
            record.segments = program.python.capture.segments.summaries()
    else:
        entry, image = ENTRY, Image(Plan([], []), shared_digest=image.shared_digest)
        unit.checked.roots.clear()  # One object is shipped, and it holds the data too.
        history = History({0: build_object(program, unit.checked, {entry: unit.entry}, target)})
    capture = program.python.capture
    return Manifest(
        history,
        entry,
        {name: tuple(v) if isinstance(v, list) else v for name, v in game.settings.items()},
        spelt(found for found in program.diagnostics if found.severity == "warning"),
        simulation_id,
        constants_read(program.python),
        capture.reads,
        capture.digest(),
        [tuple(shader) for shader in shaders],
        game.start.outline if game.start else [],
        image,
        routines={key: record.routines[key].listing for key in record.order} if record else {},
        record=record.to_bytes() if record and capture.is_complete else b"",
    )


def constants_read(front: PythonFront) -> list[tuple[str, str]]:
    return [key for key in front.constants if key[0] in front.own]


def _shaders_of(game: Assembly, target: Target) -> list[Shader]:
    if not any(each.decl and each.decl.traits.shaded for each in game.checked.calls):
        return []
    from tidemill.compiler.shaders import game_shaders

    return game_shaders(game.program, game.checked, partial(_shared_shader, target))


def _shared_shader(target: Target, name: str, make: Callable[[], Shader]) -> Shader:
    key = cache.digest("shader", name, cache.compiler_digest(target), cache.engine_digest())
    if data := cache.fetch(key):
        return Shader(*marshal.loads(data))
    cache.store(key, marshal.dumps(tuple(shader := make())))
    return shader


@in_standard_mode
@reporting_internal_errors
def schedule_of(request: Request, target: Target) -> str:
    game = check_game(request, target)
    return report.report(game, optimised_ir(game.checked, {ENTRY: game.entry}, target))
