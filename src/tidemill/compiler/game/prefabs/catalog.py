"""A game's prefabs: finding them by name, checking them all, and the calls that spawn them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.values import role_unions
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import values
from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.game.generated.defaults import default_of
from tidemill.compiler.game.model.declarations import Listed, Start
from tidemill.compiler.game.model.roles import ON_ENTITIES, is_local, role_of, subject_of
from tidemill.compiler.game.prefabs.instances import (
    Extra,
    Form,
    in_world,
    kinds_in,
    scene_of,
    spawner,
)
from tidemill.compiler.game.prefabs.trees import Grower, Node, Written, prefab_in
from tidemill.compiler.game.prefabs.values import field_named
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import Checked
from tidemill.compiler.ir.types import NONE, Class
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Captured, FunctionDecl, Module, Symbol
from tidemill.engine.world.api.prefabs import Prefab

SUFFIX = ".tprefab"


class Prefabs:
    def __init__(self) -> None:
        self._written: dict[str, Written] = {}
        self._trees: dict[str, Node] = {}
        self._spellings: dict[str, str] = {}  # The full name for each that the game has used.
        self._of_match: dict[str, Form] = {}
        self._start: tuple[str, bool] | None = None

    def declare(self, home: Home, item: items.Entity) -> Symbol:
        name = home.space.qualify(item.name.text)
        self._written.setdefault(name, Written(item, home))
        return Captured(item.name.text, Prefab(name), home)

    def names(self) -> list[str]:
        return list(self._written)

    def find(self, name: str, span: Span) -> str | None:
        """Return a prefab's full name. A file means the one named like it, or else its last."""
        if name in self._written:
            return name
        if not name.lower().endswith(SUFFIX):
            found = [full for full in self._written if full.endswith(f".{name}")]
            if len(found) > 1:
                message = f"`{name}` could be `{found[0]}` or `{found[1]}`"
                raise Refusal(span, message, "write one in full")
            return next(iter(found), None)
        wanted = PurePath(name)
        homes = {full: PurePath(w.item.name.span.source.path) for full, w in self._written.items()}
        paths = [
            path for path in homes.values() if path.parts[-len(wanted.parts) :] == wanted.parts
        ]
        nearest = min(paths, key=lambda path: len(path.parts), default=None)
        found = [full for full, path in homes.items() if path == nearest]
        stem = wanted.stem.replace("_", "").lower()
        alike = [full for full in found if full.rpartition(".")[2].lower() == stem]
        return (alike or found)[-1] if found else None

    def require(self, name: str, span: Span) -> str:
        if found := self.find(name, span):
            self._spellings[name] = found
            return found
        fix = did_you_mean(name, self._written, f"declare it in a {SUFFIX} under the game's folder")
        raise Refusal(span, f"there is no prefab `{name}`", fix)

    def start_in(self, name: str, span: Span) -> bool:
        """Make a prefab the main scene, if there is one. `local Name` asks for the local world."""
        bare = name.removeprefix("local ")
        if found := self.find(bare, span):
            self._start = found, bare != name
        return bool(found)

    def check(self, program: Program) -> Start | None:
        """Check every prefab, used or not, and let the program's calls spawn them."""
        program.expand_spawn = self._expand
        start = None
        for name in self._written:
            try:
                root = Grower(self._written, name).root
            except Refusal as refusal:
                program.diagnostics.append(refusal.diagnostic)
                continue
            except AlreadyReported:
                continue
            local = any(map(is_local, kinds_in(program, root)))
            is_scene = any(decl.traits.role == "scene" for decl in root.parts)
            form = Form(root, local, is_scene)
            if problems := program.problems[spawner(program, form)]:
                program.diagnostics += problems
                continue
            self._trees[name] = root
            if not local:
                self._of_match[name] = form
            if self._start and self._start[0] == name:
                start = _start(program, Form(root, local or self._start[1], as_scene=True))
        return start

    def listed(self, program: Program, reached: Checked) -> list[Listed]:
        """Return what `Match.spawn` and `Session.start` look a prefab up in."""
        starter = program.hook("ask_to_start_prefab")
        starts = any(each.decl is starter for calls in reached.calls.values() for each in calls)
        names = {name: name for name in self._of_match} | self._spellings
        return [
            Listed(
                name,
                _maker(program, form),
                _maker(program, form._replace(as_scene=True)) if starts else None,
            )
            for name, full in names.items()
            if (form := self._of_match.get(full))
        ]

    def _expand(
        self,
        body: Checker,
        callee: FunctionDecl,
        arguments: Sequence[tree.Argument],
        span: Span,
        local: bool,
    ) -> ir.Expr | None:
        """Check a `spawn` or a `Scene.load` if its first argument names a prefab."""
        if not arguments:
            return None
        first, action = arguments[0].value, callee.traits.action
        if isinstance(first, tree.Conditional) and _may_be_prefab(body, first):
            chosen, other = (
                tree.Call(span, tree.Known(span, callee), [tree.Argument(side), *arguments[1:]])
                for side in (first.chosen, first.other)
            )
            return body.expression(tree.Conditional(span, first.condition, chosen, other))
        if (prefab := prefab_in(_symbol(body, first))) is None:
            return None
        root = self._trees.get(self.require(prefab.name, first.span))
        if root is None:
            raise AlreadyReported
        scenes = [decl.name for decl in root.parts if decl.traits.role == "scene"]
        if scenes and action == "spawn":
            message = f"`{root.name.text}` has the scene `{scenes[0]}`, so it cannot be spawned"
            raise Refusal(span, message, "load it as a scene")
        nodes, steps = [each.value for each in arguments[1:]], list[ir.Stmt]()
        checked = [
            ir.NOTHING if _is_literal(node) else body.let(body.expression(node), steps)
            for node in nodes
        ]

        def call(exact: list[ir.Expr]) -> ir.Expr:
            return _spawn(body, Form(root, local, action == "load"), nodes, exact, span)

        return ir.then(steps, role_unions.distribute(body, checked, call, span))


def _spawn(
    body: Checker, form: Form, nodes: list[tree.Expr], checked: list[ir.Expr], span: Span
) -> ir.Expr:
    """Spawn a prefab with extras, of which all but the literals have been checked."""
    own = kinds_in(body.program, form.root)
    with body.collect() as steps:
        kinds = [_extra_kind(body, node, value) for node, value in zip(nodes, checked)]
        local = form.local or any(map(is_local, [*own, *kinds]))
        for kind in own:
            in_world(body.program, kind, local, span)
        extras, given = list[Extra](), list[ir.Expr]()
        for node, kind, value in zip(nodes, kinds, checked):
            kind = in_world(body.program, kind, local, node.span)
            if any(extra.kind is kind for extra in extras):
                raise Refusal(node.span, f"`{kind}` is named twice", "an entity has one of each")
            extras.append(_extra(body, node, kind, value, given))
    function = spawner(body.program, form._replace(local=local, extras=tuple(extras)))
    return ir.then(steps, ir.Call(function.result, function, given, span))


def _maker(program: Program, form: Form) -> ir.Function:
    """Return a function for the engine to call, which has no parameters and no result."""
    spawn = spawner(program, form)

    def write(body: Builder) -> None:
        body.emit(ir.Do(ir.Call(spawn.result, spawn, [])))

    return program.generate("make prefab", [], NONE, write)


def _start(program: Program, form: Form) -> Start:
    program.diagnostics += program.problems[spawner(program, form)]
    outline = [(node.level - 1, node.name.text) for node in form.root.walk()]
    return Start(scene_of(program, form.root, form.local), _maker(program, form), outline)


def _may_be_prefab(body: Checker, node: tree.Expr) -> bool:
    """Say whether Python's `a if c else b` names one. Tide has no spawn in a conditional."""
    if isinstance(node, tree.Conditional) and not isinstance(body, TideState):
        return _may_be_prefab(body, node.chosen) or _may_be_prefab(body, node.other)
    return prefab_in(_symbol(body, node)) is not None


def _symbol(body: Checker, node: tree.Expr) -> Symbol | None:
    """Find what a name or a qualified name declares. Any mistake is left for the checker."""
    with suppress(Refusal):
        if isinstance(node, tree.Name) and not body.find(node.text):
            return body.setting.home.lookup(node.text, node.span)
        if isinstance(node, tree.Attribute) and isinstance(
            owner := _symbol(body, node.owner), Module
        ):
            return owner.namespace.lookup(node.name, node.span)
    return None


def _is_literal(node: tree.Expr) -> bool:
    return isinstance(node, tide.StructLiteral)


def _extra_kind(body: Checker, node: tree.Expr, value: ir.Expr) -> Class:
    if isinstance(node, tide.StructLiteral):
        kind = body.annotation(node.kind)
    else:
        kind = subject_of(value.type)
    if not isinstance(kind, Class) or role_of(kind) not in ON_ENTITIES:
        raise Refusal(node.span, f"`{kind}` is not a component", "only components follow a prefab")
    if role_of(kind) == "scene":
        raise Refusal(node.span, f"`{kind}` is a scene", "put it on the prefab's root, in its file")
    return kind


def _extra(
    body: Checker, node: tree.Expr, kind: Class, value: ir.Expr, given: list[ir.Expr]
) -> Extra:
    """A literal overrides the fields that it names, a bare name resets, and a value replaces."""
    if not isinstance(node, tide.StructLiteral):
        is_bare = isinstance(value.type, types.Static)
        given.append(default_of(body, kind) if is_bare else body.coerce(value, kind, node.span))
        return Extra(kind, None)
    assert isinstance(body, TideState)
    fields: list[types.Field] = []
    for name, written in node.fields:
        if (field := field_named(kind, name)) in fields:
            raise Refusal(name.span, f"`{name.text}` is given twice", "keep one")
        fields.append(field)
        given.append(body.let(values.owned(body, written, field.type, f"`{name.text}`")))
    return Extra(kind, tuple(fields))
