"""Games with slots for edits, which are followed as a live run would, beside clean builds."""

import ctypes
import re
import textwrap
from string import Template
from unittest import mock

from tests.games import write_game
from tests.support import played
from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.backend.objects import History
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.engine.world.storage.game_info import ComponentInfo, EventInfo, GameInfo, Leaf
from tidemill.runtime.build import compiling, revisions
from tidemill.runtime.build.manifest import Request, capture_of, keep_as_latest, manifest_for
from tidemill.runtime.build.sources import find_sources
from tidemill.runtime.match.game import Game
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.routines import routines_of
from tidemill.runtime.native.type_info import RuntimeType, items_of, natives_of
from tidemill.tools.reloading.kept_build import KeptBuild

FUNCTION = re.compile(r"(?:main|tools)\.([\w.]+)\([^()]*\)$")  # The symbol of one of a game's.


class Project:
    """`files` has each file's text and choices. A `$slot` starts out as its first choice."""

    def __init__(self, folder, files):
        self.folder, self.files = folder, files
        self.chosen = {name: {} for name in files}
        self.game, self.refusal = None, None
        for name in files:
            self.write(name)
        self.start()

    def write(self, name, **edits):
        """Fill slots with texts, or with choices by their numbers if they are in a list."""
        text, choices = self.files[name]
        self.chosen[name] |= {
            slot: choices[slot][edit[0]] if isinstance(edit, list) else edit
            for slot, edit in edits.items()
        }
        values = {slot: each[0] for slot, each in choices.items()} | self.chosen[name]
        source = Template(textwrap.dedent(text)).substitute(values)
        if source.startswith("from __future__"):  # It has its own imports.
            (self.folder / name).write_text(source)
        else:
            write_game(self.folder, source, name)

    def write_at_random(self, chance):
        slots = [(name, slot) for name, (_, choices) in self.files.items() for slot in choices]
        name, slot = chance.choice(slots)
        choices = self.files[name][1][slot]
        now = self.chosen[name].get(slot, choices[0])
        self.write(name, **{slot: chance.choice([each for each in choices if each != now])})

    def start(self, latest=None):
        """Build as a new run does, and note why if the whole game had to be checked."""
        self.request = Request(find_sources(self.folder, most_calls=1000), (), None)
        self.refusal, revised = None, revisions.revised

        def noting_refusal(*arguments):
            try:
                return revised(*arguments)
            except CannotRevise as refusal:
                self.refusal = str(refusal)
                raise

        with mock.patch.object(revisions, "revised", noting_refusal):
            manifest = manifest_for(self.request, host(), patched=True, draft=True, latest=latest)
        self.edits = KeptBuild(self.request, manifest)
        self._play(manifest)

    def prepare(self):
        """Check ahead, as a live run does while it waits for a save."""
        for _ in self.edits.preparing():
            pass

    def follow(self, confirms=True):
        """Build as a save does, and say whether the top level was spared."""
        self.was_corrected = False
        try:
            manifest, self.refusal = self.edits.revise(), None
        except CannotRevise:
            self._run_again(confirms)
            return False
        self._take(self.edits.request, manifest, confirms)
        return True

    def _run_again(self, confirms):
        request = Request(find_sources(self.folder, most_calls=1000), (), None)
        try:
            manifest, self.refusal = self.edits.revise_values(request), None
        except CannotRevise:
            self.start(self.edits.confirmed)
        else:
            self._take(request, manifest, confirms)

    def _take(self, request, manifest, confirms):
        self.request = request
        self._play(manifest)
        if confirms:
            self.confirm()

    def confirm(self):
        """Check what the last edits assumed, as a live run does once they are playing."""
        try:
            corrected = self.edits.confirm()
        except CannotRevise:
            self.was_corrected = True
            self.start(self.edits.confirmed)
            return
        keep_as_latest(self.request, host(), self.edits.confirmed)
        if corrected:
            self.was_corrected = True
            self._play(corrected)

    def _play(self, manifest):
        known = [*map(_content, self.game.manifest.revisions)] if self.game else []
        fresh = (each for each in manifest.revisions if _content(each) not in known)
        self.compiled = {key.split()[1].rpartition(".")[2] for r in fresh for key in r.routines}
        newest = manifest.revisions[-1].built if manifest.revisions else None
        given = newest.sharing.given if newest and newest.sharing else ()
        self.functions = {found[1] for each in given if (found := FUNCTION.match(each))}
        self.game = Game(self.request, manifest=manifest, replaces=self.game)

    def clean_outcome(self):
        request = Request(find_sources(self.folder), (), None)
        capture = capture_of(request.sources)
        manifest = compiling.compile_game(request, host(), History(), capture, draft=True)
        return outcome(Game(request, manifest=manifest))


def _content(revision):
    return revision.built.draft or revision.built.code


def outcome(game):
    return played(game), game.simulation_id, game.warnings, description(game)


def description(game):
    """Spell out what the engine is told of a game's classes and routines."""
    info = mirror(GameInfo).from_address(game.info)
    found = []
    for each in (*natives_of(info.components, ComponentInfo), *natives_of(info.events, EventInfo)):
        leaves = (mirror(Leaf) * each.leaves.count).from_address(each.leaves.items or 0)
        uses = [(f.offset, f.size, f.changes, f.copied, f.blend) for f in leaves]
        found.append((each.number, RuntimeType(each.info).name, uses))
    for each in routines_of(game.info):
        lists = (list(items_of(b, ctypes.c_int32)) for b in (each.takes, each.writes, each.reaches))
        found.append((ctypes.string_at(each.name), each.splits, each.needs_match, *lists))
    return found
