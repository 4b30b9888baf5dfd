"""`File`, `Directory`, `Path` and `Storage`, from compiled code to the disk."""

import errno
import os
import random
from dataclasses import dataclass, field

import pytest

from tests.support import compile_functions, printed
from tidemill import Directory, File, FileError, Path, Storage
from tidemill.runtime.services.files import DataFolder, safe_name


@dataclass
class Hero:
    name: str = ""
    level: int = 1
    items: list[str] = field(default_factory=list)


class Later:
    """The same class in a later version of the game."""

    @dataclass
    class Hero:
        items: list[str]
        level: float
        mana: int = 7


def save(level: int) -> bool:
    return Storage.save("hero", Hero("Zoé", level, ["axe"]))


def load() -> int:
    return Storage.load("hero", Hero(level=-1)).level


def save_other(level: int) -> bool:
    return Storage.save("other", level)


def load_other() -> int:
    return Storage.load("other", -1)


def load_later() -> None:
    hero = Storage.load("hero", Later.Hero([], 0))
    print(hero.items, hero.mana, hero.level)


def load_text() -> None:
    print(Storage.load("hero", "default"))


def save_strangely() -> None:
    names = ["../up", "/root", "a/b", "a\\b", "..", "", "CON", "c:x", "a\0b", "été", "x" * 300]
    print([Storage.save(name, at) for at, name in enumerate(names)].count(True))
    print([Storage.load(name, -1) for name in names])
    Storage.delete("été")
    print(Storage.exists("été"), Storage.exists("CON"))


def use_files() -> None:
    Directory.create_directory("a/b")
    File.write_all_text("a/é.txt", "un\n")
    File.append_all_text("a\\é.txt", "deux 中")
    File.copy("a/é.txt", "a/b/copy")
    File.move("a/b/copy", "a/b/moved")
    File.write_all_bytes("a/bytes", [0, 255])
    print(repr(File.read_all_text("a/b/moved")), File.read_all_bytes("a/bytes"))
    print([Path.get_file_name(path) for path in Directory.get_files("a", True)])
    File.delete("a/bytes")
    File.delete("a/bytes")
    Directory.move("a", "c")
    print(File.exists("c/bytes"), File.exists("c"), Directory.exists("c/b"), File.exists(""))
    Directory.delete("c", True)
    print(Directory.get_directories(""))


def fail(case: int) -> None:
    try:
        if case == 0:
            File.read_all_text("none")
        elif case == 1:
            File.write_all_text("none/file", "")
        elif case == 2:
            File.read_all_text("folder/latin")
        elif case == 3:
            File.copy("folder/latin", "folder/latin")
        elif case == 4:
            Directory.delete("folder")
        elif case == 5:
            File.create("a\0b")
        else:
            Directory.get_files("folder/latin")
    except FileError as error:
        print(error.fault.name)


def split_paths() -> None:
    print(Path.combine("a", "b"), Path.combine("a/", "b"), Path.combine("a", "/b"))
    print(
        Path.combine("a", "C:\\b"), Path.get_extension("a.d/b.tar.gz"), Path.get_extension("a.d/b")
    )
    print(Path.get_directory_name("a\\b/c"), Path.get_directory_name("/a"))


@pytest.fixture(scope="module")
def library():
    saving = (save, load, load_later, load_text, save_other, load_other, save_strangely)
    return compile_functions(*saving, use_files, fail, split_paths, trusted=False).library


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Mes jeux" / "été 游戏"


@pytest.fixture
def call(library, folder):
    thread = library.thread()
    DataFolder(str(folder)).attach(thread)
    return thread.call


def test_a_save_loads_into_a_later_version_by_field_name(call, folder):
    assert call("load") == -1 and not folder.exists()
    assert call("save", 5) and call("load") == 5
    assert printed(lambda: call("load_later")) == "['axe'] 7 5.0\n"


def test_any_damage_sets_the_file_aside_and_gives_the_default(call, folder, capsys):
    call("save", 5)
    whole, dice = (folder / "hero.save").read_bytes(), random.Random(1)
    versions = [whole[:cut] for cut in range(0, len(whole), 23)]
    for at in dice.sample(range(9, len(whole)), 20):  # After the version.
        versions.append(whole[:at] + bytes([whole[at] ^ 1 << dice.randrange(8)]) + whole[at + 1 :])
    for damaged in versions:
        (folder / "hero.save").write_bytes(damaged)
        assert call("load") == -1
    assert sorted(path.read_bytes() for path in folder.iterdir()) == sorted(versions)
    assert capsys.readouterr().err.count("It is kept as") == len(versions)


def test_saving_never_overwrites_a_damaged_file(call, folder):
    folder.mkdir(parents=True)
    (folder / "hero.save").write_text("precious")
    assert call("save", 2) and call("load") == 2
    assert (folder / "hero.save.damaged").read_text() == "precious"


def test_a_save_of_another_type_stays_where_it_is(call, folder, capsys):
    call("save", 2)
    assert printed(lambda: call("load_text")) == "default\n"
    assert "Hero: a saved `Hero` does not fit `str`" in capsys.readouterr().err
    assert os.listdir(folder) == ["hero.save"] and call("load") == 2


@pytest.mark.parametrize("loads", [False, True])
def test_a_save_of_a_later_version_outlasts_the_next_save(call, folder, loads):
    call("save", 2)
    whole = (folder / "hero.save").read_bytes()
    later = whole[:8] + b"\x63" + whole[9:]
    (folder / "other.save").write_bytes(later)
    (folder / "other.save.old").write_text("earlier")
    if loads:
        assert call("load_other") == -1 and (folder / "other.save").read_bytes() == later
    assert call("save_other", 3) and call("save_other", 4) and call("load_other") == 4
    kept = sorted(folder.glob("*.old*"))
    assert [path.read_bytes() for path in kept] == [b"earlier", later]


def test_a_full_disk_leaves_the_old_save_whole(call, folder, monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    call("save", 1)
    monkeypatch.setattr(os, "fsync", full)
    assert call("save", 1), "an unchanged value is not written"
    assert not call("save", 2) and not call("save", 3)
    assert (call("load"), os.listdir(folder)) == (1, ["hero.save"])
    assert capsys.readouterr().err.count("No space left") == 1


def test_no_name_leaves_the_data_folder(call, folder, tmp_path):
    lines = printed(lambda: call("save_strangely")).splitlines()
    assert lines == ["10", str([*range(10), -1]), "False True"]
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {folder}
    assert (safe_name("CON.save"), safe_name("%43ON.save")) == ("%43ON.save", "%2543ON.save")


def test_without_a_data_folder_nothing_is_saved(library):
    thread = library.thread()
    assert (thread.call("save", 1), thread.call("load")) == (False, -1)


def test_files_and_folders(call):
    assert printed(lambda: call("use_files")).splitlines() == [
        "'un\\ndeux 中' [0, 255]",
        "['moved', 'bytes', 'é.txt']",
        "False False True False",
        "[]",
    ]


def test_each_failure_has_its_fault(call, folder):
    (folder / "folder").mkdir(parents=True)
    (folder / "folder" / "latin").write_bytes(b"\xe9")
    assert printed(lambda: [call("fail", case) for case in range(7)]).split() == [
        *("NOT_FOUND", "NOT_FOUND", "INVALID_DATA", "ALREADY_EXISTS"),
        *("DIRECTORY_NOT_EMPTY", "INVALID_PATH", "NOT_DIRECTORY"),
    ]


def test_paths_are_only_text(call):
    assert printed(lambda: call("split_paths")) == "a/b a/b /b\nC:\\b .gz \na\\b /\n"
