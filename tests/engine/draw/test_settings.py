"""Cameras, transforms, blends, clips, the stencil, sorting and the overlay."""

import numpy as np
import pytest

from tests.engine.draw.easel import picture
from tidemill import (
    TAU,
    Blend,
    Color,
    Draw,
    Random,
    Rect,
    Screen,
    StencilOp,
    StencilTest,
    float2,
)
from tidemill.engine.draw.api.overlay import confine, mark, move, overlay, sink

WHOLE = Rect(-1e6, -1e6, 2e6, 2e6)


@picture
def blended(mode: int, radius: float) -> None:
    Draw.clear(Color(0.4, 0.6, 0.8))
    with Draw.blend(Blend(mode)), Draw.tint(Color(1, 1, 0.5)), Draw.tint(Color(1, 1, 1, 0.5)):
        Draw.circle(float2(0), radius, Color(1, 0.5, 0.4, 0.8))


@picture
def mapped() -> None:
    Draw.set_camera(float2(2, 1), 5)
    assert Draw.world_to_screen(float2(4, 3)) == float2(588, 162)
    assert Draw.screen_to_world(float2(588, 162)) == float2(4, 3)
    assert Screen.flip(float2(1, 40)) == float2(1, 500)
    with Draw.screen():
        assert Draw.world_to_screen(float2(4, 3)) == float2(4, 3)
    Draw.circle(float2(4, 3), 0.1, Color.WHITE)


@picture
def nested() -> None:
    Draw.set_screen()
    with Draw.transform(float2(32, 32), TAU / 4), Draw.transform(float2(10, 0), 0, float2(4, 2)):
        Draw.circle(float2(0), 4, Color.WHITE)


def leave_early() -> None:
    with Draw.clip(Rect(0, 0, 8, 8)), Draw.tint(Color.RED), Draw.camera(float2(99), 1):
        Draw.set_blend(Blend.ADD)
        return


@picture
def restored() -> None:
    Draw.set_screen()
    Draw.clear(Color(0.2, 0.2, 0.2))
    leave_early()
    with Draw.clip(Rect(10, 10, 30, 30)), Draw.clip(Rect(21, 0, 99, 33)):
        Draw.set_camera(float2(0), 1)
        Draw.circle(float2(0), 99, Color(0, 0.4, 0))


@picture
def stencilled(test: int, op: int) -> None:
    """Column n stores n. Row 0 shows where the test passes, and row 1 what column 1 then holds."""
    Draw.set_screen()
    for stored in range(3):
        with Draw.stencil(StencilTest.ALWAYS, stored, StencilOp.REPLACE):
            Draw.rect(Rect(stored, 0, 1, 2), Color.CLEAR)
    with Draw.stencil(StencilTest(test), 1):
        Draw.rect(Rect(0, 0, 3, 1), Color.WHITE)
    with Draw.stencil(StencilTest.ALWAYS, 7, StencilOp(op)):
        Draw.rect(Rect(0, 1, 3, 1), Color.CLEAR)
    for value in range(256):
        with Draw.stencil(StencilTest.EQUAL, value):
            Draw.rect(Rect(0, 1, 3, 1), Color(value / 255, 0, 0))


@picture
def crowd(count: int, is_sorted: bool) -> None:
    """The same discs, in a shuffled order for the engine to sort or from the top down."""
    order = list(range(count))
    if is_sorted:
        Random(3).shuffle(order)
    Draw.set_sorted(is_sorted)
    for index in order:
        with Draw.blend(Blend.ADD if index % 7 == 0 else Blend.ALPHA):
            at = float2(index * 37 % 50 - 25, 40 - 80 * index / count)
            Draw.circle(at, 12, Color.hsv(index * 0.13))


@picture
def layered() -> None:
    Draw.set_tint(Color(1, 0, 1))
    start = mark()
    with overlay():
        Draw.rect(Rect(2, 2, 4, 4), Color.WHITE)
        panel = mark()
        Draw.rect(Rect(0, 0, 20, 8), Color.GREEN)
    sink(start, panel)
    confine(start, Rect(0, 0, 8, 8))
    move(start, float2(10, 20))
    Draw.rect(WHOLE, Color.WHITE)


@picture
def mixed_bag(shift: float) -> None:
    random = Random(5)
    for _ in range(300):
        at = random.next_float2(float2(-100), float2(100)) + shift
        with Draw.tint(Color(1, 1, 1, 0.7)), Draw.blend(Blend.ALPHA):
            Draw.circle(at, random.next_float(30), Color.hsv(random.next_float()))
            Draw.text("Ag", at, 14)


@pytest.mark.parametrize("radius", [5, 50])
@pytest.mark.parametrize("mode", list(Blend))
def test_blends_follow_their_formulas(mode, radius):
    under, source, alpha = np.array([0.4, 0.6, 0.8]), np.array([1, 0.5, 0.2]) * 0.4, 0.4
    expected = {
        Blend.ALPHA: source + under * (1 - alpha),
        Blend.ADD: source + under,
        Blend.MULTIPLY: under * (source + 1 - alpha),
        Blend.REPLACE: source,
    }[mode]
    assert abs(blended(mode, radius)[32, 32] - [*expected * 255, 255]).max() <= 1


@pytest.mark.parametrize("scale", [1, 1.25, 1.5, 2])
def test_the_camera_maps_logical_pixels_at_any_display_scale(scale):
    drawn = mapped(size=(int(960 * scale), int(540 * scale)), scale=scale)[..., 0]
    rows, columns = np.nonzero(drawn)
    middle = np.average([columns + 0.5, rows + 0.5], axis=1, weights=drawn[rows, columns])
    assert middle / scale == pytest.approx([588, 162], abs=0.05)


def test_an_inner_transform_applies_first_and_stretches_a_circle():
    rows, columns = np.nonzero(nested()[..., 0] > 127)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (24, 39, 26, 57)


def test_blocks_restore_only_their_own_setting_however_they_are_left():
    expected = np.full((64, 64), 51)
    expected[10:33, 21:40] = 153
    assert (restored()[..., 1] == expected).all()


def test_stencil_tests_and_operations():
    passes = ["111", "000", "001", "010", "011", "100", "101", "110"]
    for test in StencilTest:
        assert "".join(str(n // 255) for n in stencilled(test, 0)[0, :3, 0]) == passes[test]
    assert [stencilled(0, op)[1, 1, 0] for op in StencilOp] == [1, 7, 2, 0, 0, 254]
    assert stencilled(0, StencilOp.DECREMENT)[1, 0, 0] == 0


@pytest.mark.parametrize("count", [20, 500])
def test_sorted_draws_go_from_the_top_of_the_screen_down(count):
    assert (crowd(count, True) == crowd(count, False)).all()


def test_the_overlay_is_last_and_can_be_reordered_clipped_and_moved():
    expected = np.full((64, 64, 4), (255, 0, 255, 255))
    expected[20:28, 10:18] = (0, 255, 0, 255)
    expected[22:26, 12:16] = 255
    assert (layered() == expected).all()


def test_shapes_and_text_share_one_batch():
    mixed_bag(0, size=(200, 200))
    assert mixed_bag.canvas.counts()[1] == 1


def test_threads_pitch_and_byte_order_do_not_change_the_picture():
    alone = mixed_bag(0, size=(203, 150))
    assert (mixed_bag(0, size=(203, 150), threads=3) == alone).all()
    padded = np.full((150, 210, 4), 7, np.uint8)
    mixed_bag.canvas.rasterise(padded.ctypes.data, 210 * 4, bgra=True)
    assert (padded[:, :203, [2, 1, 0, 3]] == alone).all()
    assert (padded[:, 203:] == 7).all()


def test_a_frame_like_the_last_is_noticed():
    seen = []
    for shift in (1, 1, 2, 2):
        mixed_bag(shift)
        seen.append(mixed_bag.canvas.changed())
    assert seen == [True, False, True, False]
