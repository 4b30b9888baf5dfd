"""`tidemill new`: a small working game and its test, to start from."""

import os
import re
from pathlib import Path

from tidemill.runtime.hints import command_line
from tidemill.tools.options.arguments import Options, Parser

TEMPLATE = Path(__file__).parents[1] / "template"
SETTINGS_MARK = 'title="New game", app_id="new-game"'


def add_arguments(parser: Parser) -> None:
    parser.add_argument("name", help="the folder to make, which also gives the game its title")


def _fresh_id(title: str) -> str:
    """Make an ID that says which game it is, and that no other game has."""
    words = re.findall(r"[^\W_]+", title.lower()[:40])
    return "-".join([*(words or ["game"]), os.urandom(4).hex()])


def main(options: Options) -> int:
    import json

    from tidemill.tools.output import create

    folder = Path(options.name)
    title = folder.resolve().name
    values = {"title": title, "app_id": _fresh_id(title)}
    settings = ", ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in values.items())
    files = {
        folder / source.name: source.read_text("utf-8").replace(SETTINGS_MARK, settings).encode()
        for source in sorted(TEMPLATE.glob("*.py"))
    }
    create(files, "choose another name")
    play, test = command_line("tidemill", "run", folder), command_line("pytest", folder)
    print(f"Made {folder / 'main.py'}.\n  Play:  {play}\n  Test:  {test}")
    return 0
