"""Choosing what a package's engine is built for."""

import pytest

from tidemill.compiler.backend.llvm.target import DESKTOPS, WEB
from tidemill.tools.prebuild import chosen_targets, target_name


def test_every_target_can_be_named():
    every = chosen_targets("all")
    assert every == [*DESKTOPS, WEB]
    assert chosen_targets(", ".join(map(target_name, every))) == every
    assert chosen_targets("none") == []


def test_an_unknown_target_is_refused_with_the_choices():
    with pytest.raises(SystemExit, match=r"no target `windows`.*windows-x86-64-v3.*macos-arm64"):
        chosen_targets("web,windows")
