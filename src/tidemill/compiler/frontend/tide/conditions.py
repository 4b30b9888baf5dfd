"""`#if` and its relatives: which lines of a file count."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span

DEEPEST_CONDITION = 64
_DIRECTIVES = ("if", "elif", "else", "endif", "define", "undef")
_WORD = re.compile(r"\w+|&&|\|\||[=!]=|\S")
_SYMBOL = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_LEVELS = (("||",), ("&&",), ("==", "!="))


@dataclass
class _Group:
    """An `#if` that is still open."""

    span: Span
    active: bool
    settled: bool  # A branch was taken, or the whole group is skipped.
    after_else: bool = False


class Conditions:
    """The symbols and the open `#if`s of one file."""

    def __init__(self, defines: Iterable[str]) -> None:
        self.symbols = set(defines)
        self._groups: list[_Group] = []

    @property
    def active(self) -> bool:
        return not self._groups or self._groups[-1].active

    def unclosed(self) -> list[Span]:
        return [group.span for group in self._groups]

    def obey(self, span: Span, too_late_to_define: bool) -> None:
        """Follow the directive on one line."""
        name, *words = _WORD.findall(span.text[1:].partition("//")[0]) or [""]
        if name == "if":
            reached = self.active
            self._groups.append(_Group(span, active=False, settled=not reached))
            self._branch(span, words)
        elif name in ("elif", "else", "endif"):
            self._continue_group(span, name, words)
        elif not self.active:
            return
        elif name not in _DIRECTIVES:
            fix = did_you_mean(name, _DIRECTIVES, "Tide has `#if`, `#elif`, `#else` and `#endif`")
            raise Refusal(span, f"there is no directive `#{name}`", fix)
        elif len(words) != 1 or not _SYMBOL.fullmatch(words[0]) or words[0] in ("true", "false"):
            raise Refusal(span, f"`#{name}` takes one symbol", "use a `const` for a value")
        elif too_late_to_define:
            raise Refusal(span, f"`#{name}` comes before declarations", "move it to the top")
        elif name == "define":
            self.symbols.add(words[0])
        else:
            self.symbols.discard(words[0])

    def _continue_group(self, span: Span, name: str, words: list[str]) -> None:
        if not self._groups:
            fix = "add the `#if`, or remove this line"
            raise Refusal(span, f"this `#{name}` has no `#if`", fix)
        if name == "endif":
            self._groups.pop()
        elif self._groups[-1].after_else:
            raise Refusal(span, f"this `#{name}` follows an `#else`", "close that with `#endif`")
        else:
            self._groups[-1].after_else = name == "else"
            self._branch(span, words if name == "elif" else ["true"])
        if words and name != "elif":
            raise Refusal(span, f"nothing may follow `#{name}`", "use `#elif` for another test")

    def _branch(self, span: Span, words: list[str]) -> None:
        group = self._groups[-1]
        group.active = False
        if not group.settled:
            pending = ["", *reversed(words)]
            value = self._evaluate(span, pending, 0, 0)
            if pending != [""]:
                raise _malformed(span)
            group.active = group.settled = value

    def _evaluate(self, span: Span, pending: list[str], level: int, depth: int) -> bool:
        """Consume an expression from the end of `pending`."""
        if level == len(_LEVELS):
            return self._operand(span, pending, depth)
        left = self._evaluate(span, pending, level + 1, depth)
        while pending[-1] in _LEVELS[level]:
            operator, right = pending.pop(), self._evaluate(span, pending, level + 1, depth)
            results = {"||": left or right, "&&": left and right, "==": left == right}
            left = results.get(operator, left != right)
        return left

    def _operand(self, span: Span, pending: list[str], depth: int) -> bool:
        if depth > DEEPEST_CONDITION:
            fix = "split it over several `#if`s"
            raise Refusal(span, f"this condition nests more than {DEEPEST_CONDITION} deep", fix)
        word = pending.pop()
        if word == "!":
            return not self._operand(span, pending, depth + 1)
        if word == "(":
            value = self._evaluate(span, pending, 0, depth + 1)
            if pending.pop() == ")":
                return value
        elif _SYMBOL.fullmatch(word):
            return word == "true" or (word != "false" and word in self.symbols)
        raise _malformed(span)


def _malformed(span: Span) -> Refusal:
    fix = "join symbols, `true` and `false` with `! && || == !=` and parentheses"
    return Refusal(span, "this condition is malformed", fix)
