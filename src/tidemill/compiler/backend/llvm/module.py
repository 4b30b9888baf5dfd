"""One LLVM module, as text, from some root functions and all that they use.

Every function takes the thread's context first. One that can fail returns a flag beside its value.
"""

from collections.abc import Iterable, Mapping

from tidemill.compiler.backend.image.forms import TYPES_ENTRY
from tidemill.compiler.backend.llvm.control import FunctionWriter
from tidemill.compiler.backend.llvm.float_mode import entry_guard, register_of
from tidemill.compiler.backend.llvm.globals import Globals
from tidemill.compiler.backend.llvm.spelling import global_name, signature_code, spell
from tidemill.compiler.backend.llvm.text import Definition, Module, Role
from tidemill.compiler.backend.objects import ENTRY_PREFIX, Signature
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import Checked
from tidemill.compiler.syntax.source import Line

_ATTRIBUTES = {"alwaysinline", "noinline", "cold", "inlinehint", "optsize", "minsize", "optnone"}


class ModuleWriter(Globals):
    def __init__(self, checked: Checked, triple: str) -> None:
        super().__init__(checked, triple)
        self.entries: dict[str, Signature] = {}
        self.initialiser = ""

    def _define(self, name: str, head: str, lines: Iterable[str], is_public: bool) -> None:
        role: Role = "public" if is_public else "plain"
        self._written.definitions[name] = Definition(head, "\n".join(lines), role)

    def _attributes(self, function: ir.Function | None = None) -> str:
        chosen = sorted(function.attributes & _ATTRIBUTES) if function else []
        return " ".join(["nounwind", *chosen, '"no-builtins"', '"probe-stack"="inline-asm"'])

    def _write_pending(self) -> None:
        while self._pending:
            function = self._pending.pop()
            name, result = (
                self.names[function],
                self.returned(function.result, self.fails(function)),
            )
            kinds = [kind for each in function.parameters for kind in self.passed(each.type)]
            if function.linkage == "foreign":
                self.declare(name, result, kinds)
            elif function.body is None:
                self.declare(name, result, ["ptr", *kinds])
                if function.result is types.NEVER or "cold" in function.attributes:
                    self._declarations[name] += " cold"
                if "pure" in function.attributes:
                    self._declarations[name] += " memory(none) speculatable willreturn"
                self._declarations[name] += " nounwind"
            else:
                if "noalias" in function.attributes:
                    kinds = [kind for each in function.parameters for kind in self._apart(each)]
                parameters = [f"{kind} %p{index}" for index, kind in enumerate(kinds)]
                listed = ", ".join(["ptr %context", *parameters])
                head = f"{result} {name}({listed}) {self._attributes(function)}"
                lines = FunctionWriter(self, function).write()
                self._define(name, head, lines, function.linkage != "private")

    def _apart(self, parameter: ir.Local) -> list[str]:
        """Spell a parameter of a function whose pointers do not overlap. Those in structs may."""
        return ["ptr noalias"] if types.is_address(parameter.type) else self.passed(parameter.type)

    def _write_entry(self, name: str, function: ir.Function) -> None:
        """Wrap a function for the host, which reads any failure from the context."""
        kinds = [spell(parameter.type) for parameter in function.parameters]
        parameters = ", ".join(["ptr %context", *(f"{kind} %p{i}" for i, kind in enumerate(kinds))])
        fails, result = self.fails(function), self.returned(function.result, False)
        call = (
            f"call {self.returned(function.result, fails)} {self.name_of(function)}({parameters})"
        )
        if result == "void":
            steps = [call, "ret void"]
        elif fails:
            steps = [
                f"%both = {call}",
                f"%value = extractvalue {{{result}, i1}} %both, 0",
                f"ret {result} %value",
            ]
        else:
            steps = [f"%value = {call}", f"ret {result} %value"]
        self._define_entry(name, result, parameters, steps)
        self.entries[name] = signature_of(function)

    def _define_entry(self, name: str, result: str, parameters: str, steps: list[str]) -> None:
        entry = global_name(ENTRY_PREFIX + name)
        itself = f"{entry}({parameters})"
        if register := register_of(self.triple):
            for intrinsic, (gives, takes) in register.intrinsics.items():
                self.declare(intrinsic, gives, [takes])
            steps = [*entry_guard(register, result, itself), *steps]
        self._define(entry, f"{result} {itself} {self._attributes()}", steps, True)

    def write_initialiser(
        self, name: str, restored: Iterable[tuple[ir.Function, str]], lines: Mapping[str, Line]
    ) -> None:
        """Write the entry that finishes some constants, and sets some variables of `line_in`."""
        result = self.returned(types.BOOL, True)
        calls = [
            f"call {result} {self.name_of(function)}(ptr %context, ptr {cell})"
            for function, cell in restored
        ]
        stores = [f"store i64 {line}, ptr {held}" for held, (_, line) in lines.items()]
        self._define_entry(name, "void", "ptr %context", [*stores, *calls, "ret void"])
        self.entries[name], self.initialiser = ("", ""), name

    def write(
        self, shared: Iterable[ir.Function], entries: Mapping[str, ir.Function], initialiser: str
    ) -> Module:
        """Write the module. If it has work to do at load, `initialiser` is an entry too."""
        for function in shared:
            self.name_of(function)
        for name, function in entries.items():
            self._write_entry(name, function)
        self._write_pending()
        if table := self.data.image_types():
            name = f"{TYPES_ENTRY}.{initialiser}"
            self._define_entry(name, "ptr", "ptr %context", [f"ret ptr {table}"])
            self.entries[name] = "P", ""
            self._write_pending()
        if self.data.restored or self.first_lines:
            self.write_initialiser(initialiser, self.data.restored, self.first_lines)
        self._finish()
        return self._written

    def _finish(self) -> None:
        for name in map(global_name, self.data.imported):
            self._declarations[name] = f"{name} = external constant [0 x i8], align 8"
        self.data.finish()


def signature_of(function: ir.Function) -> Signature:
    parameters = "".join(signature_code(each.type) for each in function.parameters)
    return signature_code(function.result), parameters
