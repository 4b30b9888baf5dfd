"""The shape of a check."""

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL
from tidemill.compiler.syntax.source import Span


def compared(operation: Op, value: ir.Expr, number: float) -> ir.Expr:
    return ir.Prim(BOOL, operation, [value, ir.Const(value.type, number)])


def rarely(condition: ir.Expr) -> ir.Expr:
    return ir.Prim(BOOL, Op.UNLIKELY, [condition])


def fail_if(body: Builder, condition: ir.Expr, hook: str, span: Span, *given: ir.Expr) -> ir.Stmt:
    return ir.If(rarely(condition), [body.fail(hook, given, span)])
