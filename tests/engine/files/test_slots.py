"""A single-player game's slots, and the date."""

import os
import random
import time
from datetime import datetime

import pytest

from tests.games import write_game
from tests.playing import play, tidemill
from tests.support import compile_functions, printed
from tidemill import Date

FARM = """
    @singleton
    class Farm:
        crops: int = 0

    @command
    class Sow: ...

    @on(Sow)
    def sow(farm: Farm) -> None:
        farm.crops += 1

    @view
    def menu(farm: Farm, devices: Devices) -> None:
        keys = devices.keyboard
        if keys.space.down:
            send(Sow())
        if keys.s.down:
            Session.save(f"{farm.crops} é/😀 %41")
            Storage.save("not a match", 1)
        if keys.r.down:
            Session.resume(Session.slots()[0].name)
        if keys.d.down:
            Session.delete_slot(Session.slots()[0].name)
        if keys.l.down:
            print(farm.crops, [(slot.name, slot.date.year) for slot in Session.slots()])
"""
TIDE = """
    scene Main { }
    view Menu(Devices devices)
    {
        if (devices.keyboard.s.down) Session.Save("one");
        if (devices.keyboard.d.down) Session.DeleteSlot("one");
        if (!devices.keyboard.l.down) return;
        foreach (var slot in Session.Slots())
        {
            var age = Date.Now().timestamp - slot.date.timestamp;
            Debug.Log($"{slot.name} {age >= 0 && age < 600} {slot.date.text.length}");
        }
    }
"""


def press(folder, game, keys):
    steps = [
        f"{6 * at + 2} key {key} down\n{6 * at + 3} key {key} up\n"
        for at, key in enumerate(keys.split())
    ]
    script = f"{''.join(steps)}{6 * len(steps) + 2} quit"
    return play(folder, script, "--data-dir", folder / "data", game=game).lines


def test_a_match_is_saved_listed_resumed_and_deleted(tmp_path):
    game = write_game(tmp_path, FARM)
    assert press(tmp_path, game, "l space s space s") == ["0 []"]
    for year, path in zip((2001, 2002), sorted((tmp_path / "data").glob("*.match"))):
        os.utime(path, (stamp := datetime(year, 6, 1).timestamp(), stamp))
        path.with_suffix(".match.damaged").touch()
    assert press(tmp_path, game, "r l d r l") == [
        "2 [('2 é/😀 %41', 2002), ('1 é/😀 %41', 2001)]",
        "1 [('1 é/😀 %41', 2001)]",
    ]


def test_tide_has_slots_and_the_date(tmp_path):
    game = write_game(tmp_path, TIDE, "game.tide")
    assert [line.lower() for line in press(tmp_path, game, "l s l d l")] == ["one true 16"]


def test_match_code_may_not_read_the_date(tmp_path):
    game = write_game(tmp_path, "\n@system\ndef tell() -> None:\n    print(Date.now())\n")
    assert "game.py:4:" in tidemill("check", game).err


def show(timestamp: int) -> None:
    date = Date.from_timestamp(timestamp)
    print(date, date.second, date.weekday)


@pytest.mark.skipif(os.name == "nt", reason="sets the time zone")
@pytest.mark.parametrize("zone", ["UTC0", "EST5EDT,M3.2.0,M11.1.0", "NPT-5:45"])
def test_dates_agree_with_pythons(zone):
    import tidemill.runtime.services.dates  # noqa: F401

    thread, dice = compile_functions(show, trusted=False).library.thread(), random.Random(1)
    stamps = [0, 951_782_400, 4_107_542_400, *(dice.randrange(-(2**33), 2**35) for _ in range(500))]
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            shown = printed(lambda: [thread.call("show", stamp) for stamp in stamps])
            dates = [datetime.fromtimestamp(stamp) for stamp in stamps]
    finally:
        time.tzset()
    assert shown.splitlines() == [f"{d:%Y-%m-%d %H:%M} {d.second} {d.weekday()}" for d in dates]
