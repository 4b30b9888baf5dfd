"""The function that runs a routine for a range of rows.

A loop is a function of its own, whose columns are `noalias` parameters. It loads the leaves that
the routine uses, runs its inlined body, and stores the leaves that it may write, whether or not it
did. With no conditional stores left, LLVM turns branches into selects and vectorises the loop.
A body that is too much for that runs in `lanes`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.effects.access import Access, leaves_at
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.generated.building import call, do, member
from tidemill.compiler.game.model.plans import Parameter, Plan
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.game.model.roles import Path, is_local, role_of
from tidemill.compiler.game.model.signatures import Named, query_terms
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Leaf
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import INT, NONE, Type
from tidemill.compiler.passes.rows.batches import Attempt, Row, emit_batches, in_lanes
from tidemill.compiler.passes.rows.flagging import FLAG, ITEM, Flagging
from tidemill.compiler.passes.rows.gathering import packer_of
from tidemill.compiler.passes.rows.streaming import emit_strips
from tidemill.compiler.passes.rows.vectorising import (
    LoopChoices,
    lane_count,
    needs_lanes,
    prepare_loop,
)
from tidemill.engine.core.primitives.marks import Effect
from tidemill.engine.world.storage.runner import FLAGS_SIZE, STRIP

# A load that sank into a branch would need a mask, which NEON and wasm lack.
HOLD_LOADS = ir.Do(ir.Prim(NONE, Op.HOLD_LOADS))


class Run(NamedTuple):
    """A routine's generated functions."""

    function: ir.Function
    pack: ir.Function | None


def run_of(program: Program, plan: Plan, flagging: Flagging | None, seat: Type) -> Run:
    table = ir.Local(program.hook_type("Table"), "table")
    begin, end = ir.Local(INT, "begin"), ir.Local(INT, "end")
    symbol = plan.function.symbol
    attempt: Attempt | None = None

    def write(body: Builder) -> None:
        nonlocal attempt
        attempt = _Rows(body, plan, flagging, seat, table).emit(begin, end)

    function = program.generate(f"{symbol}.run", [table, begin, end], NONE, write)
    return Run(function, packer_of(program, symbol, attempt.lookups) if attempt else None)


def is_looping(plan: Plan) -> bool:
    return (
        plan.has_entity and plan.routine.kind in ("system", "view", "referee") and not plan.trigger
    )


class _Rows:
    """Writes `run`, and gathers the parts of the loop that it calls."""

    def __init__(
        self, body: Builder, plan: Plan, flagging: Flagging | None, seat: Type, table: ir.Local
    ) -> None:
        self.body = body
        self.program = body.program
        self.registry = registry_of(body.program)
        self.plan = plan
        self.access = Access(plan)
        self.flagging = flagging
        self.seat = seat
        self.table = table
        self.looping = is_looping(plan)
        self.row = ir.Local(INT, "row")
        self.carried: dict[ir.Local, ir.Expr] = {}  # The loop's parameters, and their arguments.
        self.columns: set[Type] = set()
        self.streams: list[ir.Expr] = []  # The start of each column that is loaded.
        self.singletons: dict[ir.Local, Sequence[Path]] = {}  # Each copy, and what is written.
        self.opening: list[ir.Stmt] = []
        self.before: list[ir.Stmt] = []
        self.clearing: list[ir.Stmt] = []  # Lanes skip it, as nothing reads what it would leave.
        self.after: list[ir.Stmt] = []
        self.scanning: list[ir.Stmt] = []  # For the flags of a strip.
        self.undoing: list[ir.Stmt] = []  # What must be done even if a row fails.
        self.closing: list[ir.Stmt] = []
        self.me = body.let(call(body, "runner"))
        self.stride = body.let(member(table, "capacity"))
        self.handles = self.carry(member(table, "handles")) if plan.has_entity else ir.NOTHING

    def carry(self, value: ir.Expr) -> ir.Expr:
        """Make a value of `run` available in the loop."""
        if not self.looping:
            return self.body.let(value)
        local = ir.Local(value.type, f"given{len(self.carried)}")
        self.carried[local] = value
        return local

    @property
    def handle(self) -> ir.Expr:
        return ir.Deref(INT, build.offset(self.handles, self.row))

    def emit(self, begin: ir.Local, end: ir.Local) -> Attempt | None:
        """Return how the rows are tried in lanes, if they are."""
        body, plan = self.body, self.plan
        self._announce()
        arguments = [self._argument(parameter) for parameter in plan.parameters]
        first, last = self.carry(begin), self.carry(end)
        callee = self.flagging.body if self.flagging else plan.function
        callee.attributes.add("alwaysinline")
        if self.flagging:
            arguments.append(self._outlet(self.flagging, first))
        running = ir.Call(callee.result, callee, arguments)
        run: ir.Stmt = ir.Do(running)
        if plan.has_entity:
            run = ir.Try([run], [ir.Do(call(body, "blame", self.handle)), *self.undoing, ir.Fail()])
        if not self.looping:
            body.emit(ir.Assign(self.row, begin), *self.before, run, *self.after)
            return None

        is_system = plan.routine.kind == "system"
        is_apart = is_system and self._is_apart()
        attempt = self._attempt(running) if is_apart else None
        in_strips = is_apart and self._is_plain()
        hints, scans_flags = LoopChoices()
        if is_system and not attempt:
            hints, scans_flags = prepare_loop(
                self.program, callee, self.columns, bool(self.flagging), in_strips
            )

        def write(inner: Builder) -> None:
            inner.emit(*self.opening)
            if attempt:
                alone = [*self.clearing, *self.before, run, *self.after]
                emit_batches(inner, self.row, (first, last), attempt, alone, self.streams)
            elif in_strips:
                each_row = [*self.clearing, *self.before, HOLD_LOADS, run, *self.after]
                ending = self.scanning if scans_flags else []
                emit_strips(inner, self.row, (first, last), each_row, ending, self.streams, hints)
            else:
                each_row = [*self.clearing, *self.before, run, *self.after]
                build.count_up(inner, self.row, first, last, lambda: inner.emit(*each_row), hints)
            inner.emit(*self.closing)

        loop = self.program.generate(
            f"{plan.function.symbol}.rows", list(self.carried), NONE, write
        )
        loop.attributes |= {"noalias", "alwaysinline"}
        body.function.attributes |= {"lanes"} if attempt else set()
        body.emit(ir.Do(build.call_function(loop, list(self.carried.values()))))
        return attempt

    def _attempt(self, running: ir.Call) -> Attempt | None:
        """Try the rows in lanes, unless LLVM will do as well by itself."""
        assert isinstance(running.callee, ir.Function)
        looks_up = bool(self.plan.summary.subjects("reach"))
        if not (looks_up or needs_lanes(running.callee, self.columns, bool(self.closing))):
            return None
        loading = [step for step in self.before if isinstance(step, ir.Assign)]
        stores = [step for step in self.after if isinstance(step, ir.Assign)]
        given = dict.fromkeys(self.carried, ()) | self.singletons
        may_load = self.access.shares_cells() is None
        is_used = self.plan.taking("entity") and not self.flagging
        handles = self.handles if is_used else ir.Const(self.handles.type)
        row = Row(
            self.row,
            handles,
            [*loading, ir.Do(running)],
            stores,
            given,
            may_load,
            self._leaves_read,
        )
        return in_lanes(self.program, row, lane_count(self.registry.vector_bits))

    def _is_apart(self) -> bool:
        """Say whether rows meet only in the singletons that they write, and in what they record."""
        access, taken = self.access, self.plan.taking("component", "singleton")
        in_registers = all(access.passing(each, True) == "registers" for each in taken)
        return in_registers and not access.touches_others()

    def _is_plain(self) -> bool:
        """Say whether a system whose rows are apart only does arithmetic."""
        access, plan = self.access, self.plan
        records = access.actions and not self.flagging
        reaches = plan.taking("query", "world") or access.effects or access.marks
        return not (records or reaches or self.closing or any(map(types.holds_cells, self.columns)))

    def _announce(self) -> None:
        """Tell the parts of the engine that ask which view, and which entity, is running."""
        body, plan, access = self.body, self.plan, self.access
        modules = plan.summary.subjects("module")
        if plan.side == "view" and (modules or plan.taking("devices")):
            do(body, "open_devices")
            key = self.program.memo("views", dict).setdefault(
                plan, len(self.program.memo("views", dict))
            )
            do(body, "enter_view", key + 1)
        if Effect.RANDOM in access.effects and plan.side == "match":
            handle = self.handle if plan.has_entity else 0
            self.before.append(ir.Do(call(body, "seed_rolls", handle)))
        if not plan.has_entity:
            return
        if plan.side == "view" and "gui" in modules:
            self.before.append(ir.Do(call(body, "enter_entity", self.handle)))
        names = {action.name for action in access.actions}
        stored = self.registry.stored_classes() if "spawn" in names else ()
        spawns_in_scene = any(role_of(kind) == "scene" for kind in stored)
        if "needs_entity" in access.marks or "set" in names or spawns_in_scene:
            self.before.append(ir.Do(call(body, "enter_row", self.handle)))

    def _outlet(self, flagging: Flagging, first: ir.Expr) -> ir.Expr:
        """Give a row somewhere to set its flag and fill in its item, and keep those in columns."""
        pointer = flagging.outlet.type
        assert isinstance(pointer, types.Pointer)
        outlet, index = (
            ir.Local(pointer.target, "outlet"),
            build.arithmetic(Op.SUB, self.row, first),
        )
        flags, found = (self.carry(member(self.me, name)) for name in ("flags", "flagged"))
        rows = self.carry(member(member(self.me, "flagged"), "rows"))
        count = ir.Local(INT, "flagged")
        self.opening.append(ir.Assign(count, ir.integer(0)))
        strip = build.arithmetic(Op.SUB, index, STRIP - 1)  # The row is then its last.
        scan = call(self.body, "scan_strip", found, rows, count, flags, strip)
        self.scanning.append(ir.Assign(count, scan))
        columns: dict[Path, ir.Expr] = {(FLAG,): flags}
        for leaf in flagging.leaves:
            items = member(member(self.me, "flagged_items"), "items")
            start = build.offset(items, ir.integer(leaf.offset * FLAGS_SIZE))
            columns[ITEM, *leaf.path] = self.carry(build.pointing_at(start, leaf.type))
        self.before.append(ir.Assign(ir.field_of(outlet, FLAG), ir.FALSE))
        self.clearing.append(
            ir.Assign(ir.field_of(outlet, ITEM), ir.Const(outlet.type.parts[ITEM]))
        )
        for path, column in columns.items():
            part = build.part_at(outlet, path)
            place = ir.Deref(part.type, build.offset(column, index))
            self.after.append(ir.Assign(place, part))
        return ir.AddressOf(pointer, outlet)

    def _argument(self, parameter: Parameter) -> ir.Expr:
        kind = parameter.kind
        match parameter.given:
            case "component":
                return self._component(parameter)
            case "singleton":
                return self._singleton(parameter)
            case "entity":
                return ir.Make(kind, [self.handle])
            case "sender":
                place = build.arithmetic(Op.ADD, member(self.me, "sender"), 1)
                return ir.Make(kind, [ir.Convert(types.INT32, place)])
            case "event":
                return self._copy_of(build.place_at(member(self.me, "event"), kind), parameter)
            case "input":
                source = member(self.me, "last_input" if parameter.tense == "previous" else "input")
                return self._copy_of(ir.field_of(build.place_at(source, self.seat), 0), parameter)
            case "devices":
                return self._devices(parameter)
            case "query":
                return self.carry(self._query(parameter))
            case "world":
                return self._copy_of(ir.Make(kind, [self.me]), parameter)

    def _copy_of(self, value: ir.Expr, parameter: Parameter) -> ir.Expr:
        """Pass a copy, so that no routine can change what the next is given."""
        copy = ir.Local(value.type, parameter.name)
        self.before.append(ir.Assign(copy, self.carry(value)))
        return build.passed_as(copy, parameter.type)

    def _devices(self, parameter: Parameter) -> ir.Expr:
        body = self.body
        if self.plan.side == "view":
            devices = body.let(call(body, "view_devices"))
        else:
            copy = ir.Local(parameter.kind, parameter.name)
            body.emit(ir.Assign(copy, ir.Const(copy.type)))
            devices = ir.AddressOf(types.reference_to(copy.type), copy)
            seats = [build.place_at(member(self.me, n), self.seat) for n in ("input", "last_input")]
            packed = [ir.field_of(seat, 1) for seat in seats]
            given = [ir.AddressOf(types.reference_to(each.type), each) for each in packed]
            do(body, "unpack_devices", *given, devices)
        return build.passed_as(ir.Deref(parameter.kind, self.carry(devices)), parameter.type)

    def _query(self, parameter: Parameter) -> ir.Expr:
        having, without = query_terms(self.program, parameter)
        if parameter.kind.hook == "JoinedQuery":
            return self._joined_query(parameter, having, without)
        _, first, tense = (having + without)[0]
        kinds = ([kind for _, kind, _ in terms] for terms in (having, without))
        number = self.registry.selection(is_local(first), *kinds)
        world = call(self.body, "world_of", self.me, is_local(first), tense == "verified")
        tables = build.offset(member(world, "selected"), ir.integer(number))
        previous = sum(1 << i for i, (_, tense) in enumerate(parameter.rows) if tense == "previous")
        return ir.Make(parameter.type, [tables, ir.integer(previous, types.INT32)])

    def _joined_query(self, parameter: Parameter, *terms: list[Named]) -> ir.Expr:
        def selection(wanted: str) -> int:
            kinds = ([kind for _, kind, tense in each if tense == wanted] for each in terms)
            return self.registry.selection(False, *kinds)

        world = call(self.body, "world_of", self.me, False, False)
        tables = build.offset(member(world, "selected"), ir.integer(selection("now")))
        verified = sum(1 << i for i, (_, tense) in enumerate(parameter.rows) if tense == "verified")
        numbers = (ir.integer(each, types.INT32) for each in (verified, selection("verified")))
        return ir.Make(parameter.type, [tables, *numbers])

    def _block(self, table: ir.Expr, parameter: Parameter) -> ir.Expr:
        number, previous = self.registry.number(parameter.kind), parameter.tense == "previous"
        return self.body.let(call(self.body, "block_of", table, number, previous))

    def _leaves_read(self, kind: Type) -> list[Leaf]:
        return leaves_at(self.program.layout, kind, self.access.elsewhere(kind, "read"))

    def _singleton(self, parameter: Parameter) -> ir.Expr:
        kind, verified = parameter.kind, parameter.tense == "verified"
        table = call(self.body, "singletons_of", self.me, is_local(kind), verified)
        stored = build.place_at(self._block(table, parameter), kind)
        reference = self.carry(ir.AddressOf(types.reference_to(kind), stored))
        stored = ir.Deref(kind, reference)
        if self.access.passing(parameter, self.looping) != "registers":
            return build.passed_as(stored, parameter.type)
        copy = ir.Local(kind, parameter.name)
        loaded, written = self.access.used_leaves(self.program.layout, parameter)
        self.singletons[copy] = [leaf.path for leaf in written]
        self.opening.append(ir.Assign(copy, ir.Const(kind)))
        self.opening += [_move(copy, stored, leaf) for leaf in loaded]
        self.closing += [_move(stored, copy, leaf) for leaf in written]
        return build.passed_as(copy, parameter.type)

    def _component(self, parameter: Parameter) -> ir.Expr:
        kind, passing = parameter.kind, self.access.passing(parameter, self.looping)
        copy = ir.Local(kind, parameter.name)
        loaded, written = self.access.used_leaves(self.program.layout, parameter)
        if passing == "registers":
            block = self._block(self.table, parameter)
            self.before.append(ir.Assign(copy, ir.Const(kind)))
            for leaf in loaded:
                start = build.offset(block, build.arithmetic(Op.MUL, self.stride, leaf.offset))
                column = self.carry(build.pointing_at(start, leaf.type))
                self.columns.add(leaf.type)
                self.streams.append(column)
                stored = ir.Deref(leaf.type, build.offset(column, self.row))
                self.before.append(ir.Assign(build.part_at(copy, leaf.path), stored))
                if leaf in written:
                    self.after.append(ir.Assign(stored, build.part_at(copy, leaf.path)))
            return build.passed_as(copy, parameter.type)
        stored = ir.Deref(kind, self._reference(parameter))
        if passing == "reference":
            return build.passed_as(stored, parameter.type)
        self.before.append(ir.Assign(copy, stored))
        for path in sorted(self.access.separated(parameter)):
            part = build.part_at(copy, path)
            twin = self.body.coerce(self.body.hook("deep_copy", [part]), part.type)
            self.before.append(ir.Assign(part, twin))
        self.after += [_move(stored, copy, leaf) for leaf in written]
        if parameter.mutable and self.access.sets(kind):
            address = build.pointing_at(ir.AddressOf(types.pointer_to(kind), copy), types.UINT8)
            number = self.registry.number(kind)
            self.before.append(ir.Do(call(self.body, "lend_copy", number, address)))
            take_back = ir.Do(call(self.body, "lend_copy", number, ir.Const(types.BYTES)))
            self.after.append(take_back)
            self.undoing.append(take_back)
        return build.passed_as(copy, parameter.type)

    def _reference(self, parameter: Parameter) -> ir.Expr:
        """Refer to the running row. The block is carried inside a reference, as it may alias."""
        kind = parameter.kind
        if parameter.tense == "verified":
            table, row = member(self.me, "verified_table"), member(self.me, "verified_row")
            block = self._block(table, parameter)
            return self.carry(build.row_reference(kind, block, member(table, "capacity"), row))
        block = self._block(self.table, parameter)
        first = self.carry(build.row_reference(kind, block, self.stride, ir.integer(0)))
        parts = [ir.Field(part, first, index) for index, part in enumerate(first.type.parts)]
        return ir.Make(first.type, [*parts[:2], ir.Convert(types.INT32, self.row)])


def _move(target: ir.Expr, source: ir.Expr, leaf: Leaf) -> ir.Stmt:
    return ir.Assign(build.part_at(target, leaf.path), build.part_at(source, leaf.path))
