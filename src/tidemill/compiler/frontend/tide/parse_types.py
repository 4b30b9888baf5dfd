"""Parsing types, and telling by lookahead where one stands."""

from tidemill.compiler.frontend.tide.cursor import Cursor
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal

_DEEPEST_LOOKAHEAD = 32


class TypeParser(Cursor):
    def expression(self) -> tree.Expr:
        raise NotImplementedError

    def path(self) -> list[tree.Name]:
        names = [self.name()]
        while self.accept("."):
            names.append(self.name())
        return names

    def qualified(self, what: str = "a name") -> tree.Expr:
        found: tree.Expr = self.name(what)
        depth = self.depth
        while self.accept("."):
            self.descend()
            name = self.name()
            found = tree.Attribute(found.span.through(name.span), found, name.text)
        self.depth = depth
        return found

    def type(self, optional: bool = True) -> tree.Expr:
        start, depth = self.here, self.depth
        self.descend()
        found = tree.Constant(start, None) if self.accept("void") else self.qualified("a type")
        if self.word == "<":
            arguments = self.type_arguments()
            found = tide.Applied(self.since(start), found, arguments)
        counts = []
        while self.accept("["):
            self.descend()
            if self.word == "]":
                fix = "write a length, as in `int[4]`, or use a `List<int>`"
                raise Refusal(self.here, "an array needs a length", fix)
            counts.append(self.expression())
            self.expect("]")
        for count in reversed(counts):
            found = tide.ArrayOf(self.since(start), found, count)
        if optional and self.word == "??":
            raise Refusal(self.here, "an optional cannot be optional again", "write one `?`")
        if optional and self.accept("?"):
            found = tide.OptionalOf(self.since(start), found)
        self.depth = depth
        return found

    def type_arguments(self) -> list[tree.Expr]:
        self.expect("<")
        return self.listed(self.type, ">")

    def after_type(self, index: int, depth: int = 0) -> int:
        """Return where a type that starts at `index` would end, or 0 if none could."""
        if not self.is_name(index) or depth > _DEEPEST_LOOKAHEAD:
            return 0
        index += 1
        while self.words[index] == "." and self.is_name(index + 1):
            index += 2
        if self.words[index] == "<" and not (index := self.after_type_arguments(index, depth)):
            return 0
        while self.words[index] == "[" and index in self.closers:
            index = self.closers[index] + 1
        return index + (self.words[index] == "?")

    def after_type_arguments(self, index: int, depth: int = 0) -> int:
        """Return where type arguments that open at `index` would end, or 0."""
        while index := self.after_type(index + 1, depth + 1):
            if self.words[index] != ",":
                return index + 1 if self.words[index] == ">" else 0
        return 0

    def declares(self, index: int, followers: tuple[str, ...]) -> bool:
        """Say whether a type, a name and one of `followers` start at `index`."""
        end = self.after_type(index)
        return end > 0 and self.is_name(end) and self.words[end + 1] in followers
