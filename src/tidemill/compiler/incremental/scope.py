"""Working out, with no checker, which pieces of a game an edit reaches."""

from collections.abc import Collection, Iterable
from copy import copy
from functools import cached_property

from tidemill.compiler.frontend.python.segments import WHOLE, Key, Segments
from tidemill.compiler.incremental.record import FIXED, CannotRevise, Record, class_piece, require
from tidemill.compiler.incremental.source.chunks import EVERYTHING
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.compiler.ir.checked import reachable, reversed_edges


class TooNarrow(Exception):
    """Checking a scope showed that more belongs in it."""

    def __init__(
        self,
        names: Iterable[str] = (),
        reshaped: Iterable[str] = (),
        pieces: Iterable[str] = (),
        ties: Iterable[str] = (),
    ) -> None:
        self.names, self.reshaped, self.pieces, self.ties = map(
            set, (names, reshaped, pieces, ties)
        )


class Scope:
    """The pieces that must be checked again. `record` is from before the edit.

    A change spreads from a name to each statement that mentions it and each value that holds it,
    from a class to those that hold it, and from a piece to those that it is tied to.
    """

    def __init__(
        self, record: Record, edit: Edit, segments: Segments, changed: Collection[Key] = ()
    ) -> None:
        self.edit = edit
        self.pieces: set[str] = set()
        self.reshaped: set[str] = set()  # The classes that must be described anew, and all uses.
        self.ties: set[str] = set()
        self.names: set[str] = set()  # Those that may mean something else.
        self._keys: set[Key] = set()  # The same, each with its file if that is known.
        self.rebound = {name for _, name in changed}  # Those that are new are here too.
        self._record, self._segments = record, segments
        self._edited: set[str] = set()  # The pieces that are here for no tie.
        added = [key for key in changed if key not in record.segments]
        keys = self._reached_from(set(changed).difference(added))
        for key in added:  # It can only have hidden a builtin.
            keys |= self._reached_from(segments[key].affects)
            keys |= edit.touch_uses([key] * (key[0] in edit.texts), segments)
        self._spread(keys | edit.redefined)
        self.widen(TooNarrow())

    def widen(self, more: TooNarrow) -> bool:
        """Take in more, and say whether that was anything."""
        record, names, reshaped = self._record, more.names, more.reshaped
        size = self._size()
        self._edited |= more.pieces & record.pieces.keys()
        while True:
            self._spread({("", name) for name in names})
            reshaped |= self._classes_reached()
            fresh = reachable(reshaped, self._holders) - self.reshaped if reshaped else set()
            self.reshaped |= fresh
            # An instance can be made and used with no trace but the name.
            names = {n for c in fresh if c in record.classes for n in record.classes[c].names}
            names.update(*(self.edit.names_at(at) for at in record.read if self.edit.touches([at])))
            if not fresh and all(("", name) in self._keys for name in names):
                break
        self._edited |= {class_piece(each) for each in self.reshaped} & record.pieces.keys()
        self._edited.update(key for key in record.pieces if self._is_reached(key))
        self.pieces |= self._edited
        self._tie(more.ties)
        if FIXED in self.pieces:
            raise CannotRevise("it reaches a shader, or the seat's layout")
        if fixed := self.reshaped.intersection(record.constant_classes):
            raise CannotRevise(f"a constant holds a `{min(fixed)}`")
        return self._size() > size

    def assuming(self, ties: Collection[str]) -> "Scope":
        """Return the scope if what some ties stand for is taken to be as it was."""
        other = copy(self)
        other.pieces, other.ties = set(self._edited), set(ties)
        other._tie(set())
        return other

    def _size(self) -> int:
        return len(self.pieces) + len(self.reshaped) + len(self.ties) + len(self._keys)

    def _spread(self, keys: set[Key]) -> None:
        while fresh := keys - self._keys:
            self._keys |= fresh
            self.names.update(name for _, name in fresh)
            require(EVERYTHING not in self.names, "a statement that may matter anywhere was edited")
            segments = [key for key in self._segments if key in fresh or ("", key[1]) in fresh]
            keys = self.edit.touch_uses(fresh, self._segments) | self._reached_from(segments)

    def _reached_from(self, keys: Collection[Key]) -> set[Key]:
        """Follow the values that hold some others. A decorator's options touch their function."""
        reached = reachable(keys, self._dependants) if keys else set()
        require(WHOLE not in reached, "the settings or the engine's subclasses have changed")
        facts = ((path, name.partition(" ")[0]) for path, name in reached if " " in name)
        self.edit.touch_uses([key for key in facts if key[1]], self._segments)
        return {key for key in reached if " " not in key[1]}

    @cached_property
    def _dependants(self) -> dict[Key, list[Key]]:
        found = self._segments.dependants()
        for key, each in self._record.segments.items():  # A class may have left its base.
            found[key] = found.get(key, []) + each.affects
        return found

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        return reversed_edges({key: each.holds for key, each in self._record.classes.items()})

    def _classes_reached(self) -> set[str]:
        return {
            symbol
            for symbol, each in self._record.classes.items()
            if not self.names.isdisjoint(each.names) or self._is_reached(class_piece(symbol))
        }

    def _is_reached(self, key: str) -> bool:
        piece = self._record.pieces[key]
        return self.edit.touches(piece.functions) or not self.reshaped.isdisjoint(piece.classes)

    def _tie(self, ties: set[str]) -> None:
        pieces = self._record.pieces
        ties = ties.union(*(pieces[key].ties for key in self.pieces))
        while fresh := ties - self.ties:
            self.ties |= fresh
            tied = self._record.tied_by(fresh)
            self.pieces |= tied
            ties = ties.union(*(pieces[key].ties for key in tied))
