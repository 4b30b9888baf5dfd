"""Which game an open file belongs to, found without running anything."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from tidemill.compiler.syntax.diagnostics import CompileError, Refusal
from tidemill.compiler.syntax.limits import PACKAGE_LIST
from tidemill.runtime.build.sources import package_files, prefab_files, tide_files

TIDE_SUFFIXES = (".tide", ".tprefab")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*|[^#\n]*)", re.M)
_MAIN_SCENE = re.compile(r"^[ \t]*(?:local\s+)?scene\s+Main\b", re.M)
_PACKAGE = re.compile(r"^[ \t]*package\s", re.M)

Reader = Callable[[str], str]


def is_tide(path: str) -> bool:
    return path.lower().endswith(TIDE_SUFFIXES)


def game_of(path: str, roots: list[str], read: Reader) -> str | None:
    """Return what `tidemill check` would be given for a file, or None if it is in no game."""
    folders = list(_folders_over(Path(path), roots))
    if is_tide(path):
        return (_user_of if is_in_a_package(path, read) else _tide_game)(path, folders, read)
    if not path.lower().endswith(".py"):
        return None
    for main in (str(folder / "main.py") for folder in folders):
        if _imports_tidemill(read(main)) and path in _reached_from(main, read):
            return main
    return path if _imports_tidemill(read(path)) else None


def files_of(game: str) -> list[str]:
    """List a Tide game's files, with those of its packages."""
    is_folder = os.path.isdir(game)
    folder = game if is_folder else os.path.dirname(game)
    own = [*(tide_files(game) if is_folder else [game]), *prefab_files(folder, deep=is_folder)]
    return [*own, *_packaged(folder)]


def _packaged(folder: str) -> list[str]:
    try:
        return [*filter(is_tide, package_files(folder))]
    except (CompileError, Refusal):
        return []  # The check reports it.


def is_in_a_package(path: str, read: Reader) -> bool:
    lists = (folder / PACKAGE_LIST for folder in Path(path).parents)
    nearest = next(filter(Path.exists, lists), None)
    return bool(nearest and _PACKAGE.search(read(str(nearest))))


def _user_of(path: str, folders: list[Path], read: Reader) -> str | None:
    """Find a game, above a package's file or beside those folders, that lists the package."""
    for folder in folders:
        for listing in (folder / PACKAGE_LIST, *sorted(folder.glob(f"*/{PACKAGE_LIST}"))):
            game = listing.parent
            is_game = not _PACKAGE.search(read(str(listing))) and not (game / "main.py").exists()
            if is_game and path in _packaged(str(game)):
                return str(game)
    return None


def _folders_over(path: Path, roots: list[str]) -> Iterator[Path]:
    """Yield a file's folder, and then those over it that are in the workspace."""
    yield path.parent
    yield from (up for up in path.parent.parents if any(map(up.is_relative_to, roots)))


def _tide_game(path: str, folders: list[Path], read: Reader) -> str | None:
    """Take the widest folder that holds no second game."""
    game = path if path.lower().endswith(".tide") else None
    for folder in folders:
        files = tide_files(str(folder))
        mains = sum(bool(_MAIN_SCENE.search(read(file))) for file in files)
        if mains > 1 or (folder / "main.py").exists():
            break
        if files:
            game = str(folder)
        if (folder / PACKAGE_LIST).exists():
            break
    return game


def _imported_names(text: str) -> Iterator[str]:
    for module, names in _IMPORT.findall(text):
        yield module
        for name in re.findall(r"[\w.]+", names):
            yield f"{module}.{name}" if module.strip(".") else module + name


def _imports_tidemill(text: str) -> bool:
    return any(name.partition(".")[0] == "tidemill" for name in _imported_names(text))


def _reached_from(main: str, read: Reader) -> list[str]:
    """List the files beside `main` that it imports, directly or not."""
    files = [main]
    for file in files:
        for name in _imported_names(read(file)):
            dots = len(name) - len(name.lstrip("."))
            home = os.path.join(file, *[os.pardir] * dots) if dots else os.path.dirname(main)
            stem = os.path.normpath(os.path.join(home, *name.split(".")))
            modules = (f"{stem}.py", os.path.join(stem, "__init__.py"))
            files += [each for each in modules if each not in files and os.path.isfile(each)]
    return files
