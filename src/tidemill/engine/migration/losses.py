"""What a conversion could not keep, by the path of its field."""

from enum import IntEnum

from tidemill.engine.core.containers.utf8 import from_terminated, from_utf8
from tidemill.engine.core.log import write_utf8
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes

MOST_LOSSES = 1000  # Kinds of loss that are named. A last line counts the rest.
ROOT = -1  # The path above every other.
MUTED = -2  # The path of values whose loss does not matter.
NO_LONGER_EXISTS = "it no longer exists"
CANNOT_MAKE_DEFAULT = (
    "it is zero or empty, since this load cannot run a default that changes a world or uses its "
    "module variables; set it after loading"
)
DEFAULT_RAISED = "it is zero or empty, since its default raised an error; set it after loading"


class Reason(IntEnum):
    REMOVED = 0
    UNFIT = 1
    NO_MEMBER = 2
    ROUNDED = 3
    FLAGS = 4
    SURPLUS = 5
    REPEATED = 6
    NO_DEFAULT = 7
    DEFAULT_RAISED = 8


@record
class Report:
    """The outcome of some conversions. Its owner calls `release`."""

    lines: Buffer[uint8]  # UTF-8, one for each loss.
    resets: int  # How many fields have their default, as they are new or were not kept.
    tasks: int  # How many waiting tasks were dropped.

    def add(self, line: str) -> None:
        write_utf8(self.lines, line + "\n")

    def text(self) -> str:
        return from_utf8(self.lines.items, len(self.lines))

    def release(self) -> None:
        self.lines.release()


@record
class Step:
    """The end of a path."""

    parent: int
    name: Bytes  # Of a field, or null for the items of a container.
    last_child: int  # Or -1. The others are linked by `sibling`.
    sibling: int


@record
class Loss:
    path: int
    reason: Reason
    subject: Bytes  # The name of the stored type or member, or null for `None`.
    wanted: Bytes  # The name of this build's type.
    count: int


@record
class Losses:
    """Names are held by address, so `describe` comes before a schema is released."""

    steps: Buffer[Step]
    losses: Buffer[Loss]
    unspoken: Buffer[Bytes]  # The names of stored types whose loss is reported elsewhere.
    unnamed: int
    resets: int
    altered: int  # How many values were reset, dropped or rounded.

    def within(self, path: int, name: Bytes) -> int:
        """Return the path of a field, or with a null name that of a container's items."""
        if path == MUTED:
            return path
        child = -1 if path == ROOT else self.steps[path].last_child
        while child >= 0 and self.steps[child].name != name:
            child = self.steps[child].sibling
        if child >= 0:
            return child
        above, repeats = path, 0
        while above != ROOT and name:  # A recursive type has finitely many paths.
            repeats += int(self.steps[above].name == name)
            if repeats == 2:
                return path if self.steps[path].name == name else above
            above = self.steps[above].parent
        step = self.steps.extend(1)[0]
        step.parent, step.name, step.last_child, step.sibling = path, name, -1, -1
        if path != ROOT:
            step.sibling = self.steps[path].last_child
            self.steps[path].last_child = len(self.steps) - 1
        return len(self.steps) - 1

    def note(
        self, path: int, reason: Reason, subject: Bytes, wanted: Bytes, count: int = 1
    ) -> None:
        self.altered += int(reason != Reason.REMOVED)
        if path == MUTED or count == 0 or any(subject == name for name in self.unspoken):
            return
        for known in self.losses:
            if known.path == path and known.reason == reason and known.subject == subject:
                known.count += count
                return
        if len(self.losses) == MOST_LOSSES:
            self.unnamed += count
            return
        loss = self.losses.extend(1)[0]
        loss.path, loss.reason, loss.count = path, reason, count
        loss.subject, loss.wanted = subject, wanted

    def describe(self, report: Report, root: str) -> None:
        """Add a line for each loss. `root`, if there is one, replaces the start of its path."""
        report.resets += self.resets
        for loss in self.losses:
            times = " (" + str(loss.count) + " times)" if loss.count > 1 else ""
            report.add(self._spell(loss.path, root) + ": " + _explain(loss) + times)
        if self.unnamed:
            report.add("and " + str(self.unnamed) + " more values")

    def _spell(self, path: int, root: str) -> str:
        text = ""
        while path != ROOT:
            name, path = self.steps[path].name, self.steps[path].parent
            if path == ROOT:
                text = (root or from_terminated(name)) + text
            else:
                text = ("." + from_terminated(name) if name else "[]") + text
        return text

    def release(self) -> None:
        self.steps.release()
        self.losses.release()
        self.unspoken.release()


def _explain(loss: Loss) -> str:
    if loss.reason == Reason.REMOVED:
        return NO_LONGER_EXISTS
    if loss.reason == Reason.NO_DEFAULT:
        return CANNOT_MAKE_DEFAULT
    if loss.reason == Reason.DEFAULT_RAISED:
        return DEFAULT_RAISED
    subject = "`" + (from_terminated(loss.subject) if loss.subject else "None") + "`"
    wanted = "`" + from_terminated(loss.wanted) + "`"
    if loss.reason == Reason.UNFIT:
        return "a saved " + subject + " does not fit " + wanted
    if loss.reason == Reason.NO_MEMBER:
        return wanted + " has no member " + subject
    if loss.reason == Reason.ROUNDED:
        return "a saved " + subject + " was rounded to fit " + wanted
    if loss.reason == Reason.FLAGS:
        return wanted + " lacks some of the saved flags"
    if loss.reason == Reason.SURPLUS:
        return wanted + " has no room for an item"
    return wanted + " already has an equal key"
