"""Making the `Record` of a whole build."""

from collections.abc import Iterator

from tidemill._home import is_tidemills
from tidemill.compiler.backend.objects import Line
from tidemill.compiler.check.core.field_defaults import INITIALISERS
from tidemill.compiler.check.core.model import classes
from tidemill.compiler.identity import declarations_digest
from tidemill.compiler.incremental.edits import false_starts_of
from tidemill.compiler.incremental.record import Record
from tidemill.compiler.incremental.survey import Survey, is_games, is_shaded, line_of
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.syntax.symbols import functions_of


def record_of(survey: Survey, engine_version: str) -> Record | None:
    """Return a record that lacks only its `cells`, or `None` for a game that cannot be revised."""
    unit, front = survey.unit, survey.unit.program.python
    if not _is_divisible(survey):
        return None
    order = {routine: index for index, routine in enumerate(unit.declarations.routines)}
    routines, footprint, runs = {}, set[str](), set()
    for plan, place in survey.places().items():
        found = survey.routine(plan, place)
        if survey.stands_alone(plan):
            routines[order[plan.routine]] = found
            runs.add(unit.description.runs[plan])
        else:
            footprint.update(found.footprint)
    checked = unit.checked
    others = [*checked.calls[unit.entry], *checked.restorers.values(), *checked.defaults.values()]
    others += filter(is_shaded, checked.calls)
    fixed = reachable(set(others) - runs - set(unit.description.fused_runs), checked.calls)
    unreached = survey.unreached(routines.values())
    lines = {*map(line_of, filter(is_games, fixed)), *unreached, *_initialisers(survey)}
    code = survey.identity.of_code(set(unit.description.of_match) - runs)
    return Record(
        texts=dict(front.capture.texts),
        false_starts=[
            (path, line)
            for path, text in front.capture.texts.items()
            if text and not is_tidemills(path)
            for line in false_starts_of(text, front.file(path, False).module)
        ],
        values=front.capture.values_digests(),
        captured=list(front.capture.lines),
        routines=routines,
        fixed=sorted(lines),
        fixed_footprint=sorted(footprint | survey.modules(fixed)),
        fixed_code=[declarations_digest(unit, engine_version), *code],
        numbers=survey.numbers(),
        shapes=survey.shapes(),
        results=survey.results(),
        digests=survey.digests(),
        cells={},
        variables=list(unit.program.learnt.variables),
        has_lazy_subclasses=survey.has_lazy_subclasses,
        warnings=survey.warnings(),
    )


def _is_divisible(survey: Survey) -> bool:
    """A prefab's code depends on its uses, and a breakpoint's on its line."""
    unit, modules = survey.unit, survey.modules(survey.calls)
    has_namesakes = any("#" in each.decl.symbol for each in survey.classes())
    has_breakpoint = any(name.endswith(".breakpoints") for name in modules)
    is_captured = unit.program.python.capture.is_complete
    return is_captured and not (unit.declarations.prefabs or has_namesakes or has_breakpoint)


def _initialisers(survey: Survey) -> Iterator[Line]:
    """Yield the methods whose assignments are the defaults of fields that a save lacks."""
    for owner in (each for each in survey.classes() if each in survey.unit.checked.subclasses):
        for name in INITIALISERS:
            for decl in functions_of(classes.member(owner, name)):
                yield decl.node.span.source.path, decl.node.span.line
