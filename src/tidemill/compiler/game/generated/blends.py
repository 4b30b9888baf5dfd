"""How views see each leaf of a component, and the code that runs a game's own blends."""

from collections.abc import Iterator

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import (
    Path,
    class_traits,
    is_local,
    is_local_field,
    method_named,
    overlaps,
    type_at,
)
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Leaf
from tidemill.compiler.ir.types import FLOAT32, INT, NONE, Class, Type
from tidemill.compiler.syntax.symbols import FunctionDecl
from tidemill.engine.world.storage.game_info import Blend


def interpolator(kind: Type) -> FunctionDecl | None:
    """Return the method by which a game's inline class blends itself."""
    if not isinstance(kind, Class) or kind.by_address or kind.decl.home.trusted:
        return None
    return method_named(kind, "interpolate")


def blend_of(kind: Class, leaf: Leaf) -> Blend:
    """Say how the engine blends a leaf that views read."""
    if is_local(kind) or not isinstance(leaf.type, types.Float):
        return Blend.NEWEST
    owner: Type = kind
    blend = Blend.LINEAR
    for depth, index in enumerate(leaf.path):
        if isinstance(owner, types.Union) or interpolator(owner):
            return Blend.NEWEST
        if class_traits(owner).quaternion:
            return Blend.QUATERNION_REST if any(leaf.path[depth:]) else Blend.QUATERNION
        options = owner.fields[index].options if isinstance(owner, Class) else {}
        if options.get("local") or options.get("smooth") == "snap":
            return Blend.NEWEST
        blend = Blend.ANGLE if options.get("smooth") == "rotation" else blend
        owner = owner.parts[index]
    return blend


def whole_quaternions(kind: Class, paths: set[Path]) -> set[Path]:
    """Widen each path into a quaternion to all of it, since its lanes are blended together."""

    def widened(path: Path) -> Path:
        starts = (path[:depth] for depth in range(len(path)))
        return next(
            (start for start in starts if class_traits(type_at(kind, start)).quaternion), path
        )

    return set(map(widened, paths))


def custom_paths(kind: Type, path: Path = ()) -> Iterator[Path]:
    """List the outermost parts of a value that blend themselves."""
    if interpolator(kind):
        yield path
    elif isinstance(kind, Class | types.Tuple):
        for index, part in enumerate(kind.parts):
            options = kind.fields[index].options if isinstance(kind, Class) else {}
            if not options.get("local") and options.get("smooth") != "snap":
                yield from custom_paths(part, (*path, index))


def interpolation(program: Program, kind: Class, seen: set[Path]) -> ir.Function | None:
    """Generate a component's `interpolate`, if views read a part that blends itself."""
    paths = [path for path in custom_paths(kind) if any(overlaps(path, each) for each in seen)]
    if not paths or is_local(kind):
        return None
    registry = registry_of(program)
    table = ir.Local(registry.program.hook_type("Table"), "table")
    alpha, row = ir.Local(FLOAT32, "alpha"), ir.Local(INT, "row")

    def blend_row(body: Builder) -> None:
        blocks = build.offset(build.member(table, "blocks"), ir.integer(registry.number(kind)))
        assert isinstance(blocks.type, types.Pointer)
        block, stride = ir.Deref(blocks.type.target, blocks), build.member(table, "capacity")
        old, new, out = (
            ir.Deref(kind, build.row_reference(kind, build.member(block, name), stride, row))
            for name in ("previous", "data", "blended")
        )
        for path in paths:
            part = type_at(kind, path)
            blended = body.let(
                _blended(body, build.part_at(old, path), build.part_at(new, path), alpha)
            )
            for leaf in program.layout.leaves(part):
                if not is_local_field(kind, path + leaf.path):
                    target = build.part_at(out, path + leaf.path)
                    body.emit(ir.Assign(target, build.part_at(blended, leaf.path)))

    def write(body: Builder) -> None:
        build.count_up(
            body, row, ir.integer(0), build.member(table, "count"), lambda: blend_row(body)
        )

    return program.generate(f"{kind.symbol}.blend", [table, alpha], NONE, write)


def _blended(body: Builder, old: ir.Expr, new: ir.Expr, alpha: ir.Expr) -> ir.Expr:
    """Call `old.interpolate(new, t)`, or a form that takes both values beside any receiver."""
    method = interpolator(old.type)
    assert method
    start, end = ir.Local(old.type, "start"), ir.Local(old.type, "end")
    body.emit(ir.Assign(start, old), ir.Assign(end, new))
    takes_both = len(method.node.parameters) == 4 or method.kind == "static"
    arguments = [start, end, alpha] if takes_both else [end, alpha]
    span = method.node.span
    called = body.call(method, arguments if method.kind == "static" else [start, *arguments], span)
    return body.coerce(called, old.type, span, f"the result of `{method.name}`")


def trial(program: Program, kind: Type) -> ir.Function:
    """Generate a call of a class's blend, so that it is checked even if no view reads it."""
    old, new, alpha = ir.Local(kind, "old"), ir.Local(kind, "new"), ir.Local(FLOAT32, "alpha")

    def write(body: Builder) -> None:
        body.emit(ir.Do(_blended(body, old, new, alpha)))

    return program.generate(f"{kind.symbol}.trial", [old, new, alpha], NONE, write)
