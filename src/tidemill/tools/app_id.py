"""Refusing to build a game that saves, unless its settings name its data folder."""

import json
import os

from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic
from tidemill.compiler.syntax.source import Source, Span
from tidemill.runtime.build.manifest import Manifest, Request
from tidemill.runtime.build.sources import read_text
from tidemill.runtime.build.units import units_for
from tidemill.runtime.match.linked_game import FILES
from tidemill.runtime.services.data_folders import claim_id


def require_id(request: Request, manifest: Manifest, target: Target) -> None:
    """Refuse a game that uses its data folder and has only its source's folder to name it by."""
    if manifest.settings["app_id"] or FILES not in units_for([manifest.built], [], target):
        return
    sources = request.sources
    name, folder_name = claim_id(sources, manifest.settings), os.path.basename(sources.folder)
    quoted = json.dumps(name, ensure_ascii=False)
    line = f"settings(app_id={quoted})" if sources.modules else f"settings {{ appId = {quoted}; }}"
    message = (
        "this game saves, so a build needs an `app_id`: "
        "without one, renaming its folder would lose every player's saves"
    )
    fix = f"add `{line}`, which keeps what is already saved"
    if name != folder_name:
        fix += f" here; players of a build made by Tidemill 0.1.0 have theirs under `{folder_name}`"
    places = ((each.path, each.line) for each in sources.declared if each.kind == "settings")
    path, number = next(places, (sources.files[0], 1))
    span = Span(Source(path, read_text(path)), number, 0, number, 0)
    raise CompileError([Diagnostic(span, message, fix)])
