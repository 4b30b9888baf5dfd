"""Between saves, a live run keeps the functions that an edit does not reach."""

import threading
from contextlib import contextmanager
from unittest import mock

import pytest

import tidemill
from tests.compiler.incremental import markets
from tests.compiler.incremental.orchard import orchard
from tests.compiler.incremental.projects import Project, outcome
from tests.compiler.incremental.workshop import workshop
from tidemill.compiler.check.core.operations import bodies


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path, workshop())
    made.prepare()
    return made


@contextmanager
def checked_functions():
    names, check = set(), bodies.check_function

    def noting(setting, function, node, *rest):
        names.update([] if setting.home.trusted else [node.name])
        check(setting, function, node, *rest)

    with mock.patch.object(bodies, "check_function", noting):
        yield names


def test_an_edit_checks_one_function_and_compiles_only_it_and_its_callers(project):
    steps = [
        ("labelled", 1, "label", "label labels inspect"),
        ("price", 1, "worth", "Plank.worth inspect"),
        ("tallied", 1, "tally", "tally count"),
        ("sanded", 2, "sand sample", "sand sample inspect"),  # Its record may now be shared.
        ("guessed", 1, "guess", "guess inspect"),  # Its result is inferred, and stays.
    ]
    for slot, choice, checked, compiled in steps:
        project.write("tools.py", **{slot: [choice]})
        with checked_functions() as names:
            assert project.follow()
        assert names == set(checked.split()), slot
        assert project.functions == set(compiled.split()), slot
    expected = project.clean_outcome()
    assert outcome(project.game) == expected
    project.start()  # From the cache, which has none of the code that drafts share.
    assert (project.refusal, outcome(project.game)) == (None, expected)


@pytest.mark.slow
def test_kept_code_fails_at_its_new_line_before_and_after_it_is_optimised(project):
    project.write("tools.py", joints=[2], more=[1])
    project.follow()
    project.write("tools.py", method_gap=[1], measure_gap=[1])
    project.write("main.py", joined=[1], cut_gap=[1])
    assert project.follow()
    expected = project.clean_outcome()
    assert "ZeroDivisionError" in expected[0]
    assert outcome(project.game) == expected
    project.game.optimise(threading.Event())
    assert outcome(project.game) == expected


@pytest.mark.slow
def test_a_mistake_leaves_nothing_behind(project):
    project.write("tools.py", trimmed="lenght", method_gap=[1])
    with pytest.raises(tidemill.CompileError, match=r"tools\.py:\d+.*lenght"):
        project.edits.revise()
    project.write("tools.py", trimmed=5, tallied=[2])
    project.follow()
    assert outcome(project.game) == project.clean_outcome()


@pytest.mark.slow
def test_constants_definitions_and_imports_are_followed_without_the_top_level(project):
    steps = [
        ("tools.py", {"wide": 2, "top_gap": [1]}, "stick"),
        ("tools.py", {"helper": [1], "labelled": "spare()"}, "spare label"),
        ("tools.py", {"imported": [1], "table": "SIZES if sqrt(4.0) else OTHERS"}, "table"),
        ("tools.py", {"extra": [1]}, "measure trim"),
        ("main.py", {"taken": [1]}, "cut"),
        ("main.py", {"routine": [1]}, "wax"),
    ]
    for name, edits, expected in steps:
        project.write(name, **edits)
        with checked_functions() as names:
            assert project.follow(), edits
        assert names >= set(expected.split()) and "sample" not in names, edits
    assert outcome(project.game) == project.clean_outcome()


@pytest.mark.slow
def test_functions_are_kept_when_the_top_level_only_makes_other_data(project):
    project.write("tools.py", knots=5, top_gap=[1])
    assert not project.follow()
    project.write("tools.py", labelled=[1])
    with checked_functions() as names:
        assert project.follow()
    assert names == {"label"}
    expected = project.clean_outcome()
    assert "\n35\n" in expected[0]
    assert outcome(project.game) == expected


def follow_all(project, steps):
    """Make each edit, and see that it checks just some functions."""
    project.prepare()
    for name, edits, checked in steps:
        project.write(name, **edits)
        with checked_functions() as names:
            project.follow(confirms=False)
        assert (project.refusal, names) == (None, set(checked.split())), edits
    assert outcome(project.game) == project.clean_outcome()


def test_an_edit_of_a_class_checks_only_the_functions_that_use_it(tmp_path):
    steps = [
        ("kinds.py", {"season": [1]}, "count"),
        ("kinds.py", {"fell": [1]}, "grow gather"),
        ("kinds.py", {"amount": [1]}, "shown report"),
        ("kinds.py", {"basket": [1]}, "total plant walk count"),
    ]
    follow_all(Project(tmp_path, orchard()), steps)


@pytest.mark.slow
def test_the_users_of_module_variables_are_checked_apart(tmp_path):
    project = Project(tmp_path, orchard())
    follow_all(project, [("chores.py", {"picking": [1]}, "pick")])
    assert project.compiled == {"count"}


def test_functions_are_kept_when_the_top_level_makes_other_values(tmp_path):
    source = """
        @dataclass(frozen=True)
        class Weapon:
            damage: int

        def doubled(number: int) -> int:
            return number * $factor

        WEAPONS = (Weapon(1), Weapon(doubled($damage)))
        BEST = WEAPONS[1]

        def best() -> int:
            return BEST.damage

        def label() -> str:
            return "hit"

        @system
        def fight() -> None:
            print(label(), best())
    """
    project = Project(tmp_path, {"main.py": (source, {"factor": [2, 3], "damage": [4, 5]})})
    follow_all(project, [("main.py", {slot: [1]}, "best") for slot in ("factor", "damage")])


def test_a_class_attribute_that_is_a_variable_starts_as_it_is_now_written(tmp_path):
    source = """
        class Stats:
            hits = $hits
            $more

        @system
        def hit() -> None:
            Stats.hits += 1
            print(Stats.hits)
    """
    project = Project(tmp_path, {"main.py": (source, {"hits": [0, 5], "more": ["", "most = 9"]})})
    for slot in ("more", "hits"):
        project.write("main.py", **{slot: [1]})
        project.follow()
    assert (project.refusal, outcome(project.game)) == (None, project.clean_outcome())


def test_equal_constants_with_one_name_in_two_modules_stay_apart(tmp_path):
    main = """
        import east, west

        @system
        def rise() -> None:
            print(hash(east.GATE), $risen)

        @system
        def fall() -> None:
            print(hash(west.GATE), $fallen)
    """
    files = {
        "main.py": (main, {"risen": [1, 2], "fallen": [1, 2]}),
        "east.py": ("\nclass Gate: pass\nGATE = Gate()", {}),
        "west.py": ("\nfrom east import Gate\nGATE = Gate()", {}),
    }
    project = Project(tmp_path, files)
    for slot in ("risen", "fallen"):
        project.write("main.py", **{slot: [1]})
        assert project.follow()
    assert outcome(project.game) == project.clean_outcome()


def test_functions_in_tide_are_kept_too(tmp_path):
    steps = [
        ("game.tide", {"drain": [1], "gap": [2]}, "Drain"),
        ("game.tide", {"price": [1]}, "Price"),
        ("game.tide", {"reaped": [2], "gap": [1]}, "Reap"),
        ("game.tide", {"price": [0]}, "Price"),
    ]
    follow_all(Project(tmp_path, markets.tide_market()), steps)


def test_a_function_in_tide_follows_its_edits_while_nothing_calls_it(tmp_path):
    source = """
        scene Main { }
        int Rank<T>(T item) { return $rank; }
        system Show() { $shown }
    """
    choices = {"rank": [1, 2, 3], "shown": ["", 'Debug.Log($"{Rank(1.5)}");']}
    steps = [
        ("game.tide", {"rank": [1]}, ""),
        ("game.tide", {"rank": [2]}, ""),
        ("game.tide", {"shown": [1]}, "Rank Show"),
    ]
    follow_all(Project(tmp_path, {"game.tide": (source, choices)}), steps)


@pytest.mark.slow
def test_a_game_with_prefabs_keeps_its_functions_until_one_is_edited(tmp_path):
    source = """
        CART = Prefab.load("cart.tprefab")

        @component
        class Wheel:
            size: int = 1

        def growth() -> int:
            return $grown

        @system
        def roll(wheels: Query[Wheel]) -> None:
            spawn(CART)
            print([wheel.size + growth() for _, wheel in wheels])
    """
    cart = markets.CART, markets.CART_CHOICES
    project = Project(tmp_path, {"main.py": (source, {"grown": [1, 2]}), "cart.tprefab": cart})
    steps = [
        ("main.py", {"grown": [1]}, "growth"),
        ("cart.tprefab", {"more": [1]}, "roll growth"),
        ("main.py", {"grown": [0]}, "growth"),
    ]
    follow_all(project, steps)


STALL = """
    class Stall:
        def __init__(self):
            self.rent = 1

    @singleton
    class Town:
        stall: Stall = field(default_factory=Stall)

    def rise():
        return $rise

    def charge(stall):
        stall.rent += rise()

    def notice(stall):
        return f"$word {stall.rent}"

    @system
    def tax(town: Town):
        charge(town.stall)

    @system
    def post(town: Town):
        $posted
        print(notice(town.stall))
"""
STALL_CHOICES = {
    "rise": [0.5, 0.25, 2],
    "word": ["rent", "toll"],
    "posted": ["", "town.stall.sign = 'open'"],
}


@pytest.fixture
def stall(tmp_path):
    return Project(tmp_path, {"main.py": (STALL, STALL_CHOICES)})


def test_inferred_types_are_assumed_to_stay_and_then_confirmed(stall):
    stall.prepare()
    for edits, checked, compiled in [
        ({"word": [1]}, "notice", "post"),
        ({"rise": [1]}, "rise", "tax"),
    ]:
        stall.write("main.py", **edits)
        with checked_functions() as names:
            stall.follow(confirms=False)
        assert (names, stall.compiled) == ({checked}, {compiled})
    shown = stall.game
    assert stall.edits.confirmed != shown.manifest
    stall.confirm()
    assert (stall.game, stall.edits.confirmed) == (shown, shown.manifest)
    assert outcome(shown) == stall.clean_outcome()


@pytest.mark.slow
def test_a_type_that_must_widen_or_grow_is_not_assumed(stall):
    stall.prepare()
    stall.write("main.py", posted=[1])
    stall.follow(confirms=False)
    assert outcome(stall.game) == stall.clean_outcome()


def test_a_wrong_assumption_is_put_right(tmp_path):
    source = STALL.replace("charge(stall):", "charge(stall, by):").replace("+= rise()", "+= by")
    source = source.replace("charge(town.stall)", "charge(town.stall, $rise)")
    project = Project(tmp_path, {"main.py": (source, STALL_CHOICES)})
    project.prepare()
    project.write("main.py", rise=[2])  # The rent is an `int` again.
    project.follow()
    assert project.was_corrected
    assert outcome(project.game) == project.clean_outcome()


LEDGER = """
    def blank():
        entries = []
        return entries

    class Ledger:
        def __init__(self):
            self.entries = $made

    @singleton
    class Town:
        ledger: Ledger = field(default_factory=Ledger)

    def enter(ledger, amount):
        ledger.entries.append(amount)

    @system
    def tax($takes):
        $taxed

    @system
    def toll(town: Town):
        enter(town.ledger, 1)
        print(town.ledger.entries)
"""


@pytest.mark.parametrize("made", ["[]", pytest.param("blank()", marks=pytest.mark.slow)])
def test_a_list_that_starts_empty_narrows_when_a_use_goes(tmp_path, made):
    choices = {"made": [made], "takes": ["town: Town", ""], "taxed": ["enter(town.ledger, 0.5)"]}
    project = Project(tmp_path, {"main.py": (LEDGER, choices)})
    project.prepare()
    project.write("main.py", takes=[1], taxed="pass")
    project.follow()
    assert outcome(project.game) == project.clean_outcome()


def test_results_are_confirmed_when_an_edit_closes_a_cycle(tmp_path):
    source = """
        def up(n):
            return $up

        def down(n):
            return up(n - 1)

        @system
        def climb():
            print(down(3), up(2))
    """
    project = Project(tmp_path, {"main.py": (source, {"up": [0.5, "down(n) if n > 0 else 1"]})})
    project.prepare()
    project.write("main.py", up=[1])
    project.follow()
    assert outcome(project.game) == project.clean_outcome()


@pytest.mark.slow
def test_the_order_of_lazy_subclasses_is_confirmed(tmp_path):
    source = """
        from collections import Counter, OrderedDict

        @singleton
        class Town:
            stock: dict[str, int] = field(default_factory=dict)

        @system
        def count(town: Town):
            town.stock = $first
            town.stock = $second
    """
    kinds = ["Counter('ab')", "OrderedDict(a=1)"]
    project = Project(tmp_path, {"main.py": (source, {"first": kinds, "second": kinds[::-1]})})
    project.prepare()
    project.write("main.py", first=[1], second=[1])
    project.follow()
    assert outcome(project.game) == project.clean_outcome()


def test_a_task_that_bears_out_its_types_needs_no_correction(tmp_path):
    source = STALL.replace("def charge(stall):", "async def charge(stall):")
    source = source.replace("stall.rent += rise()", "await Wait.ticks(1); stall.rent += rise()")
    project = Project(tmp_path, {"main.py": (source, STALL_CHOICES)})
    project.prepare()
    for choice in (1, 0):
        project.write("main.py", rise=[choice])
        project.follow(confirms=False)
        assert project.edits.confirmed != project.game.manifest
        project.confirm()
        assert not project.was_corrected
    assert outcome(project.game) == project.clean_outcome()


@pytest.mark.slow
def test_tasks_are_lowered_again_from_kept_functions(tmp_path):
    steps = [("main.py", {"rested": [1]}, "rest run"), ("main.py", {"rested": [0]}, "rest run")]
    follow_all(Project(tmp_path, markets.errands()), steps)


@pytest.mark.slow
def test_an_attribute_that_a_top_level_object_lacks_does_not_rerun_the_top_level(tmp_path):
    source = """
        class Camera:
            def __init__(self):
                self.x = 0

        camera = Camera()

        @view
        def zoom():
            camera.zoom = $zoom
            print(camera.zoom)
    """
    project = Project(tmp_path, {"main.py": (source, {"zoom": [2, 3]})})
    project.write("main.py", zoom=[1])
    assert project.follow()
    assert outcome(project.game) == project.clean_outcome()
