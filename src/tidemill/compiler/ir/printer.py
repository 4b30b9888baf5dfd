"""The IR as text, for people and for tests. Nothing reads it back.

A variable shows its type where it first appears. One without a name is `%1`, a second of the same
name is `name.2`, and a label is `L1`. All are numbered afresh in each function.
"""

import re
from collections import Counter
from collections.abc import Iterable
from textwrap import indent

from tidemill.compiler.ir import nodes as ir, types


def function_text(function: ir.Function) -> str:
    printer = _Printer()
    head = f"function {_symbol(function)}({printer.listed(function.parameters)})"
    return f"{head} -> {function.result} {printer.braced(function.body or ())}"


class _Printer:
    def __init__(self) -> None:
        self.names: dict[ir.Local, str] = {}
        self.uses: Counter[str] = Counter()
        self.labels: dict[ir.Label, str] = {}

    def listed(self, nodes: Iterable[ir.Node]) -> str:
        return ", ".join(map(self.text, nodes))

    def braced(self, nodes: Iterable[ir.Node]) -> str:
        return "{\n" + indent("".join(f"{self.text(node)}\n" for node in nodes), "  ") + "}"

    def label(self, label: ir.Label) -> str:
        return self.labels.setdefault(label, f"L{len(self.labels) + 1}")

    def local(self, local: ir.Local) -> str:
        if local in self.names:
            return self.names[local]
        self.uses[local.name] = count = self.uses[local.name] + 1
        name = f"%{count}" if not local.name else local.name + f".{count}" * (count > 1)
        self.names[local] = name
        return f"{name}: {'&' * isinstance(local.type, types.Reference)}{local.type}"

    def text(self, node: ir.Node) -> str:
        text, braced = self.text, self.braced
        match node:
            case ir.Local():
                return self.local(node)
            case ir.Const(type=types.INT | types.BOOL) if node.value is not None:
                return str(node.value)
            case ir.Const():
                return f"{node.type}({'' if node.value is None else node.value})"
            case ir.Field(owner=ir.Expr(type=types.Class() as kind)):
                return f"{text(node.owner)}.{kind.fields[node.index].name}"
            case ir.Field():
                return f"{text(node.owner)}.{node.index}"
            case ir.Element():
                return f"{text(node.owner)}[{text(node.index)}]"
            case ir.Deref():
                return f"(*{text(node.pointer)})"
            case ir.AddressOf():
                return f"&{text(node.place)}"
            case ir.Make(type=types.Generator(function=function)):
                return f"generator {_name(function)}({self.listed(node.parts)})"
            case ir.Make():
                return f"{node.type}{{{self.listed(node.parts)}}}"
            case ir.Convert():
                return f"convert[{node.type}]({text(node.value)})"
            case ir.Prim():
                return f"{node.operation}({self.listed(node.operands)})"
            case ir.Call(callee=callee):
                name = _name(callee) if isinstance(callee, ir.Function) else text(callee)
                return f"call {name}({self.listed(node.arguments)})"
            case ir.Then():
                return braced(ir.children(node))
            case ir.Data():
                return f"data[{node.type}]"
            case ir.InfoOf():
                return f"info[{node.subject}]"
            case ir.CodeOf():
                return f"code[{_name(node.function)}]"
            case ir.Assign():
                return f"{text(node.place)} = {text(node.value)}"
            case ir.Do():
                return text(node.value)
            case ir.If():
                first = f"if {text(node.condition)} {braced(node.body)}"
                return f"{first} else {braced(node.otherwise)}" if node.otherwise else first
            case ir.Loop():
                hints = "".join(f"[{hint}] " for hint in node.hints)
                return f"loop {self.label(node.label)} {hints}{braced(node.body)}"
            case ir.Block():
                source = f"from {_name(node.source)} " if node.source else ""
                return f"block {self.label(node.label)} {source}{braced(node.body)}"
            case ir.Leave():
                return f"leave {self.label(node.label)}"
            case ir.Try():
                return f"try {braced(node.body)} catch {braced(node.handler)}"
            case ir.Finally():
                return f"try {braced(node.body)} finally {braced(node.cleanup)}"
            case ir.Each():
                return f"each {text(node.item)} in {text(node.generator)} {braced(node.body)}"
        word, operands = type(node).__name__.lower(), self.listed(ir.children(node))
        return f"{word}({operands})" if isinstance(node, ir.Expr) else f"{word} {operands}".strip()


def _name(function: ir.Function) -> str:
    return function.decl.name if function.decl else _symbol(function)


def _symbol(function: ir.Function) -> str:
    """Leave out the parameters' types, which are printed with the parameters."""
    return re.sub(r"\(.*\)", "", function.symbol)
