"""Vectors, colours and rectangles in plain CPython."""

import copy
import math
import operator
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

from tidemill import Color, Rect, double, double2, float2, float3, float4, int2, int3
from tidemill.engine.math.precision import Single


def test_constructors_fill_flatten_and_convert():
    assert tuple(float3(1)) == (1, 1, 1)
    assert float3() == float3(0)
    assert float4(float3(1, 2, 3).xy, 0, 1) == float4(1, 2, 0, 1)
    assert int3(float3(-2.7, 1e20, math.nan)) == int3(-2, 2**31 - 1, 0)


@pytest.mark.parametrize("parts", [(1, 2), (float2(1), float2(2)), (1, 2, "3")])
def test_a_constructor_refuses_parts_that_do_not_fit(parts):
    with pytest.raises(TypeError):
        float3(*parts)


def test_swizzles_read_the_right_side_whole():
    v = float3(1, 2, 3)
    v.xy = v.yx
    assert v.xxzy == float4(2, 2, 3, 1)
    with pytest.raises(AttributeError):
        v.xx = float2(1)
    with pytest.raises(AttributeError):
        _ = v.w


def test_integer_lanes_wrap_and_widen():
    assert int2(2**31 - 1, 1) + 1 == int2(-(2**31), 2)
    assert int2(7, -7) // 2 == int2(3, -4)
    assert type(int2(1, 2) * 0.5) is type(int2(1, 2) / 2) is float2
    assert type(float2(1) + double2(1)) is type(double2(1) * 0.1) is double2
    assert type(float2(1) * double(2)) is float2
    with pytest.raises(TypeError, match="float2 with float3"):
        float2(1) + float3(1)


def test_arithmetic_rounds_after_every_operation():
    for a, b, c in np.random.default_rng(1).normal(size=(200, 3, 2)).astype(np.float32):
        found = (float2(*a) * float2(*b) + float2(*c)) / 0.1
        assert list(map(float, found)) == list((a * b + c) / np.float32(0.1))


def test_a_product_and_a_sum_are_never_fused():
    a, c = float2(1 + 2**-12), float2(-(1 + 2**-11))
    assert a * a + c == float2(0)


def test_dividing_by_zero_gives_the_ieee_result():
    x, y = float2(-1, 0) / 0
    assert x == -math.inf and math.isnan(y)


def test_vectors_copy_pickle_and_serve_as_keys():
    v = float2(0.1, 2)
    assert repr(v) == "float2(0.1, 2.0)"
    assert pickle.loads(pickle.dumps(v)) == copy.deepcopy(v) == v
    assert {int2(1, 2): "found"}[int2(1, 2)] == "found"


def test_colours_scale_their_alpha_too():
    assert Color.RED * 0.5 == Color(0.5, 0, 0, 0.5)
    assert Color(float2(1, 0), 0) == Color.hex(0xFF0000) == Color.hsv(1.0) == Color.RED
    assert tuple(Color.hsv(0.5, 0.5, 0.8)) == pytest.approx((0.4, 0.8, 0.8, 1), abs=1e-6)
    assert Color.WHITE.with_alpha(0.25) == Color(1, 1, 1, 0.25)


def test_rectangles_that_touch_share_nothing():
    rect = Rect(0, 0, 4, 2)
    assert rect.center == float2(2, 1)
    assert rect.contains(float2(0, 0)) and not rect.contains(float2(4, 1))
    assert rect.overlaps(Rect(3, 1, 5, 5)) and not rect.overlaps(Rect(4, 0, 1, 1))
    assert Rect(9, -3, 2, 2).move_inside(Rect(0, 0, 10, 10)) == Rect(8, 0, 2, 2)


def test_the_maths_and_the_kit_import_without_numpy_or_the_compiler():
    program = (
        "import sys; from tidemill import Color, Random, mul, physics, spatial, numeric;"
        "assert not {'numpy', 'llvmlite', 'tidemill.compiler'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("apply", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_cpython_rounds_each_lane_as_it_rounds_a_number(apply):
    rolls = random.Random(1)
    extremes = [0, -0.0, 3e38, -1e39, 1e-45, 2**24 + 1, float("inf")]
    for _ in range(300):
        a, b, c, d = (rolls.choice([*extremes, *[rolls.uniform(-9, 9)] * 7]) for _ in range(4))
        for left, right, lanes in (
            (float2(a, b), float2(c, d), [(a, c), (b, d)]),
            (float2(a, b), c, [(a, c), (b, c)]),
            (c, float2(a, b), [(c, a), (c, b)]),
        ):
            wanted = [apply(Single(first), Single(second)) for first, second in lanes]
            assert repr([*apply(left, right)]) == repr(wanted)
