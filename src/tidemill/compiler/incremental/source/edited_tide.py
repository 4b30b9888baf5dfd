"""Making what was declared from Tide follow an edit of its functions' bodies."""

from tidemill.compiler.game.model.declarations import Declarations
from tidemill.compiler.incremental.record import require
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.compiler.syntax.source import Source


def replace_bodies(declared: Declarations, edit: Edit) -> None:
    """Raise `CannotRevise` unless it can be done."""
    bodies, paths = declared.bodies, declared.texts.keys() & edit.shifts.keys()
    if not (bodies and paths):
        return
    from tidemill.compiler.incremental.source.tide_chunks import with_only

    touched = [each for each in bodies.places() if each[0] in paths and edit.touches([each])]
    for source in (each for each in bodies.sources if each.path in paths):
        source.moves.append(edit.shifts[source.path].moved)
    for path in paths:
        declared.texts[path] = text = edit.texts[path]
        runs = [each for each in edit.runs if each.path == path]
        lines = {line for run in runs for chunk in run.removed for line in chunk.lines}
        places = [edit.moved(each) for each in touched if each[0] == path and each[1] in lines]
        source = Source(path, with_only(text, (chunk for run in runs for chunk in run.added)))
        require(bodies.replace(source, places), "a body cannot be replaced by itself")
