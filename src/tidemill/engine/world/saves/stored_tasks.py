"""Which of a saved world's waiting tasks this build can resume.

A task's class is named "task", its function, and a digest of its awaits and of the variables that
are live at each. It goes on in the class of the same name, if its variables convert. Tidemill
0.1.0 digested a syntax tree instead, so its tasks go by their function and their variables alone.
"""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.raw import Bytes, bit_cast
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.migration.converting import Converter
from tidemill.engine.migration.locating import Items, Stored
from tidemill.engine.migration.losses import Report
from tidemill.engine.migration.matching import Matcher
from tidemill.engine.serialisation.scanning import Node, Scanner
from tidemill.engine.serialisation.schema import Schema
from tidemill.engine.serialisation.type_queries import (
    Info,
    find_part,
    info_of,
    is_named,
    starts_with,
)
from tidemill.engine.world.schedule.tasks import ENDED, Task
from tidemill.engine.world.storage.game_info import Routine
from tidemill.engine.world.storage.world_state import WorldState

PREFIX = "task "
FIRST_DIGEST_LENGTH = 8


@record
class StoredTasks:
    """`match` comes before any value is converted, and `finish` after. Then comes `release`."""

    dropped: Buffer[Info]  # The stored classes that nothing resumes.

    def match(self, schema: Schema, converter: Converter, world: WorldState) -> None:
        """Rename each stored class to the one that resumes it, or so that none can hold it."""
        unclaimed = [routine.frame for routine in _routines_of(world)]
        for index in range(len(schema.types)):
            stored = schema.types.items + index
            if stored[0].kind != Kind.CELL or not starts_with(stored[0].name, PREFIX):
                continue
            for position, frame in enumerate(unclaimed):
                if _has_name(stored, frame) and _has_variables(stored, frame, converter.matcher):
                    stored[0].name, stored[0].key = frame[0].name, frame[0].key
                    del unclaimed[position]
                    break
            else:
                stored[0].name, stored[0].key = stored[0].name + len(PREFIX), 0
                self.dropped.append(stored)
                converter.losses.unspoken.append(stored[0].name)

    def finish(self, converter: Converter, world: WorldState, report: Report) -> None:
        """Give each task the number of its routine, and report those that were dropped."""
        routines, scanner = _routines_of(world), converter.decoder.scanner
        for made in converter.decoder.made:
            info = info_of(made.cell)
            for number in range(len(routines) if info[0].base else 0):
                if routines[number].frame[0].key == info[0].key:
                    bit_cast(Task, made.cell).routine = number
        for stored in self.dropped:
            count = 0
            for node in scanner.nodes:
                count += int(node.stored == stored and _is_waiting(node, scanner))
            if count > 0:
                report.tasks += count
                report.add(_explain(stored, count))

    def release(self) -> None:
        self.dropped.release()


def lists_tasks(component: Bytes) -> bool:
    """Say whether a name is that of a singleton of tasks, which only a game with tasks has."""
    return is_named(component, "Tasks[task]") or is_named(component, "LocalTasks[task]")


def _routines_of(world: WorldState) -> Buffer[Routine]:
    return world.game.local_tasks if world.local else world.game.tasks


def _has_name(stored: Info, frame: Info) -> bool:
    old, new = from_terminated(stored[0].name), from_terminated(frame[0].name)
    function, _, digest = old[len(PREFIX) :].rpartition(" ")
    if len(digest.partition("#")[0]) != FIRST_DIGEST_LENGTH:
        return old == new
    return function == new[len(PREFIX) :].rpartition(" ")[0].rpartition(".")[2]


def _has_variables(stored: Info, frame: Info, matcher: Matcher) -> bool:
    for index in range(frame[0].part_count):
        part = frame[0].parts[index]
        match = find_part(stored, part.name, index)
        if match < 0:
            return False
        old, new = _variable_type(stored[0].parts[match].info), _variable_type(part.info)
        if not matcher.fits(old, new) or (old[0].kind == Kind.FLOAT) > (new[0].kind == Kind.FLOAT):
            return False
    return stored[0].part_count == frame[0].part_count


def _variable_type(field: Info) -> Info:
    """A variable that holds cells is kept as `tuple[T] | None`."""
    if field[0].kind == Kind.UNION and field[0].part_count == 2:
        held = field[0].parts[1].info[0]
        if held.kind == Kind.TUPLE and held.part_count == 1:
            return held.parts[0].info
    return field


def _is_waiting(node: Node, scanner: Scanner) -> bool:
    """A task that has ended stays in its list until the list is next gone through."""
    fields = Items(scanner, Stored(node.stored, node.stored, node.position, -1, 0))
    for index in range(node.stored[0].part_count):
        part = node.stored[0].parts[index]
        if fields.advance() and is_named(part.name, "due") and part.info[0].kind == Kind.INT:
            scanner.source.position = fields.current.position
            return scanner.integer(part.info) != ENDED
    return False


def _explain(stored: Info, count: int) -> str:
    function = "`" + from_terminated(stored[0].name).rpartition(" ")[0] + "`"
    tasks = "a waiting task was" if count == 1 else str(count) + " waiting tasks were"
    return function + ": " + tasks + " dropped, as it is gone or its awaits or variables changed"
