"""Constant tables whose rows mix types."""

import json
from collections import defaultdict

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
    print(COUNTS["a"])
