"""Parsing expressions, by precedence climbing."""

from typing import Any

from tidemill.compiler.frontend.tide import literals
from tidemill.compiler.frontend.tide.parse_types import TypeParser
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.tree import Operator

OPERATORS = {
    "+": Operator.ADD,
    "-": Operator.SUBTRACT,
    "*": Operator.MULTIPLY,
    "/": Operator.QUOTIENT,
    "%": Operator.REMAINDER,
    "<<": Operator.MASKED_LEFT,
    ">>": Operator.MASKED_RIGHT,
    "&": Operator.AND,
    "|": Operator.OR,
    "^": Operator.XOR,
}
_LOOSEST_FIRST = "??, ||, &&, |, ^, &, == !=, < <= > >= is has, << >>, + -, * / %".split(", ")
_LEVELS = {word: level for level, row in enumerate(_LOOSEST_FIRST, 1) for word in row.split()}
_CONSTANTS = {"true": True, "false": False, "null": None}
_NUMBER_TYPES = ("int", "long", "byte", "char", "float", "double")


class ExpressionParser(TypeParser):
    def expression(self) -> tree.Expr:
        depth = self.depth
        self.descend()
        found = self._binary(1)
        if self.word == "?":
            chains = self.peek() == "." and self.touches_next(self.index)
            mark = self.here
            self.take()
            chosen = self.expression()
            if chains and self.word != ":":
                raise Refusal(mark, "Tide has no `?.`", "test it first: `if (x is T value)`")
            self.expect(":")
            other = self.expression()
            found = tree.Conditional(found.span.through(other.span), found, chosen, other)
        self.depth = depth
        return found

    def operator(self) -> str:
        """Return the operator that stands here. `>>` is two tokens."""
        if self.word == ">" and self.peek() == ">" and self.touches_next(self.index):
            return ">>"
        return self.word

    def _binary(self, loosest: int) -> tree.Expr:
        start, depth = self.here, self.depth
        left = self._switched()
        while _LEVELS.get(word := self.operator(), 0) >= loosest:
            self.descend()
            if word == "??" and self.peek() == "=":
                raise Refusal(self.here, "Tide has no `??=`", "write `x = x ?? y`")
            self.index += 2 if word == ">>" else 1
            if word in ("is", "has"):
                kind = self.type(optional=word == "has")
                name = self.new_name() if word == "has" or self.token.kind == "name" else None
                if word == "has" and name:
                    left = tide.Has(self.since(start), left, kind, name.text)
                else:
                    left = tide.Is(self.since(start), left, kind, name)
            else:
                right = self._binary(_LEVELS[word] + (word != "??"))
                left = _combine(self.since(start), word, left, right)
        self.depth = depth
        return left

    def _switched(self) -> tree.Expr:
        start = self.here
        found = self._unary()
        while self.word == "switch" and self.peek() == "{":
            self.descend()
            keyword = self.here
            self.index += 2
            arms = self.listed(self._arm, "}", trailing=True)
            for label, _ in arms[:-1]:
                if is_discard(label):
                    raise Refusal(label.span, "the `_` arm must be the last", "move it down")
            if not arms or not is_discard(arms[-1][0]):
                raise Refusal(keyword, "a switch expression ends with `_`", "add `_ => default`")
            found = tide.Select(self.since(start), found, arms[:-1], arms[-1][1])
        return found

    def _arm(self) -> tuple[tree.Expr, tree.Expr]:
        label = self.expression()
        self.expect("=>", "an arm has one label, as in `1 => x`")
        return label, self.expression()

    def _unary(self) -> tree.Expr:
        start, word = self.here, self.word
        if word == "-" and self.tokens[self.index + 1].kind == "number" and self.peek(2) != ".":
            self.take()
            written = self.take().text
            return literals.number(self.since(start), written, negated=True)
        if word == "local" and (self.peek(), self.peek(2)) in (("Spawn", "("), ("Scene", ".")):
            self.take()
            if not isinstance(call := self.postfix(), tree.Call):
                raise self.unexpected("`(`")
            return tide.LocalCall(self.since(start), call.callee, call.arguments)
        if word == "+":
            raise Refusal(start, "Tide has no unary `+`", "leave it out")
        awaits = word == "await" and (self.is_name(self.index + 1) or self.peek() == "(")
        if word not in ("-", "!", "~", "++", "--", "try") and not awaits:
            return self.postfix()
        self.take()
        self.descend()
        operand = self._unary()
        span = self.since(start)
        if word in ("++", "--"):
            return tide.Increment(span, operand, 1 if word == "++" else -1, prefix=True)
        if word in ("try", "await"):
            return tree.Await(span, operand) if awaits else tide.Propagate(span, operand)
        return tree.Unary(span, "not" if word == "!" else "-" if word == "-" else "~", operand)

    def postfix(self) -> tree.Expr:
        start, depth = self.here, self.depth
        found = self._primary()
        while True:
            word = self.word
            if self.accept("."):
                name = self.name("a member's name")
                found = tree.Attribute(self.since(start), found, name.text)
            elif self.accept("("):
                arguments = self.listed(self._argument, ")")
                found = tree.Call(self.since(start), found, arguments)
            elif self.accept("["):
                indexes = self.listed(self.expression, "]")
                span = self.since(start)
                index = indexes[0] if len(indexes) == 1 else tree.Tuple(span, indexes)
                found = tree.Index(span, found, index)
            elif word in ("++", "--"):
                self.take()
                found = tide.Increment(self.since(start), found, 1 if word == "++" else -1, False)
            elif self.accept("!"):
                found = tide.Force(self.since(start), found)
            elif word == "<" and self._opens_type_arguments():
                kinds = self.type_arguments()
                found = tide.Applied(self.since(start), found, kinds)
            elif word == "{" and _names_type(found) and self.peek(2) != "=>":
                self.take()
                fields = self.listed(self._field, "}", trailing=True)
                found = tide.StructLiteral(self.since(start), found, fields)
            else:
                self.depth = depth
                return found
            self.descend()

    def _opens_type_arguments(self) -> bool:
        return self.words[self.after_type_arguments(self.index) or -1] in ("(", "{")

    def _field(self) -> tuple[tree.Name, tree.Expr]:
        name = self.name("a field's name")
        self.expect("=", f"write `{name.text} = value`")
        return name, self.expression()

    def _argument(self) -> tree.Argument:
        name = None
        if self.is_name(self.index) and self.peek() == ":":
            name = self.take().text
            self.take()
        start = self.here
        if self.word == "mut":
            raise Refusal(start, "`mut` is not written at a call", "pass the variable alone")
        if self.word != "out" or not (
            self.is_name(self.index + 1) or self.peek() in ("var", "mut")
        ):
            return tree.Argument(self.expression(), name)
        self.take()
        if self.word in ("var", "mut") or self.declares(self.index, (",", ")")):
            target: tree.Expr = self.local()
        else:
            target = self.postfix()
        return tree.Argument(tide.Output(self.since(start), target), name)

    def local(self) -> tide.Declare:
        """Parse `[mut] (var | type) name`."""
        start = self.here
        writable = self.accept("mut")
        annotation = None if self.accept("var") else self.type()
        name = self.new_name("the variable's name")
        mode: Any = "mut" if writable else "fixed"
        return tide.Declare(self.since(start), name, annotation, None, mode)

    def _primary(self) -> tree.Expr:
        span, (kind, text, _, _) = self.here, self.token
        if kind == "name":
            if text == "new" and self.is_name(self.index + 1):
                raise Refusal(span, "Tide has no `new`", "write `Name { field = value }`")
            return self.name()
        if kind in ("number", "text", "char"):
            self.take()
            if kind == "text":
                return tree.Constant(span, literals.text(span, text[1:-1]))
            return (
                literals.number(span, text) if kind == "number" else literals.char(span, text[1:-1])
            )
        if self.word in _CONSTANTS:
            return tree.Constant(span, _CONSTANTS[self.take().text])
        if self.word == "(":
            return self._lambda() if self._starts_lambda() else self._parenthesized()
        if self.accept("this"):
            return tide.This(span)
        if self.accept("default"):
            return tide.Default(span)
        if self.accept("."):
            name = self.name("an enum member's name")
            return tide.Implied(self.since(span), name.text)
        if self.accept("["):
            items = self.listed(self.expression, "]", trailing=True)
            return tide.Items(self.since(span), items)
        if self.accept('$"'):
            return self._format(span)
        raise self.unexpected("a value")

    def _parenthesized(self) -> tree.Expr:
        start = self.here
        self.take()
        inner = self.expression()
        self.expect(")", "an assignment is a statement; compare with `==`" * (self.word == "="))
        if isinstance(inner, tree.Name) and (
            inner.text in _NUMBER_TYPES
            or (
                (self.token.kind in ("name", "number") and self.word not in ("has", "by", "offset"))
                and self.token.line == start.line
            )
        ):
            raise Refusal(self.since(start), "Tide has no casts", f"write `{inner.text}(x)`")
        return inner

    def _starts_lambda(self) -> bool:
        end = self.closers.get(self.index, 0)
        takes = self.peek() == ")" or self.declares(self.index + 1, (",", ")"))
        return takes and self.words[end + 1] == "=>"

    def _lambda(self) -> tree.Function:
        def parameter() -> tree.Parameter:
            annotation, name = self.type(), self.new_name()
            return tree.Parameter(name.span, name.text, annotation, mode="fixed")

        start = self.here
        self.take()
        parameters = self.listed(parameter, ")")
        self.expect("=>")
        value = self.expression()
        body: list[tree.Stmt] = [tree.Return(value.span, value)]
        return tree.Function(self.since(start), "<lambda>", parameters, None, body)

    def _format(self, start: Span) -> tree.Format:
        pieces: list[str | tree.Hole] = []
        while not self.accept('"'):
            if self.token.kind == "piece":
                pieces.append(literals.piece(self.here, self.take().text))
                continue
            self.expect("{")
            hole = tree.Hole(self.expression())
            if self.token.kind == "format":
                hole.spec = tree.Constant(self.here, self.take().text)
            self.expect("}", "there is no alignment; pad a number with `D3`" * (self.word == ","))
            pieces.append(hole)
        return tree.Format(self.since(start), pieces)

    def unexpected(self, wanted: str, fix: str = "") -> Exception:
        if self.token.kind == "format":
            fix = "a `:` starts the format, so put a `?:` in parentheses"
        return super().unexpected(wanted, fix)


def is_discard(node: tree.Node) -> bool:
    return isinstance(node, tree.Name) and node.text == "_"


def is_path(node: tree.Node) -> bool:
    """Say whether an expression is only names and dots."""
    while isinstance(node, tree.Attribute):
        node = node.owner
    return isinstance(node, tree.Name)


def _names_type(node: tree.Node) -> bool:
    return is_path(node.generic if isinstance(node, tide.Applied) else node)


def _combine(span: Span, word: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
    if word in OPERATORS:
        return tree.Binary(span, OPERATORS[word], left, right)
    if word in ("&&", "||"):
        return tree.Logical(span, "and" if word == "&&" else "or", left, right)
    if word == "??":
        return tide.Coalesce(span, left, right)
    relation: Any = word
    return tree.Compare(span, left, [(relation, right)])
