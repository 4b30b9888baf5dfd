"""The compiler's knowledge of the engine: its table of hooks, and the traits."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import tidemill.compiler
from tidemill.compiler.frontend.python.front import PythonFront, engine_object
from tidemill.engine.core.primitives.marks import mark, traits_of
from tidemill.engine.library import index
from tidemill.engine.tide import index as tide

SOURCES = {
    path: path.read_text(encoding="utf-8")
    for path in Path(tidemill.compiler.__file__).parent.rglob("*.py")
}


def test_every_entry_resolves():
    for table in (index.HOOKS, index.STAND_INS, tide.NAMES, tide.MATH, tide.EXTENSIONS):
        for path in table.values():
            assert ":" not in path or engine_object(path) is not None
    for module in index.MODULE_TRAITS:
        assert find_spec(f"tidemill.engine.{module}")


def test_a_class_is_listed_where_it_is_defined_so_that_it_is_recognised():
    front = PythonFront()
    for hook, path in index.HOOKS.items():
        if isinstance(engine_object(path), type):
            assert index.HOOK_OF.get(front.engine(path).symbol) == hook


def test_the_compiler_names_only_listed_hooks():
    asked = re.compile(r'(?:\bhook(?:_type)?\(|\.hook [!=]= |\b(?:call|do)\(body, )"(\w+)"')
    named = {name for text in SOURCES.values() for name in asked.findall(text)}
    assert len(named) > 50
    assert named <= index.HOOKS.keys()
    assert tide.EXTENSIONS.keys() <= {*index.HOOKS, *tide.NUMBERS.values()}


def test_the_compiler_spells_out_no_path_into_the_engine():
    spelt = re.compile(r'"[a-z_]+(?:\.[a-z_]+)+:[\w{"]')
    assert [path.name for path, text in SOURCES.items() if spelt.search(text)] == []


def test_marks_add_up_and_are_not_inherited():
    @mark(vector="xy")
    @mark(name="pair")
    class Pair: ...

    class Child(Pair): ...

    assert vars(traits_of(Pair)) == {"vector": "xy", "name": "pair"}
    assert not traits_of(Child).vector


def test_an_unknown_trait_is_refused():
    with pytest.raises(TypeError, match="there is no trait `vectr`"):
        mark(vectr="xy")


def test_no_two_hooks_share_a_name():
    own = [name for names in index._OWN_NAMES.values() for name in names.split()]
    written = re.findall(r'^    "(\w+)": "[\w.]+:', Path(index.__file__).read_text(), re.MULTILINE)
    assert len({*own, *written}) == len(own) + len(written)
