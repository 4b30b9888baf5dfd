"""Functions with no annotations, kept in fields with none."""


class Item:
    def __init__(self, effect):
        self.effect = effect


class Hero:
    def __init__(self):
        self.hp = 1
        self.listeners = []


def heal(hero):
    hero.hp += 5


def main():
    h = Hero()
    h.listeners.append(lambda n: print("hp", n))
    for item in [Item(heal), Item(lambda who: print(who.hp))]:
        item.effect(h)
    for f in h.listeners:
        f(h.hp)
