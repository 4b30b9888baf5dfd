"""Boxes moving through levels."""

import math

import pytest

from tests.engine.kit.checks import assert_near
from tidemill import direction, float2, physics, radians
from tidemill.physics import Box, Level, Solid, Surface, TileGrid, move_and_slide

ROOM = ["######", "#    #", "#    #", "######"]


def unit_box(x, y):
    return Box(float2(x, y), float2(1))


@pytest.mark.parametrize(("tilt", "kind"), list(zip((45, 60, 170), Surface)))
def test_contacts_are_classed_by_tilt(tilt, kind):
    assert physics.classify(direction(radians(90 + tilt)), float2(0, 1), radians(50)) == kind


@pytest.mark.parametrize("speed", [100, 1e6, 1e30, math.inf])
def test_a_wall_stops_any_speed(speed):
    level = Level(TileGrid.from_text(ROOM))
    contacts = move_and_slide(unit_box(2, 1.5), float2(speed, 0), 1, level)
    assert_near((contacts.position, contacts.velocity), 4.5, 1.5, 0, 0, within=0.002)
    assert contacts.wall and contacts.wall_normal == float2(-1, 0)


@pytest.mark.parametrize("origin", [0, 3000])
def test_seams_do_not_snag(origin):
    level = Level(TileGrid.from_text(["#" * 12], float2(origin)))
    box = unit_box(origin + 0.5, origin + 1.5)
    for _ in range(40):
        contacts = move_and_slide(box, float2(2.5, -3), 0.1, level)
        assert contacts.ground and not contacts.wall
        box.center = contacts.position
    assert float(box.center.x) == pytest.approx(origin + 10.5, abs=0.01)


def test_a_start_inside_is_pushed_out_or_reported():
    freed = move_and_slide(unit_box(2.9, 1.2), float2(0), 1, Level(TileGrid.from_text(ROOM)))
    assert_near(freed.position, 2.9, 1.5, within=0.002)
    buried = move_and_slide(
        unit_box(2.2, 2.2), float2(0), 1, Level(TileGrid.from_text(["#" * 5] * 5))
    )
    assert buried.stuck and not freed.stuck and buried.position == float2(2.2)


def test_nan_moves_nothing():
    level = Level(TileGrid.from_text(ROOM))
    assert move_and_slide(unit_box(2, 2), float2(math.nan, 1), 1, level).position == float2(2)
    assert move_and_slide(unit_box(2, 2), float2(1), math.nan, level).position == float2(2)


def test_masks_choose_what_blocks():
    level = Level(TileGrid.from_text(ROOM), [Solid(unit_box(4, 2), layer=2)])
    ends = [move_and_slide(unit_box(2, 2), float2(9, 0), 1, level, mask=mask) for mask in (3, 1, 4)]
    assert_near([end.position.x for end in ends], 3, 4.5, 11, within=0.002)


def test_a_fast_solid_pushes_what_it_would_pass():
    level = Level(solids=[Solid(Box(float2(-5, 0), float2(0.1, 4)), velocity=float2(600, 0))])
    level.advance(1 / 60)
    assert_near(
        move_and_slide(unit_box(0, 0), float2(0), 1 / 60, level).position, 5.55, 0, within=0.002
    )


@pytest.mark.parametrize("speed", [600, 60, 3])
def test_a_trigger_fires_once_and_never_blocks(speed):
    level = Level(solids=[Solid(Box(float2(1.55, 0), float2(0.1, 4)), trigger=True)])
    box, fired = unit_box(0, 0), []
    for _ in range(60):
        contacts = move_and_slide(box, float2(speed, 0), 1 / 60, level)
        box.center, fired = contacts.position, fired + contacts.triggers
    assert fired == [0]
    assert_near(box.center.x, speed)
