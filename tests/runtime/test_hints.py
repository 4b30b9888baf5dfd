"""A printed command works when it is pasted."""

import ast
import os
import subprocess
import sys
import sysconfig

import pytest

from tidemill.runtime.hints import command_line, quote_for_cmd

AWKWARD = ["my game", "tidemill[web]", "R&D", "it's", "a^b|c", "%PATH%", "$HOME", "C:\\a b\\", ""]


def test_the_shell_passes_each_word_on_unchanged(tmp_path):
    (tmp_path / "echo_words.py").write_text("import sys; print(sys.argv[1:])")
    line = command_line("echo_words", *AWKWARD)
    printed = subprocess.check_output(line, shell=True, cwd=tmp_path, text=True)
    assert ast.literal_eval(printed) == AWKWARD


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\games\moths.py", r"C:\games\moths.py"),
        ("tidemill[web]", '"tidemill[web]"'),
        ("R&D", '"R&D"'),
        ("a b\\", r'"a b\\"'),
        ("%OS%", '^%"OS"^%'),
        ('a"b', r'"a"\^""b"'),
    ],
)
def test_quoting_for_cmd(word, quoted):
    assert quote_for_cmd(word) == quoted


def test_a_program_is_named_alone_only_where_the_path_leads_to_ours(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    assert command_line("pytest", "moths") == "pytest moths"
    (tmp_path / ("pytest.exe" if os.name == "nt" else "pytest")).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert sys.executable in command_line("pytest", "moths")
