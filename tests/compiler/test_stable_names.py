"""Moving an engine module changes neither the keys of its types nor their order in a union."""

from importlib.util import find_spec

import pytest

import tidemill
from tidemill import physics
from tidemill.compiler.ir import types
from tidemill.compiler.ir.checked import type_key
from tidemill.compiler.ir.stable_names import FIRST_NAMES, stable_name


def type_of(cls):
    return types.Type(cls.__name__, f"{cls.__module__}.{cls.__name__}")


def test_each_listed_module_exists_and_has_a_first_name_of_its_own():
    assert [name for name in FIRST_NAMES if not find_spec(f"tidemill.engine.{name}")] == []
    assert len(set(FIRST_NAMES.values())) == len(FIRST_NAMES)


@pytest.mark.parametrize(
    ("cls", "released"),
    [
        (tidemill.Transform, "world.transform.Transform"),
        (tidemill.Random, "math.random.Random"),
        (tidemill.float2, "math.vectors.float2"),
        (tidemill.Texture, "draw.textures.Texture"),
        (physics.Box, "kit.shapes.Box"),
    ],
)
def test_a_type_keeps_the_key_that_it_was_released_with(cls, released):
    assert type_key(type_of(cls)) == type_key(types.Type(f"tidemill.engine.{released}"))


def test_the_arguments_of_a_generic_type_keep_their_names():
    grid, entity = type_of(tidemill.Grid2).symbol, type_of(tidemill.Entity).symbol
    assert stable_name(f"{grid}[{entity}, game.Coin]") == (
        "tidemill.engine.core.grid.Grid2[tidemill.engine.world.entity.Entity, game.Coin]"
    )


def test_a_union_keeps_the_order_of_its_members():
    members = [type_of(cls) for cls in (tidemill.Grid2, tidemill.Texture, tidemill.Color)]
    assert list(types.union_of(members[::-1]).members) == members
