"""Keeping what a slow decoder makes of a file in the cache, by the file's digest."""

import marshal
import os
import stat
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from tidemill.engine.content.models import Geometry
from tidemill.runtime.build import cache


def decode_once(path: str, module: str, function: str) -> tuple[Any, list[str]]:
    """Return what a decoder makes of a file, and the files that it read.

    It is called as `function(path, read)`, and must get each file's bytes from `read(path)`. It
    returns what `marshal` can write, such as bytes and numbers in tuples, lists and dicts.
    """
    folder, spec = os.path.dirname(path), find_spec(module)
    assert spec and spec.origin
    contents = {path: read_file(path)}
    key = cache.digest(read_file(spec.origin), function, os.path.basename(path), contents[path])
    if kept := cache.fetch(key):
        value, digests = marshal.loads(kept)
        others = {os.path.normpath(os.path.join(folder, name)): d for name, d in digests.items()}
        if all(os.path.isfile(p) and cache.digest(read_file(p)) == d for p, d in others.items()):
            return value, [path, *others]

    def read(wanted: str) -> bytes:
        wanted = os.path.normpath(wanted)
        if wanted not in contents:
            contents[wanted] = read_file(wanted)
        return contents[wanted]

    value = getattr(import_module(module), function)(path, read)
    digests = {
        os.path.relpath(each, folder): cache.digest(data)
        for each, data in contents.items()
        if each != path
    }
    cache.store(key, marshal.dumps((value, digests)))
    return value, list(contents)


def read_file(path: str) -> bytes:
    """Return the bytes of a regular file."""
    if not stat.S_ISREG(os.stat(path).st_mode):  # A device or a pipe may never end.
        raise ValueError(f"{path} is not a file")
    with open(path, "rb") as file:
        return file.read()


def read_model(path: str) -> Geometry:
    """Read a `.glb`, `.gltf` or `.obj` file, or raise ValueError."""
    (columns, indices), files = decode_once(path, f"{__package__}.models", "decode_model")
    return Geometry(columns, indices, files)
