"""Making the `Record` of a whole build."""

from collections.abc import Mapping

from tidemill.compiler.identity import Identity
from tidemill.compiler.incremental.reading import LINKS, is_shaded, name_of
from tidemill.compiler.incremental.record import FIXED, HOOKS, Piece, Record, class_piece
from tidemill.compiler.incremental.shapes import Named
from tidemill.compiler.incremental.source.python_chunks import false_starts_of
from tidemill.compiler.incremental.survey import Survey, asset_digests, routine_keys
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.pipeline import Assembly

BREAKPOINTS = f"{LINKS}tidemill.engine.debug.breakpoints"


def survey_of(unit: Assembly, identity: Identity) -> Survey:
    routines = unit.declarations.routines
    keys = routine_keys(each.function for each in routines)
    return Survey(unit, identity, dict(zip(routines, keys)))


def record_of(survey: Survey, texts: Mapping[str, str], engine_version: str) -> Record | None:
    """Return a record that lacks only its `cells`, or `None` for a game that cannot be revised.

    That is one with classes that only their order tells apart, or with a breakpoint, whose code
    depends on its line. `texts` has the files that the compiler may not have read.
    """
    unit, front, shapes = survey.unit, survey.unit.program.python, survey.shapes
    kinds, declarations = shapes.recorded(), unit.declarations
    if any("#" in kind.decl.symbol and not kind.decl.home.trusted for kind in kinds):
        return None
    pieces = survey.routine_pieces() | survey.function_pieces()
    pieces |= {class_piece(kind.symbol): survey.class_piece(kind) for kind in kinds}
    pieces |= survey.hook_pieces(HOOKS) | {FIXED: _fixed_piece(survey, engine_version)}
    classes = {kind.symbol: shapes.record(kind) for kind in kinds}
    constants = set[Named]().union(*(shapes.within(c.type) for c in survey.reader.cells.values()))
    holds = {symbol: each.holds for symbol, each in classes.items()}
    routines, registry = survey.routines(), survey.registry
    in_default_order = routine_keys(each.function for each in declarations.routines)
    record = Record(
        texts={**texts, **front.capture.own_texts(), **declarations.texts},
        false_starts=[
            (path, line)
            for path, text in front.capture.own_texts().items()
            if text
            for line in false_starts_of(text, front.file(path, False).module)
        ],
        segments=front.capture.segments.summaries(),
        assets=asset_digests(declarations),
        declared=[c.symbol for c in declarations.classes]
        + [f.symbol for f in declarations.audio_functions],
        hooks=list(unit.description.hooks),
        pieces=pieces,
        routines={key: routines[key] for key in (*in_default_order, *routines)},
        order=list(routines),
        classes=classes,
        read=sorted(survey.unreached(pieces.values())),
        numbers=survey.numbers(),
        counts={
            "bundles": len(registry.bundles),
            "selections": len(registry.selections) + len(unit.description.fusions),
        },
        numbered_first=[*map(name_of, registry.declared)],
        orders_bundles=survey.orders_bundles(),
        has_bodies=declarations.has_bodies,
        results=survey.results(),
        digests=survey.digests(),
        cells={},
        constant_classes=sorted(reachable(shapes.symbols(constants), holds)),
        storable=sorted(survey.reader.storable),
        unstorable=sorted(survey.reader.unstorable),
        variables=survey.variables(),
        reshaped=[],
        warnings=survey.warnings(unit.program.diagnostics),
    )
    is_revisable = front.capture.is_complete and BREAKPOINTS not in record.footprint()
    return record if is_revisable else None


def _fixed_piece(survey: Survey, engine_version: str) -> Piece:
    unit, revisable = survey.unit, {name for names in HOOKS.values() for name in names}
    hooks = [each for name, each in unit.description.hooks.items() if name not in revisable]
    roots = [*hooks, *filter(is_shaded, unit.checked.calls)]
    piece = survey.piece(roots, kinds=survey.shapes.within(unit.inputs.seat))
    return piece._replace(code=[survey.identity.of_settings(engine_version)])
