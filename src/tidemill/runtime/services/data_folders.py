"""Choosing the folder that holds a game's saves and files.

A game with an `app_id` has the folder of that name. One with none is named after the folder of its
source, as in 0.1.0, unless another game has that name: then it is `name-2`, `name-3` and so on. A
small record for each name, in `OWNERS` beside the data folders, says whose it is.
"""

import itertools
import json
import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from tidemill.runtime.atomic_write import write_atomically
from tidemill.runtime.build.sources import Sources
from tidemill.runtime.problems import say
from tidemill.runtime.services.files import safe_name

OWNERS = ".tidemill-owners"  # No game's folder starts with a dot.


class _Owner(NamedTuple):
    main: str  # The game's main file.
    title: str | None

    def has_become(self, other: "_Owner") -> bool:
        """Say whether this game is gone, and the other is it with its file moved or renamed."""
        kept = any(old == new for old, new in zip(*map(os.path.split, (self.main, other.main))))
        return kept and self.title == other.title and not os.path.exists(self.main)


def data_root() -> str:
    """Return where this user's data folders are."""
    if sys.platform == "win32":
        return os.path.expanduser(r"~\AppData\LocalLow")
    from platformdirs import user_data_dir

    return user_data_dir()


def data_folder(sources: Sources, settings: dict[str, Any]) -> str:
    """Return where this user's saves of a game belong."""
    return _folder(claim_id(sources, settings))


def claim_id(sources: Sources, settings: dict[str, Any]) -> str:
    """Return a game's `app_id`, or else the one that stands in for it on this machine."""
    # Tide has no main file, so any one of a game's files identifies it.
    files = sources.files[:1] if sources.modules else sources.files
    mains = [os.path.realpath(path) for path in files or [sources.folder]]
    game, first = _Owner(mains[0], settings["title"]), os.path.basename(sources.folder) or "game"
    app_id: str | None = settings["app_id"]
    try:
        while not (name := app_id or _own_name(first, game, mains)):
            _claim_next(first, game)
        if _owner(name) != game:
            _hand_over(name, game, is_same_game=not app_id)
    except OSError:  # Then no save can be written either, and the game will be told so.
        return app_id or _own_name(first, game, mains) or first
    return name


def _folder(name: str) -> str:
    return os.path.join(data_root(), safe_name(name))


def _record(name: str) -> str:
    return os.path.join(data_root(), OWNERS, safe_name(name))


def _owner(name: str) -> _Owner | None:
    if not os.path.lexists(_record(name)):
        return None
    try:
        with open(_record(name), "rb") as file:
            main, title = json.load(file)
        return _Owner(os.fspath(main), title)
    except (OSError, ValueError, TypeError):  # It is being written, or is damaged.
        return _Owner("", None)


def _names(first: str) -> Iterator[str]:
    return itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))


def _is_free(name: str, first: str) -> bool:
    """A folder with no record is from 0.1.0, and is for a game whose source has that very name."""
    return _owner(name) is None and (name == first or not os.path.lexists(_folder(name)))


def _own_name(first: str, game: _Owner, mains: list[str]) -> str:
    """Find the name that a game has claimed, before or after a move. It is empty if none."""
    taken = itertools.takewhile(lambda name: not _is_free(name, first), _names(first))
    owners = {name: owner for name in taken if (owner := _owner(name))}
    same = (name for name, owner in owners.items() if owner.main in mains)
    moved = (name for name, owner in owners.items() if owner.has_become(game))
    return next(itertools.chain(same, moved), "")


def _claim_next(first: str, game: _Owner) -> None:
    name = next(name for name in _names(first) if _is_free(name, first))
    os.makedirs(os.path.dirname(_record(name)), exist_ok=True)
    try:
        with open(_record(name), "x", encoding="ascii") as file:
            json.dump(game, file)
    except FileExistsError:  # Another game was quicker.
        return
    if name != first:
        _copy_unowned(first, name)


def _hand_over(name: str, game: _Owner, is_same_game: bool) -> None:
    """Write a record, whose time says since when the folder has been this game's alone."""
    path = _record(name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    before = os.stat(path) if is_same_game else None
    write_atomically(path, json.dumps(game).encode())
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _copy_unowned(shared: str, name: str) -> None:
    """Copy files from before a folder recorded its owner, which either game may have saved."""
    import shutil

    claimed = os.stat(_record(shared)).st_mtime_ns
    for parent, _, files in os.walk(_folder(shared)):
        target = os.path.join(_folder(name), os.path.relpath(parent, _folder(shared)))
        for path in (os.path.join(parent, file) for file in files):
            try:
                if os.path.isfile(path) and os.stat(path).st_mtime_ns < claimed:
                    os.makedirs(target, exist_ok=True)
                    shutil.copy2(path, target)
            except OSError as error:
                say(f"cannot copy {path} to {_folder(name)}: {error.strerror or error}")
