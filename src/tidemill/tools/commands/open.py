"""`tidemill open`: preview a prefab."""

import os
from pathlib import Path

from tidemill.runtime.problems import Problem, UsageProblem
from tidemill.tools.options.arguments import Options, Parser, add_build_flags, suggestion
from tidemill.tools.options.play_flags import add_capture_flags, add_display_flags

SIZE = (1440, 900)
SUFFIX = ".tprefab"


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "file", nargs="?", default=".", help="a .tprefab file, or a folder that has one"
    )
    parser.add_argument(
        "--project", metavar="GAME", help="the game that it belongs to (default: the nearest)"
    )
    parser.add_argument("--check", action="store_true", help="report mistakes, with no window")
    worlds = parser.add_mutually_exclusive_group()
    worlds.add_argument("--preview", action="store_true", help="make entities of the match")
    worlds.add_argument("--local-preview", action="store_true", help="make local entities")
    add_build_flags(parser)
    add_display_flags(parser)
    add_capture_flags(parser)
    parser.set_defaults(
        size=SIZE, players=None, capture_audio=None, save_replay=None, interactive=None
    )


def main(options: Options) -> int:
    from tidemill.tools.preview.viewer import load_prefab, show

    path = _prefab_file(Path(os.path.abspath(options.file)), options.scene)
    options.project = options.project or _nearest_game(path)
    project = Path(os.path.abspath(options.project))
    folder = project if project.is_dir() else project.parent
    if project.exists() and not path.is_relative_to(folder):
        raise UsageProblem(f"{options.file} is not under {folder}; move it, or change `--project`")
    name = options.scene or os.path.relpath(path, folder)
    options.scene = "local " * options.local_preview + name
    options.title = options.title or path.name
    if options.check:
        load_prefab(options)
        return 0
    return show(options)


def _prefab_file(path: Path, chosen: str | None) -> Path:
    from tidemill.runtime.build.sources import prefab_files

    if path.is_dir():
        found = prefab_files(str(path))
        if len(found) == 1 or (found and chosen):
            return Path(found[0])
        names = ", ".join(os.path.relpath(each) for each in found[:8])
        raise UsageProblem(f"name a prefab file: {names or f'{path} has no {SUFFIX}'}")
    if not path.is_file():
        nearby = os.listdir(path.parent) if path.parent.is_dir() else []
        raise Problem(f"there is no {path}; {suggestion(path.name, nearby, 'check the path')}")
    if path.suffix.lower() != SUFFIX:
        raise UsageProblem(f"{path.name} is not a {SUFFIX} file; to play it, use `tidemill run`")
    return path


def _nearest_game(path: Path) -> str:
    """Find the first folder upwards with a game's code, or else the only Python file beside it."""
    for folder in path.parents:
        if (folder / "main.py").is_file() or any(folder.glob("*.tide")):
            return str(folder)
        if folder == path.parent and len(scripts := list(folder.glob("*.py"))) == 1:
            return str(scripts[0])
    raise UsageProblem(f"no game was found for {path.name}; name one with `--project`")
