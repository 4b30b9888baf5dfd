"""A game that follows edits routine by routine is the game that a whole build gives."""

import os
import random
import threading

import pytest

import tidemill
from tests.games import write_game
from tests.support import played
from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.runtime.build import compiling
from tidemill.runtime.build.manifest import Request, keep_as_latest, manifest_for
from tidemill.runtime.build.sources import find_sources
from tidemill.runtime.match.game import Game
from tidemill.runtime.native.routines import routines_of
from tidemill.tools.reloading.body_edits import BodyEdits

IS_THOROUGH = os.environ.get("TIDEMILL_THOROUGH") == "1"
FEATURES, SEEDS, EDITS = (12, 4, 40) if IS_THOROUGH else (2, 1, 6)

RULES = '''
    NOTE = """
    def not_code():
        pass
    """
    {gap}
    def doubled(number: int) -> int:
        return number * {factor}

    VISITS = 0
    RANKS = {{(0, 1): 2, (1, 1): 3}}

    class Stall:
        def __init__(self) -> None:
            self.rent = 1

    LIMIT = doubled(20)
    PRICES, SPARES = [3, {price}], [9, 8]
    TOLLS = [number * {toll} for number in range(500)]

    def tax(coins: int) -> int:
        {inner_gap}
        return coins // {divisor} + RANKS[coins % 2, 1]

    def guess(coins: int):
        return {guess}

    def is_even(number: int) -> bool:
        return number == 0 or is_odd(number - 1)

    def is_odd(number: int) -> bool:
        return number > {odd} and is_even(number - 1)

    def visit() -> None:
        global VISITS
        VISITS += {visit}
        stall = Stall()
        stall.rent += {rent}
        print(VISITS, stall.rent)

    class Purse:
        def __init__(self) -> None:
            self.coins = {coins}
        {method_gap}
        def add(self, more: int) -> None:
            self.coins += more + {tip}

        def share(self, among: int) -> int:
            return self.coins // among
'''
FEATURE = """
    from dataclasses import field
    from rules import LIMIT, PRICES, SPARES, TOLLS, Purse, doubled, guess, is_even, tax, visit
    import rules
    {gap}
    @component
    class Trader{n}:
        at: float = 0.0
        luck: int = 0
        {field}
        purse: Purse = field(default_factory=Purse)
        goods: list[str] = field(default_factory=lambda: ["map"])

    @component
    class Tired{n}:
        pass

    @event
    class Sold{n}:
        worth: int = 0

    @start
    def begin{n}() -> None:
        for _ in range({count}):
            spawn(Trader{n}())

    @system
    def walk{n}(trader: Trader{n}) -> None:
        trader.at += {speed} + TOLLS[7]
        {lucky}

    @system(after=walk{n})
    def trade{n}(entity: Entity, trader: Trader{n}) -> None:
        trader.goods.append("{word}")
        trader.goods.sort(key=lambda name: len(name) * {order})
        trader.purse.add({table}[1] + tax(LIMIT) + doubled(1))
        send(Sold{n}(trader.purse.share({among})), to=entity)
        {tiring}

    @on(Sold{n})
    def sold{n}(event: Sold{n}, trader: Trader{n}) -> None:
        print(event.worth, trader.goods, guess(event.worth), trader.luck)
        {last}

    @system
    def count{n}() -> None:
        print(is_even(3))
        visit()
    {system}
"""
RULE_CHOICES = {
    "gap": ["", "\n", "# A note.\n\n"],
    "factor": [2, 3],
    "price": [4, 5],
    "toll": [1, 2],
    "inner_gap": ["", "\n", "coins += 1"],
    "divisor": [2, 3, 5],
    "guess": ["coins", "coins + 1", "coins * 0.5"],
    "odd": [0, 2],
    "visit": [1, 2, 0.5],
    "rent": [1, 0.5],
    "coins": [1, 7],
    "method_gap": ["", "\n\n"],
    "tip": [0, 1, 2],
}
FEATURE_CHOICES = {
    "gap": ["", "\n\n"],
    "field": ["", "age: int = 3"],
    "count": [1, 2, 3],
    "speed": [0.5, 0.25, "trader.at * 0.5 + 1"],
    "lucky": ["", "trader.luck += 1"],
    "word": ["axe", "@", 'a@\\"b'],
    "order": [1, -1],
    "table": ["PRICES", "SPARES", "TOLLS"],
    "among": [1, 2, "3 - len(trader.goods)"],
    "tiring": ["", "entity.add(Tired{n}())"],
    "last": [
        "",
        "print({{event.worth: 'a'}})",
        "assert len(trader.goods) < 4",
        "print(rules.VISITS)",
        "print(rules.Stall().rent)",
    ],
    "system": ["", "@system\n    def extra{n}() -> None:\n        print({n})"],
}


class Project:
    """A game in several modules, which is followed as a live run would."""

    def __init__(self, folder, features=1):
        self.folder, self.path = folder, folder / "main.py"
        self.choices = {"rules": RULE_CHOICES} | {f"f{n}": FEATURE_CHOICES for n in range(features)}
        self.chosen = {module: {} for module in self.choices}
        self.path.write_text("".join(f"import {module}\n" for module in self.choices))
        for module in self.choices:
            self.write(module)
        self.game = None
        self.start()

    def write(self, module, **edits):
        self.chosen[module] |= edits
        values = {name: each[0] for name, each in self.choices[module].items()}
        number = module[1:]
        values = {k: str(v).format(n=number) for k, v in (values | self.chosen[module]).items()}
        text = (RULES if module == "rules" else FEATURE).format(n=number, **values)
        write_game(self.folder, text, f"{module}.py")

    def start(self):
        self.request = Request(find_sources(self.path, most_calls=1000), (), None)
        manifest = manifest_for(self.request, host(), patched=True, draft=True)
        self.edits = BodyEdits(self.request, manifest)
        self.game = Game(self.request, manifest=manifest, replaces=self.game)

    def follow(self):
        """Say whether the top level was spared."""
        try:
            manifest = self.edits.revise()
        except CannotRevise:
            self.start()
            return False
        keep_as_latest(self.request, host(), manifest)
        self.game = Game(self.request, manifest=manifest, replaces=self.game)
        return True

    def clean_outcome(self):
        request = Request(find_sources(self.path), (), None)
        manifest = compiling.compile_game(request, host())
        return outcome(Game(request, manifest=manifest))


def outcome(game):
    return played(game), game.simulation_id, game.warnings


@pytest.fixture
def whole_checks(monkeypatch):
    made, check_game = [], compiling.check_game
    monkeypatch.setattr(compiling, "check_game", lambda *a: made.append(a) or check_game(*a))
    return made


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_edits_of_code_types_and_data_give_what_a_clean_build_does(tmp_path, seed):
    chance, project, spared = random.Random(seed), Project(tmp_path, FEATURES), []
    for _ in range(EDITS):
        for _ in range(chance.choice([1, 1, 2])):
            module = chance.choice([*project.choices, "rules"])
            name, choices = chance.choice(list(project.choices[module].items()))
            now = project.chosen[module].get(name, choices[0])
            project.write(module, **{name: chance.choice([c for c in choices if c != now])})
        if chance.random() < 0.2:
            project.start()
        else:
            spared.append(project.follow())
        assert outcome(project.game) == project.clean_outcome(), project.chosen
    assert any(spared)


def test_an_edit_of_a_body_compiles_only_the_routines_that_reach_it(tmp_path, whole_checks):
    project = Project(tmp_path, 2)
    for module, edit, routines in [
        ("f1", {"speed": 2.5}, 1),
        ("rules", {"tip": 5}, 2),
        ("f0", {"last": "print([0.5], 'new')"}, 1),
    ]:
        project.write(module, **edit)
        assert project.follow()
        assert len(project.game.manifest.revisions[-1].places) == routines
    assert len(whole_checks) == 1
    expected = project.clean_outcome()
    assert outcome(project.game) == expected
    running, drafts = project.game.match(), routine_addresses(project.game)
    running.step()
    project.game.optimise(threading.Event())
    assert not drafts & routine_addresses(project.game)
    running.step(2)
    assert str(running.hash()) in expected[0]


def test_an_edit_of_a_fused_system_takes_effect(tmp_path):
    source = """
        @component
        class Row:
            n: int32 = 0

        @start
        def fill() -> None:
            spawn(Row())

        @system
        def first(row: Row) -> None:
            row.n += {step}

        @system
        def second(row: Row) -> None:
            row.n <<= 1
    """
    path = write_game(tmp_path, source.format(step=1))
    request = Request(find_sources(path, most_calls=1000), (), None)
    edits = BodyEdits(request, manifest_for(request, host(), patched=True, draft=True))
    assert "fused with: second" in tidemill.load(path).schedule()
    write_game(tmp_path, source.format(step=5))
    match = Game(request, manifest=edits.revise()).match()
    match.step()
    assert list(match.column("Row", "n")) == [10]


def routine_addresses(game):
    return {routine.run for routine in routines_of(game.info)}


def test_a_failure_is_at_its_new_line_in_code_that_was_not_compiled_again(tmp_path):
    project = Project(tmp_path)
    project.write("f0", among="3 - len(trader.goods)")
    assert project.follow()
    project.write("rules", inner_gap="\n", method_gap="\n\n")
    project.write("f0", gap="\n\n")
    assert project.follow()
    assert "ZeroDivisionError" in outcome(project.game)[0]
    project.write("rules", gap="\n\n\n")
    revisions = len(project.game.manifest.revisions)
    assert project.follow()
    assert len(project.game.manifest.revisions) == revisions
    assert outcome(project.game) == project.clean_outcome()


def test_a_later_run_compiles_only_what_was_edited_meanwhile(tmp_path, whole_checks):
    project = Project(tmp_path)
    project.write("rules", divisor=3, gap="\n")
    project.start()
    assert len(whole_checks) == 1
    assert outcome(project.game) == project.clean_outcome()


def test_the_top_level_runs_again_if_it_called_the_edited_function(tmp_path):
    project = Project(tmp_path)
    project.write("rules", factor=3)
    assert not project.follow()
    assert outcome(project.game) == project.clean_outcome()


def test_what_a_busy_top_level_called_is_not_known(tmp_path):
    path = write_game(tmp_path, "\ndef one(): return 1\nTOTAL = one() + one() + one()")
    assert find_sources(path, most_calls=3).called == {(str(path), 2)}
    assert find_sources(path, most_calls=2).called is None


def test_what_the_whole_game_has_inferred_is_not_guessed_from_a_part(tmp_path):
    project = Project(tmp_path)
    for module, edit in [
        ("f0", {"last": "print(rules.VISITS)"}),
        ("rules", {"rent": 0.5}),
        ("f0", {"last": "print(rules.Stall().rent)"}),
        ("rules", {"rent": 1}),
    ]:
        project.write(module, **edit)
        project.follow()
        assert outcome(project.game) == project.clean_outcome(), edit


def test_a_mistake_in_a_body_is_reported_as_a_whole_check_reports_it(tmp_path):
    project = Project(tmp_path)
    project.write("f0", speed="trader.sped")
    with pytest.raises(tidemill.CompileError, match=r"f0\.py:\d+.*sped"):
        project.follow()
