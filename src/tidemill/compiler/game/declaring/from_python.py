"""A Python game's declarations, from what its decorators noted."""

import ast
import inspect
import typing
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from types import FunctionType
from typing import Any

from tidemill._annotations import annotations_of
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.game.model.declarations import (
    Binding,
    Constraint,
    Declarations,
    Mention,
    Phase,
    Routine,
    Setting,
    Stage,
    Tense,
)
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, EnumDecl, FunctionDecl
from tidemill.engine.world.api.declare import Declared, Editor, Having, Mine, Without
from tidemill.engine.world.api.query import Query

_ORDERING = ("having", "without", "after", "before", "stage", "offset")
OPTIONS = {
    "system": _ORDERING,
    "view": (*_ORDERING, "editor"),
    "handler": (*_ORDERING, "trigger", "local"),
    "referee": (*_ORDERING, "trigger"),
    "start": ("local", "after", "before"),
}


def declare_python(
    game: Declarations, declared: Sequence[Declared], front: PythonFront, scene: str | None = None
) -> Declarations:
    """Add to a game. `scene` names the one to start in, in place of any called `Main`."""
    for entry in declared:
        reader = _Reader(front, entry)
        try:
            if entry.kind == "class":
                game.classes.append(reader.mention(entry.target).decl)
            elif entry.kind == "settings":
                reader.settings(game.settings)
            elif entry.kind == "prefab" and game.prefabs:
                game.prefabs.require(entry.target.name, reader.span())
            elif entry.kind == "audio":
                game.audio_functions.append(reader.function(entry.target))
            elif entry.kind in OPTIONS:
                game.routines.append(reader.routine())
        except Refusal as refusal:
            game.diagnostics.append(refusal.diagnostic)
    scenes = {decl.name: decl for decl in game.classes if decl.traits.role == "scene"}
    start = game.settings.get("start_scene")
    name = scene or (str(start.value) if start else "")
    game.main = scenes.get(name or "Main")
    if name and not game.main and declared:
        span = start.span if start else _Reader(front, declared[0]).span()
        try:
            if not (game.prefabs and game.prefabs.start_in(name, span)):
                known = [*scenes, *(game.prefabs.names() if game.prefabs else ())]
                fix = did_you_mean(name, known, "declare it with `@scene`")
                raise Refusal(span, f"there is no scene `{name}` to start in", fix)
        except Refusal as refusal:
            game.diagnostics.append(refusal.diagnostic)
    return game


def add_routines(game: Declarations, declared: Sequence[Declared], front: PythonFront) -> None:
    """Add the engine's own routines to a game in either language."""
    game.routines += [_Reader(front, entry).routine() for entry in declared]


def _several(value: Any) -> Sequence[Any]:
    return value if isinstance(value, tuple | list) else [value]


def _unwrapped(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    """Split `Annotated[T, ...]` into T and the rest."""
    if typing.get_origin(annotation) is typing.Annotated:
        return annotation.__origin__, annotation.__metadata__
    return annotation, ()


def _tense(extras: Iterable[Any]) -> Tense:
    tenses: tuple[Tense, ...] = ("previous", "verified")
    return next((tense for tense in tenses if tense in extras), "now")


class _Reader:
    """Reads one use of a decorator."""

    def __init__(self, front: PythonFront, entry: Declared) -> None:
        self.front = front
        self.entry = entry
        self.options = entry.options

    def span(self, word: str = "") -> Span:
        """Find a word in the decorator or the signature, or else point at its line."""
        file, target = self.front.file(self.entry.path, False), self.entry.target
        if word and isinstance(target, FunctionType):
            if node := file.node_of(inspect.unwrap(target).__code__):
                heads = [*getattr(node, "decorator_list", ()), node.args]
                for part in (part for head in heads for part in ast.walk(head)):
                    if word in (getattr(part, name, None) for name in ("id", "attr", "arg")):
                        return file.converter.span(part)  # type: ignore[arg-type]
        return file.line(self.entry.line)

    def settings(self, settings: dict[str, Setting]) -> None:
        for name, value in self.options.items():
            if name in settings:
                raise Refusal(self.span(), f"`{name}` is set twice", "keep one")
            is_class = name == "start_scene" and isinstance(value, type)
            settings[name] = Setting(self.span(), value.__name__ if is_class else value)

    def mention(self, value: Any) -> Mention:
        cls, extras = _unwrapped(value)
        span = self.span(getattr(cls, "__name__", ""))
        decl = self.front.symbol_of(cls, span) if isinstance(cls, type) else None
        if not isinstance(decl, ClassDecl):
            message = f"`{getattr(cls, '__name__', cls)}` is not a component or an event"
            fix = "decorate its class with `@component` or `@event`"
            raise Refusal(span, message, fix)
        return Mention(span, decl, _tense(extras))

    def function(self, value: object) -> FunctionDecl:
        span = self.span("" if value is self.entry.target else getattr(value, "__name__", ""))
        decl = self.front.symbol_of(value, span) if isinstance(value, FunctionType) else None
        if not isinstance(decl, FunctionDecl):
            fix = "name the function, without calling it"
            raise Refusal(span, f"`{getattr(value, '__name__', value)}` is not a function", fix)
        return decl

    def _phase(self, member: object) -> Phase:
        enum = self.front.symbol_of(type(member)) if isinstance(member, Enum) else None
        if not isinstance(enum, EnumDecl) or not isinstance(member, Enum):
            fix = "declare an `Enum` of stages, and pass one of its members"
            raise Refusal(self.span("stage"), f"{member!r} is not a member of an `Enum`", fix)
        return Phase(enum, member.name)

    def _constraints(self, name: str) -> Iterator[Constraint]:
        for other in _several(self.options.get(name, ())):
            is_phase = isinstance(other, Enum)
            yield Constraint(
                self.span(name), self._phase(other) if is_phase else self.function(other)
            )

    def routine(self) -> Routine:
        kind: Any = self.entry.kind
        options = self.options
        for name in options.keys() - OPTIONS[kind]:
            fix = did_you_mean(name, OPTIONS[kind], f"it takes {', '.join(OPTIONS[kind])}")
            raise Refusal(self.span(name), f"a {kind} has no option `{name}`", fix)
        routine = Routine(kind, self.function(self.entry.target), bool(options.get("local")))
        routine.trigger = self.mention(options["trigger"]) if "trigger" in options else None
        having, without = (_several(options.get(name, ())) for name in ("having", "without"))
        routine.ownership = True if Mine in having else False if Mine in without else None
        routine.having = [self.mention(each) for each in having if each is not Mine]
        routine.without = [self.mention(each) for each in without if each is not Mine]
        routine.before, routine.after = (
            list(self._constraints("before")),
            list(self._constraints("after")),
        )
        routine.bindings = dict(self._bindings(inspect.unwrap(self.entry.target)))
        offset, editor = options.get("offset", 0), options.get("editor")
        if type(offset) is not int or (offset and options.get("stage") is None):
            fix = "write such as `stage=Phase.MOVE, offset=1`"
            raise Refusal(self.span("offset"), "an offset is a whole number within a `stage`", fix)
        if options.get("stage") is not None:
            routine.stage = Stage(self.span("stage"), self._phase(options["stage"]), offset)
        if editor is not None and not isinstance(editor, Editor):
            fix = "pass one of those, or leave it out"
            raise Refusal(self.span("editor"), "`editor` is `Editor.ALSO` or `Editor.ONLY`", fix)
        routine.editor = editor.value if editor else ""
        return routine

    def _bindings(self, function: FunctionType) -> Iterator[tuple[str, Binding]]:
        for name, written in annotations_of(function).items():
            try:
                live = eval(written, function.__globals__) if isinstance(written, str) else written
            except Exception:
                continue  # The checker says what is wrong with it.
            kind, extras = _unwrapped(getattr(live, "__value__", live))
            tenses = [_tense(extras)]
            if typing.get_origin(kind) is Query:
                tenses = [_tense([*_unwrapped(each)[1], *extras]) for each in typing.get_args(kind)]
            having, without = (
                [
                    self.mention(k)
                    for extra in extras
                    if isinstance(extra, sort)
                    for k in extra.kinds
                ]
                for sort in (Having, Without)
            )
            if (having or without) and typing.get_origin(kind) is not Query:
                fix = "give the decorator `having=` or `without=`"
                raise Refusal(
                    self.span(name), f"`{name}` is not a query, so it has no filters", fix
                )
            yield name, Binding(tenses, having, without)
