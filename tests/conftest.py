"""Tests build the engine with its assertions on, and make no sound."""

import functools
import os
import signal

import pytest

os.environ.setdefault("TIDEMILL_CHECKED", "1")
os.environ.setdefault("TIDEMILL_TRACEBACK", "1")  # Or a fault of ours would pass for a refusal.
# A background job ignores Ctrl-C, and so would every game that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def data_root(tmp_path_factory, monkeypatch):
    """Keep the games that this process plays away from the user's own saves."""
    root = functools.cache(lambda: str(tmp_path_factory.mktemp("data")))
    monkeypatch.setattr("tidemill.runtime.services.data_folders.data_root", root)
    return root


@pytest.fixture(autouse=True)
def silence(monkeypatch):
    """Choose SDL's driver for each test, since importing PettingZoo overwrites it."""
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
