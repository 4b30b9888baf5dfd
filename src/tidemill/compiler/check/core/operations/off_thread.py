"""Calls of functions that run on another thread: audio functions, and workers that are awaited."""

from hashlib import blake2b
from typing import NamedTuple

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.checker import Arguments, Checker
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations import binding, functions
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import BYTES, INT, NONE, Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import PYTHON, FunctionDecl

LARGEST_KNOBS = 256  # Bytes.
LARGEST_STATE = 1 << 20


class AudioSignature(NamedTuple):
    """An audio function, whose first parameter is its samples. The rest go by their indexes."""

    function: ir.Function
    state: int | None
    knobs: list[int]

    @property
    def knob_tuple(self) -> Type:
        return types.tuple_of(self.function.parameters[index].type for index in self.knobs)

    @property
    def key(self) -> int:
        """A number for its name and the layout of its knobs. It is never 0."""
        kinds = [self.knob_tuple]
        for kind in kinds:
            kinds += kind.parts
        text = repr([self.function.symbol, *(kind.symbol for kind in kinds)])
        return int.from_bytes(blake2b(text.encode(), digest_size=7).digest()) | 1


def audio_signature(program: Program, decl: FunctionDecl) -> AudioSignature:
    """Sort an audio function's parameters, or refuse them."""
    nodes, is_python = decl.node.parameters, decl.home.language is PYTHON
    for node in nodes:
        if node.annotation is None:
            raise Refusal(node.span, f"the parameter `{node.name}` needs a type", "annotate it")
    function = functions.plain_instance(program, decl)
    kinds = [each.type for each in function.parameters]
    block = kinds[0].target if kinds and isinstance(kinds[0], types.Reference) else NONE
    if block.hook not in ("Samples", "tide_samples") or not (is_python or nodes[0].mode == "mut"):
        form = "samples: Samples" if is_python else "mut Samples samples"
        message = f"`{decl.name}` is an audio function, so it takes its samples first"
        raise Refusal(decl.node.span, message, f"begin its parameters with `{form}`")
    if function.result is not NONE or decl.node.generator or decl.node.asynchronous:
        message = f"`{decl.name}` is an audio function, so it only changes its samples"
        raise Refusal(decl.node.span, message, "make it a plain function that returns nothing")
    found = AudioSignature(function, None, [])
    for index, (node, kind) in list(enumerate(zip(nodes, kinds)))[1:]:
        value = types.unreferenced(kind)
        is_state = types.is_cell(kind) if is_python else node.mode == "mut"
        if value.traits.role or value.traits.given or value.traits.of_devices:
            fix = "pass the values that it needs as knobs"
            raise Refusal(node.span, f"an audio function cannot take `{node.name}`", fix)
        if node.mode == "out" or (types.holds_cells(value) and not (is_python and is_state)):
            fix = "use numbers, vectors, enums and structs of them"
            raise Refusal(node.span, f"`{node.name}` is not a plain value", fix)
        if is_state and found.state is not None:
            fix = "make it a `@dataclass(frozen=True)`" if is_python else "remove `mut`"
            raise Refusal(node.span, f"`{decl.name}` already has a state", f"if it is knobs, {fix}")
        if is_state and program.layout.size(value) > LARGEST_STATE:
            message = f"an audio function's state has up to {LARGEST_STATE:,} bytes"
            fix = "shorten its arrays, or use narrower numbers"
            raise Refusal(node.span, message, fix)
        if is_state:
            found = found._replace(state=index)
        else:
            found.knobs.append(index)
        if program.layout.size(found.knob_tuple) > LARGEST_KNOBS:
            message = f"an audio function's knobs have up to {LARGEST_KNOBS} bytes"
            fix = "pass fewer values, and keep tables in its state"
            raise Refusal(node.span, message, fix)
    return found


def audio_effect(body: Checker, decl: FunctionDecl, arguments: Arguments, span: Span) -> ir.Expr:
    """Check a call of an audio function, which is given only its knobs."""
    found = audio_signature(body.program, decl)
    slots = functions.signature(functions.setting_of(body.program, decl, None), decl)
    bound = binding.bind(body, decl.name, [slots[index] for index in found.knobs], arguments, span)
    knobs = ir.Make(found.knob_tuple, bound.values)
    return ir.then(bound.steps, body.hook("make_effect", [ir.integer(found.key), knobs], span))


def thread_entries(program: Program) -> set[ir.Function]:
    """Return the functions at which a thread enters the game's code, and under which it sweeps."""
    found: set[ir.Function] = program.memo("thread entries", set)
    return found


def value_at(address: ir.Expr, kind: Type) -> ir.Expr:
    return ir.Deref(kind, ops.retype(address, types.pointer_to(kind)))


def passed_from(place: ir.Expr, parameter: ir.Local) -> ir.Expr:
    is_lent = isinstance(parameter.type, types.Reference)
    return ir.AddressOf(parameter.type, place) if is_lent else place


def is_worker(function: object) -> bool:
    return isinstance(function, ir.Function) and bool(function.decl and function.decl.traits.worker)


def as_job(body: Checker, call: ir.Call, wait: ir.Expr) -> ir.Expr:
    """Start a call of a worker, and evaluate `wait` until it has a result."""
    work, span = call.callee, call.span
    assert isinstance(work, ir.Function)
    copies = []
    for value, parameter in zip(call.arguments, work.parameters):
        kind = types.unreferenced(value.type)
        if kind.traits.given or kind.traits.of_devices:
            message = f"a worker takes only copies of values, which `{parameter.name}` is not"
            raise Refusal(span, message, "pass what it needs from there")
        copies.append(value if kind is value.type else ir.Deref(kind, value))
    if isinstance(work.result, types.Reference):
        raise Refusal(span, f"a worker cannot return a `{work.result}`", "return its fields")
    arguments = ir.Local(types.tuple_of(each.type for each in copies))
    entry = body.program.memo(("job", work), lambda: _entry(body.program, work, arguments.type))
    code = ir.CodeOf(types.code_of([BYTES, BYTES], NONE), entry)
    given = NONE if work.result is types.NEVER else work.result  # It may only raise, or loop.
    job, result, loop = ir.Local(INT), ops.type_value(given), ir.Label()
    rounds = [
        ir.Assign(job, body.hook("tend_job", [job, code, arguments, result], span)),
        ir.Do(wait),
        ir.If(body.hook("is_job_done", [job], span), [ir.Leave(loop)]),
    ]
    steps = [ir.Assign(arguments, ir.Make(arguments.type, copies)), ir.Assign(job, ir.integer(0))]
    return ir.then([*steps, ir.Loop(loop, rounds)], body.hook("job_result", [job, result], span))


def _entry(program: Program, work: ir.Function, arguments: Type) -> ir.Function:
    given, result = ir.Local(BYTES, "arguments"), ir.Local(BYTES, "result")

    def write(body: Builder) -> None:
        values = value_at(given, arguments)
        passed = [passed_from(ir.field_of(values, i), p) for i, p in enumerate(work.parameters)]
        body.emit(ir.Assign(value_at(result, work.result), ir.Call(work.result, work, passed)))

    entry = program.generate(f"{work.symbol}.job", [given, result], NONE, write)
    thread_entries(program).add(entry)
    return entry
