"""Replacing files despite scanners, kills and other processes."""

import os

import pytest

from tidemill.runtime import atomic_write
from tidemill.runtime.atomic_write import remove_leftovers, write_atomically
from tidemill.runtime.build import cache

LEFTOVER = ".tidemill-0123456789abcdef.tmp"


def before_each_replace(monkeypatch, *steps):
    waiting, replace = list(steps), os.replace

    def hindered(source, target):
        if waiting:
            waiting.pop(0)()
        replace(source, target)

    monkeypatch.setattr("os.replace", hindered)
    monkeypatch.setattr(atomic_write.time, "sleep", lambda seconds: None)


def scan():
    raise PermissionError(13, "The file is being used by another process")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_replace_waits_for_a_scanner(tmp_path, monkeypatch):
    before_each_replace(monkeypatch, scan, scan, scan)
    write_atomically(str(tmp_path / "save"), b"new")
    assert contents(tmp_path) == {"save": b"new"}


def test_a_file_that_is_never_let_go_keeps_its_contents(tmp_path, monkeypatch):
    (tmp_path / "save").write_bytes(b"old")
    before_each_replace(monkeypatch, *[scan] * 100)
    with pytest.raises(PermissionError):
        write_atomically(str(tmp_path / "save"), b"new")
    assert contents(tmp_path) == {"save": b"old"}


def test_a_write_survives_another_process_clearing_up(tmp_path, monkeypatch):
    before_each_replace(monkeypatch, *[lambda: remove_leftovers(str(tmp_path))] * 2)
    write_atomically(str(tmp_path / "save"), b"new")
    assert contents(tmp_path) == {"save": b"new"}


def test_the_cache_loses_its_leftovers_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("TIDEMILL_CACHE", str(tmp_path))
    for name in (LEFTOVER, f"{cache.digest()}.0123abcd", "notes.tmp"):
        (tmp_path / name).write_bytes(b"half")
    cache.store("key", b"code")
    cache.prune()
    assert set(contents(tmp_path)) == {"key", "notes.tmp"}
