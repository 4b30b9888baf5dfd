"""`tidemill examples`: list the bundled games, play one, or copy one out to change it."""

import ast
from pathlib import Path

from tidemill._home import EXAMPLES
from tidemill.runtime.hints import command_line
from tidemill.runtime.problems import UsageProblem
from tidemill.tools.options.arguments import Options, Parser, add_build_flags, suggestion
from tidemill.tools.options.play_flags import add_play_flags


def add_arguments(parser: Parser) -> None:
    parser.add_argument("name", nargs="?", help="the example to play; without one, list them")
    parser.add_argument(
        "--copy",
        nargs="?",
        const=".",
        metavar="FOLDER",
        help="copy the example into a folder (default: here) in place of playing it",
    )
    add_build_flags(parser)
    add_play_flags(parser)


def main(options: Options) -> int:
    known = examples()
    if options.name is None:
        if options.copy:
            raise UsageProblem("say which example to copy: `tidemill examples bounce --copy`")
        width = max(map(len, known), default=0) + 2
        for name, path in known.items():
            print(f"{name:<{width}}{summary(path)}")
        return 0
    if options.name not in known:
        hint = suggestion(options.name, known, "`tidemill examples` lists them")
        raise UsageProblem(f"there is no example `{options.name}`; {hint}")
    if options.copy:
        copy = _copy(known[options.name], Path(options.copy))
        print(f"Copied. Play it with `{command_line('tidemill', 'run', copy)}`.")
        return 0
    from tidemill.tools.play import play

    return play(options, str(known[options.name]))


def examples() -> dict[str, Path]:
    """Return each example's file or folder, by name."""
    paths = sorted(
        path for path in Path(EXAMPLES).iterdir() if not path.name.startswith(("_", "."))
    )
    return {path.stem: path for path in paths if _main_file(path)}


def _main_file(path: Path) -> Path | None:
    candidates = [path / "main.py", *sorted(path.glob("*.tide"))] if path.is_dir() else [path]
    return next((c for c in candidates if c.suffix in (".py", ".tide") and c.is_file()), None)


def summary(path: Path) -> str:
    """Return the first line of the docstring or comment that an example opens with."""
    source = _main_file(path) or path
    text = source.read_text("utf-8")
    if source.suffix == ".py":
        text = ast.get_docstring(ast.parse(text)) or ""
    line = text.partition("\n")[0].lstrip("/ ")
    title, colon, rest = line.partition(": ")
    return rest[0].upper() + rest[1:] if colon and len(title.split()) <= 3 else line


def _copy(example: Path, folder: Path) -> Path:
    from tidemill.tools.output import create

    paths = [path for path in (example, *sorted(example.rglob("*"))) if path.is_file()]
    files = {
        folder / path.relative_to(example.parent): path.read_bytes()
        for path in paths
        if path.parent.name != "__pycache__"
    }
    create(files, "move it, or give --copy another folder")
    return folder / example.name
