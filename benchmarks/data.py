"""What data costs: reloading an edit of it, and launching with a large model or table."""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from benchmarks.support.harness import Figure, report
from benchmarks.support.processes import TIDEMILL, cpu_seconds

ROUNDS = 3
REST = 1.0  # Seconds between saves.
ROWS, SIDE = 100_000, 316
BLANK = "from tidemill import view\n\n@view\ndef show() -> None:\n    pass\n"
TOWN = """
import json
from tidemill import Color, Draw, Texture, TileMap, float2, load_text, view

PEOPLE = json.loads(load_text("people.json"))
GROUND = TileMap.load("town.tmj").layer("ground")
SIGN = Texture.load("sign.png")

@view
def show() -> None:
    for number, person in enumerate(PEOPLE[:5]):
        Draw.text(person["says"], float2(10, 20 * number), 14, Color.WHITE)
    print(PEOPLE[0]["says"], GROUND[0, 0], SIGN.size)
"""
TABLE = """
import json
from tidemill import load_text, start

ITEMS = json.loads(load_text("items.json"))

@start
def total() -> None:
    print(sum(item["cost"] * item["weight"] for item in ITEMS if item["name"] != ""))
"""
HILLS = """
from tidemill import Draw, Model, view

HILLS = Model.load("hills.obj")

@view
def show() -> None:
    Draw.mesh(HILLS.vertices, HILLS.indices[:3])
"""


def write_people(folder: Path, number: int) -> None:
    people = [{"name": f"n{n}", "age": n, "says": f"word{number}"} for n in range(200)]
    (folder / "people.json").write_text(json.dumps(people), "utf-8")


def write_town(folder: Path, number: int) -> None:
    size = {"width": 100, "height": 100}
    layer = {"type": "tilelayer", "name": "ground", "id": 1, "opacity": 1, "visible": True}
    town = {"tilewidth": 8, "tileheight": 8, "infinite": False, "orientation": "orthogonal"}
    town |= {"renderorder": "right-down", "version": "1.10", "tiledversion": "1.10"}
    town |= {"nextlayerid": 2, "nextobjectid": 1, "tilesets": []}
    town |= {"layers": [layer | size | {"data": [number] + [1] * 9999}]}
    (folder / "town.tmj").write_text(json.dumps(town | size), "utf-8")


def write_sign(folder: Path, number: int) -> None:
    Image.new("RGB", (256 + number, 256), "red").save(folder / "sign.png")


EDITS: dict[str, Callable[[Path, int], None]] = {
    "a word in a JSON file": write_people,
    "a tile in a map": write_town,
    "a picture": write_sign,
}


def reloads(folder: Path) -> Iterator[Figure]:
    (folder / "main.py").write_text(TOWN, "utf-8")
    for write in EDITS.values():
        write(folder, 0)
    launch(folder)
    words = [sys.executable, "-u", *TIDEMILL[1:], "run", str(folder), "--display", "none"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as game:
        try:
            assert game.stdout
            shown = game.stdout.readline()
            for name, write in EDITS.items():
                walls, cpus = [], []
                for number in range(1, ROUNDS + 1):
                    time.sleep(REST)
                    write(folder, number)
                    began, used = time.perf_counter(), cpu_seconds(game.pid)
                    shown = next(line for line in game.stdout if line != shown)
                    walls.append(time.perf_counter() - began)
                    cpus.append(cpu_seconds(game.pid) - used)
                detail = f"{statistics.median(cpus):.2f} s of CPU; the slowest {max(walls):.2f} s"
                median = statistics.median(walls)
                yield Figure(f"Save to new frame, {name}", median, "s", detail, at_most=0.15)
        finally:
            game.terminate()


def launch(folder: Path) -> tuple[float, float]:
    """Run one frame, and return the seconds of CPU and the peak of memory in MB."""
    words = [*TIDEMILL, "run", str(folder), "--display", "none", "--frames", "1"]
    game = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(game.pid, 0)
    if status:
        raise RuntimeError(f"the game in {folder} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def cached_launch(folder: Path) -> tuple[float, float]:
    launch(folder)
    return min(launch(folder) for _ in range(ROUNDS))


def model(folder: Path) -> Iterator[Figure]:
    (folder / "main.py").write_text(BLANK, "utf-8")
    blank, _ = cached_launch(folder)
    with open(folder / "hills.obj", "w", encoding="utf-8") as file:
        file.write("vn 0 1 0\n")
        file.writelines(f"v {n % SIDE} {math.sin(n):.3f} {n // SIDE}\n" for n in range(SIDE**2))
        for n in (n + 1 for n in range(SIDE**2 - SIDE) if (n + 1) % SIDE):
            file.write(f"f {n}//1 {n + SIDE}//1 {n + SIDE + 1}//1 {n + 1}//1\n")
    (folder / "main.py").write_text(HILLS, "utf-8")
    seconds, memory = cached_launch(folder)
    detail = f"{seconds:.2f} s of CPU and {memory:.0f} MB; a blank game {blank:.2f} s"
    yield Figure("A cached launch with 100,000 vertices", seconds / blank, "x", detail, at_most=2)


def table(folder: Path) -> Iterator[Figure]:
    roll = random.Random(1)
    items = [
        {"name": f"item {n}", "cost": roll.randrange(999), "weight": roll.random(), "rare": n < 9}
        for n in range(ROWS)
    ]
    (folder / "items.json").write_text(json.dumps(items), "utf-8")
    del items  # A child's peak of memory starts from its parent's size.
    (folder / "main.py").write_text(TABLE, "utf-8")
    for name, (seconds, memory) in {"first": launch(folder), "cached": launch(folder)}.items():
        title = f"A {name} launch with a table of 100,000 rows"
        yield Figure(f"{title}, CPU", seconds, "s", at_most=2)
        yield Figure(f"{title}, memory", memory, "MB", at_most=300)


def figures() -> Iterator[Figure]:
    for measure in (reloads, model, table):
        with tempfile.TemporaryDirectory() as folder:
            yield from measure(Path(folder))


if __name__ == "__main__":
    sys.exit(report("Data", figures()))
