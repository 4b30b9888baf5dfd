"""A game's `.tide` files to its declarations."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tidemill.compiler.check.tide import signatures
from tidemill.compiler.frontend.files import open_source
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.frontend.tide import items, packages
from tidemill.compiler.frontend.tide.namespaces import Home, Space, check_alias
from tidemill.compiler.frontend.tide.parse_prefabs import PrefabParser
from tidemill.compiler.frontend.tide.parser import Parser, parse
from tidemill.compiler.frontend.tide.prelude import Prelude
from tidemill.compiler.frontend.tide.spelling import snake_case
from tidemill.compiler.game.declaring.tide import (
    assets,
    attributes,
    functions,
    overrides,
    records,
    routines,
    shaders,
    workers,
)
from tidemill.compiler.game.declaring.tide.bodies import WrittenBodies
from tidemill.compiler.game.declaring.tide.context import Game, Placed, Round
from tidemill.compiler.game.model.declarations import Declarations, Setting
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic, Refusal, did_you_mean
from tidemill.compiler.syntax.limits import LARGEST_FILE, PACKAGE_LIST, TOO_LARGE
from tidemill.compiler.syntax.source import NOWHERE, Source, Span
from tidemill.compiler.syntax.symbols import Definition, Module, Symbol, functions_of
from tidemill.engine.core.primitives.marks import Traits
from tidemill.engine.tide import index

if TYPE_CHECKING:
    from tidemill.compiler.game.prefabs.catalog import Prefabs

_VERSIONS = ("TIDE_0_1_OR_NEWER", "TIDE_0_2_OR_NEWER", "TIDE_0_3_OR_NEWER")
# A namespace may hide any other built-in name, so that a new one breaks no game.
_RESERVED = {*index.NUMBERS, *"string List Math Random Debug Draw GUI GUILayout Audio".split()}


def load_tide(
    paths: Sequence[str],
    front: PythonFront,
    defines: Iterable[str] = ("DEBUG",),
    scene: str | None = None,
) -> Declarations:
    """Declare a game from its files, which are in default order. `scene` overrides the first.

    After the game's `tide.packages` may come the files of any packages, used or not.
    """
    symbols = [*defines, *_VERSIONS]
    listings = [path for path in paths if os.path.basename(path) == PACKAGE_LIST]
    try:
        used = packages.used_by(listings[0], symbols, read) if listings else []
    except Refusal as refusal:
        raise CompileError([refusal.diagnostic]) from None
    folders = [os.path.join(os.path.dirname(path), "") for path in listings]

    def files_of(folder: str) -> list[Source]:
        def nearest(path: str) -> str:
            return max(filter(path.startswith, folders), key=len, default="")

        return [read(path) for path in paths if path not in listings and nearest(path) == folder]

    owners = {file: each.name for each in used for file in files_of(os.path.join(each.folder, ""))}
    symbols += (each.symbol for each in used)
    return declare(
        [*owners, *files_of(folders[0] if folders else "")], front, symbols, scene, owners
    )


def read(path: str) -> Source:
    """Read a file as people save it: with or without a byte order mark, and any line ends."""
    with open_source(path) as file:
        data = file.read(LARGEST_FILE + 1)
    line, problem = 1, TOO_LARGE
    if len(data) <= LARGEST_FILE:
        try:
            return Source(path, data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n"))
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            problem = "this file is not UTF-8", "save it as UTF-8"
    raise CompileError([Diagnostic(Span(Source(path, ""), line, 0, line, 0), *problem)])


def declare(
    sources: Sequence[Source],
    front: PythonFront,
    defines: Iterable[str],
    scene: str | None = None,
    owners: Mapping[Source, str] = {},
) -> Declarations:
    """Raise `CompileError` only if the mistakes leave too little to check the rest by.

    `owners` names the package of each file that is not the game's own.
    """
    loader = Loader(front, Prelude(front))
    loader.add_all(sources, defines, owners)
    top = Span(next(each for each in sources if each not in owners), 1, 0, 1, 0)
    loader.game.later(lambda: loader.choose_main(scene, top))
    loader.game.settle()
    return loader.game.declarations


def _parser_for(source: Source) -> type[Parser]:
    return PrefabParser if source.path.lower().endswith(".tprefab") else Parser


def _check_packaged(home: Home, item: items.Item, package: str) -> None:
    name, span = item.name.text, item.name.span
    if item.keyword in ("setting", "input") or (item.keyword, name) == ("scene", "Main"):
        message = f"a package cannot declare the {item.keyword} `{name}`"
        raise Refusal(span, message, "leave that to the game")
    if not overrides.is_override(item) and not home.space.qualify(name).startswith(f"{package}."):
        message = f"`{name}` is outside its package's namespace"
        raise Refusal(span, message, f"begin this file with `namespace {package};`")


class Loader:
    def __init__(self, front: PythonFront, prelude: Prelude) -> None:
        self.game = Game(front)
        self.root = Space()
        self.prelude = prelude
        self.prefabs: Prefabs | None = None
        self.settings: set[str] = set()
        self.start: tuple[Home, tree.Expr] | None = None
        self.application = Space("Application")
        self._set_title(Home(self.root, [], prelude), tree.Constant(NOWHERE, ""))
        prelude.add("Application", Module(self.application))

    def _set_title(self, home: Home, value: tree.Expr) -> None:
        text = self.game.known(value.span, "str")
        self.application.symbols["title"] = Definition("title", home, value, text)

    def add_all(
        self, sources: Sequence[Source], defines: Iterable[str], owners: Mapping[Source, str] = {}
    ) -> None:
        problems, symbols = self.game.declarations.diagnostics, list(defines)
        self.game.declarations.texts |= {source.path: source.text for source in sources}
        files = [parse(source, symbols, problems, _parser_for(source)) for source in sources]
        if not all(file.complete for file in files):
            raise CompileError(problems)
        self.game.declarations.bodies = WrittenBodies(files, symbols)
        placed = [each for f in files for each in self._place(f, owners.get(f.source, ""))]
        kinds = (each.item for each in placed if isinstance(each.item, items.Record))
        self.game.commands = {each.name.text for each in kinds if each.keyword == "command"}
        overrides.pair(self.game, placed)
        for home, item, package in placed:
            with self.game.reporting():
                if package:
                    _check_packaged(home, item, package)
                if isinstance(item, items.Value) and item.keyword == "setting":
                    self._setting(home, item)
                elif not overrides.is_override(item):
                    self._item(home, item)

    def use_prefabs(self) -> "Prefabs":
        from tidemill.compiler.game.prefabs.catalog import Prefabs

        self.game.declarations.prefabs = self.prefabs = self.prefabs or Prefabs()
        return self.prefabs

    def _place(self, file: items.File, package: str) -> Iterator[Placed]:
        usings: list[Space] = []
        for path in file.usings:
            self.game.later(partial(self._use, usings, path), Round.USINGS)
        return self._region(file.region, Home(self.root, usings, self.prelude), package)

    def _use(self, usings: list[Space], path: list[tree.Name]) -> None:
        space = self.root
        for name in path:
            found = space.symbols.get(name.text)
            if not isinstance(found, Module) or not isinstance(found.namespace, Space):
                known = [key for key, each in space.symbols.items() if isinstance(each, Module)]
                message = f"there is no namespace `{space.qualify(name.text)}`"
                raise Refusal(
                    name.span, message, did_you_mean(name.text, known, "remove this line")
                )
            space = found.namespace
        if space not in usings:
            usings.append(space)

    def _region(self, region: items.Region, home: Home, package: str) -> Iterator[Placed]:
        with self.game.reporting():
            for name in region.path:
                if home.space is self.root and name.text in _RESERVED:
                    message = f"a namespace cannot start with the built-in name `{name.text}`"
                    raise Refusal(name.span, message, "rename it")
                home = Home(home.space.child(name), home.usings, home.prelude)
        for item in region.items:
            if isinstance(item, items.Region):
                yield from self._region(item, home, package)
            else:
                yield Placed(home, item, package)

    def _item(self, home: Home, item: items.Item) -> None:
        *path, last = item.name.text.split(".")
        if last in index.NUMBERS or last in ("string", "void"):
            raise Refusal(item.name.span, f"`{last}` is a built-in type", "choose another name")
        for part in path:
            home = Home(
                home.space.child(tree.Name(item.name.span, part)), home.usings, home.prelude
            )
        item.name = tree.Name(item.name.span, last)
        attributes.check_modifiers(self.game, item, item.keyword)
        earlier = functions_of(home.space.symbols.get(last))
        symbol = self._symbol(home, item, home)
        if isinstance(item, items.Routine) and item in self.game.replacements:
            theirs, override = self.game.replacements[item]
            attributes.check_modifiers(self.game, override, override.keyword)
            symbol = self._symbol(theirs, override, home)
        home.space.declare(item.name, symbol)
        for function in functions_of(symbol) if earlier else ():
            self.game.later(
                partial(signatures.check_distinct, self.game.program, function, earlier)
            )

    def _symbol(self, home: Home, item: items.Item, ordered_in: Home) -> Symbol:
        game = self.game
        if isinstance(item, items.Value) and item.keyword == "asset":
            return assets.declare_asset(game, home, item)
        if isinstance(item, items.Routine) and item.keyword in routines.KEYWORDS:
            return routines.declare_routine(game, home, item, ordered_in)
        attributes.allowed(game, item.attributes, item.keyword)
        match item:
            case items.Entity():
                return self.use_prefabs().declare(home, item)
            case items.Record():
                return records.declare_record(game, home, item)
            case items.Enumeration():
                return records.declare_enum(game, home, item)
            case items.Routine(keyword="function"):
                decl = functions.declare(game, home, item)
                functions.check_even_if_unused(game, decl)
                return decl
            case items.Routine(keyword="worker"):
                return workers.declare_worker(game, home, item)
            case items.Routine(keyword="audio"):
                decl = functions.declare(game, home, item, Traits(audio=True))
                game.declarations.audio_functions.append(decl)
                return decl
            case items.Routine():
                return shaders.declare_shader(game, home, item)
        assert isinstance(item, items.Value) and item.value
        definition = Definition(item.name.text, home, item.value, item.annotation)
        if item.annotation is None:
            game.later(partial(check_alias, definition), Round.ALIASES)
        game.later(lambda: signatures.check_definition(game.program, definition))
        return definition

    def _setting(self, home: Home, item: items.Value) -> None:
        name, value = item.name, item.value
        assert value
        if name.text in self.settings:
            raise Refusal(name.span, f"`{name.text}` is set twice", "keep one")
        self.settings.add(name.text)
        if name.text == "title":
            self._set_title(home, value)
        if name.text == "startScene":
            self.start = home, value
            return

        def evaluate() -> None:
            key = snake_case(name.text)
            is_choice = key == "prediction" and isinstance(value, tree.Attribute | tide.Implied)
            found = value.span.text.split(".")[-1] if is_choice else self.game.constant(value, home)
            self.game.declarations.settings[key] = Setting(name.span, found)

        self.game.later(evaluate)

    def choose_main(self, override: str | None, top: Span) -> None:
        classes = self.game.declarations.classes
        scenes = [decl for decl in classes if decl.traits.role == "scene"]
        mains = [decl for decl in scenes if decl.name == "Main"]
        if len(mains) > 1:
            raise Refusal(mains[1].span, "a game has only one scene called `Main`", "rename one")
        name, span = override or "Main", top
        if self.start and not override:
            home, node = self.start
            found, name, span = home.resolve(node), node.span.text, node.span
            chosen = [decl for decl in scenes if decl is found]
        else:
            chosen = [decl for decl in scenes if name in (decl.name, decl.symbol)]
        prefabs = self.prefabs
        if not chosen and prefabs and prefabs.start_in(name, span):
            return
        if not chosen:
            known = [*(decl.name for decl in scenes), *(prefabs.names() if prefabs else ())]
            fix = did_you_mean(name, known, f"add `scene {name} {{ }}`")
            raise Refusal(span, f"there is no scene `{name}` to start in", fix)
        self.game.declarations.main = chosen[0]
