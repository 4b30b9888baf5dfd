"""Constant tables whose rows mix types."""

import json
from collections import Counter, defaultdict, namedtuple
from dataclasses import asdict, dataclass
from typing import Union

TALK = json.loads("""{"hello": {"text": "Hi",
                                "choices": [{"text": "Bye"}, {"text": "?", "cost": 2}]},
                      "why": {"text": "Because", "choices": [], "next": "hello"}}""")
WAVES = [{"count": 3, "speed": 1.5}, {"count": 8, "speed": 2.0}]
SETTINGS = {"title": "Cave", "size": (4, 3), "lives": 3, "hard": False, "keys": {"up": "w"}}
LOOT = {
    "newt": {"gold": 1, "drops": ["tail"], "boss": None},
    "ogre": {"gold": 9, "drops": [], "boss": "x"},
}
COUNTS: dict[str, int] = defaultdict(int, a=1)
LETTERS: dict[str, int] = Counter("aab")
VOLUMES = {"channels": 2, "music": 0.5}

Tree = Union[int, list["Tree"]]  # noqa: UP007
Data = Union[dict[str, "Data"], list["Data"], str, int, None]  # noqa: UP007
NESTED: Data = {"a": [1, {"b": None}], "c": "d"}
Point = namedtuple("Point", "x y")


@dataclass
class Pet:
    name: str
    age: int


class Scene:
    def __init__(self, wave, tree):
        self.wave, self.tree, self.sparks = wave, tree, []


def described(age: int) -> dict[str, int | str]:
    made = {"age": age, "kind": "cat"}
    made["age"] = age + 1
    return made


def depth(tree: Tree) -> int:
    return 0 if isinstance(tree, int) else 1 + max(depth(child) for child in tree)


def leaves(data: Data) -> int:
    if isinstance(data, dict):
        return sum(leaves(each) for each in data.values())
    return sum(map(leaves, data)) if isinstance(data, list) else 1


def size(row: dict[str, int | str]) -> int:
    return len(row)


def worth(row: dict) -> int:
    return row["gold"] * 2


def main() -> None:
    for name, node in TALK.items():
        print(name, node["text"].upper(), node.get("next", "end"), "next" in node)
        for choice in node["choices"]:
            print(choice["text"], choice.get("cost", 0) + 1, choice)
    print([list(range(wave["count"]))[-1] * wave["speed"] for wave in WAVES])
    width, height = SETTINGS["size"]
    print(SETTINGS["title"] * SETTINGS["lives"], width * height, SETTINGS["keys"]["up"], SETTINGS)
    for mine in (LOOT["newt"].copy(), dict(LOOT["ogre"]), {**LOOT["newt"], "gold": 4}):
        mine["gold"] += 1
        print(mine, worth(mine), isinstance(mine, dict))
    print(COUNTS["a"], LETTERS["z"], VOLUMES["channels"], SETTINGS.get("absent", 3))
    hero = {"name": "Ada", "health": 3}
    hero["health"] -= 1
    print(hero["name"].upper(), hero, size(hero), "{name} {health}".format(**hero))
    growing = {"name": "Bo", "health": 3}
    growing["mana"] = 2
    print(growing, asdict(Pet("cat", 2))["age"] + 1, Point._make((1, 2))._asdict())
    shot = {"x": 0, "owner": "Ada", "target": None}
    shot["x"] += 1.5
    shot["target"] = "Bo"
    merged = {"level": 1, "title": "x"}
    print(shot, described(2), merged | {"level": 5}, {**merged, "more": 2}, hero == {"name": "Ada"})
    tree: Tree = [1, [2, [3]]]
    scene = Scene(WAVES[0], tree)
    scene.sparks.append({"tree": scene.tree, "count": scene.wave["count"], "text": "hit"})
    for spark in scene.sparks:
        spark["count"] -= 1
    print(scene.sparks, depth(scene.tree))
    print(tree, depth(tree), tree == [1, [2, [3]]], NESTED, leaves(NESTED))
