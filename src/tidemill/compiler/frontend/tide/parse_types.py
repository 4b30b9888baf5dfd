"""Parsing types, and telling by lookahead where one stands."""

from tidemill.compiler.frontend.tide.cursor import Cursor
from tidemill.compiler.frontend.tide.items import Constraints
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean

_DEEPEST_LOOKAHEAD = 32
_CONSTRAINTS = ("equatable", "comparable", "hashable")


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

    def type_parameters(self) -> list[tree.Name]:
        names = self.listed(self.new_name, ">") if self.accept("<") else []
        for index, name in enumerate(names):
            if any(name.text == earlier.text for earlier in names[:index]):
                raise Refusal(name.span, f"`{name.text}` is named twice", "rename one of them")
        return names

    def constraints(self, variables: list[tree.Name]) -> Constraints:
        """Parse any number of `where T : equatable, hashable`."""
        found: Constraints = {}
        known = [each.text for each in variables]
        while self.accept("where"):
            name = self.name("a type parameter")
            if name.text not in known:
                fix = did_you_mean(name.text, known, f"declare it, as in `Name<{name.text}>`")
                raise Refusal(name.span, f"`{name.text}` is not a type parameter here", fix)
            self.expect(":")
            asked = [*found.get(name.text, ()), self._constraint()]
            while self.accept(","):
                asked.append(self._constraint())
            found[name.text] = tuple(asked)
        return found

    def _constraint(self) -> str:
        if self.word not in _CONSTRAINTS:
            raise self.unexpected("`equatable`, `comparable` or `hashable`")
        return self.take().text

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
