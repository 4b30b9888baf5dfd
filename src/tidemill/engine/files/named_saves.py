"""`Storage`: values saved by name."""

from copy import deepcopy
from typing import TypeVar

from tidemill.engine.core.primitives.marks import Effect, effect
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, address_of
from tidemill.engine.core.primitives.reflect import Kind, Needs, kind_of, type_info
from tidemill.engine.files.host_calls import Operation, holds
from tidemill.engine.files.save_files import (
    losses_of,
    note_load,
    read_save,
    read_sound_save,
    write_save,
)
from tidemill.engine.migration.losses import Report
from tidemill.engine.migration.saved_values import load_value, save_value
from tidemill.engine.serialisation.schema import VALUE_MAGIC
from tidemill.engine.serialisation.type_queries import Info
from tidemill.engine.serialisation.wire import Malformed, Output
from tidemill.engine.world.api.waits import Delay
from tidemill.engine.world.storage.runner import has_runner, runner
from tidemill.engine.world.storage.world_state import SINGLETONS

T = TypeVar("T")

VALUE = ".save"


@effect(Effect.LOCAL)
class Storage:
    """Values that outlast the program. A name is any short text."""

    @staticmethod
    def save(name: str, value: object) -> bool:
        """Save a value. If that fails, say why on the console, keep the old one and give false."""
        # A component's fields are in columns until it is copied.
        saved = deepcopy(value) if kind_of(value) == Kind.STRUCT else value
        return _save(name, type_info(type(saved)), address_of(saved).cast(uint8))

    @staticmethod
    def load(name: str, default: T) -> T:
        """Return a saved value, or a copy of `default`. It is converted to the type of that."""
        value = deepcopy(default)
        if _load(name, type_info(type(value)), address_of(value).cast(uint8)):
            return value
        return deepcopy(default)

    @staticmethod
    def losses(name: str) -> list[str]:
        """List what the last `load` of a name could not keep, each with the path of its field."""
        return losses_of(name + VALUE)

    @staticmethod
    def exists(name: str) -> bool:
        """Say whether something is saved under a name."""
        return read_save(name + VALUE)[1] >= 0

    @staticmethod
    def delete(name: str) -> None:
        """Forget a saved value."""
        holds(Operation.DELETE_SAVE, name + VALUE)

    @staticmethod
    def flush() -> Delay:
        """In a task, wait until earlier writes are on the disk, which they already are."""
        return Delay(0)


def _save(name: str, info: Info, value: Bytes) -> bool:
    data = Output()
    try:
        save_value(data, info, value)
        return write_save(name + VALUE, VALUE_MAGIC, data)
    finally:
        data.release()


def _load(name: str, info: Info, value: Bytes) -> bool:
    data, size = read_sound_save(name + VALUE, VALUE_MAGIC)
    if size < 0:
        return False
    report, offers = Report(), Needs.NOTHING
    if has_runner():
        offers, local = Needs.LOCAL, runner().local
        local.tables[SINGLETONS].stamp = local.clock  # A default may change a module variable.
    try:
        fitted = load_value(data, size, info, value, report, "", offers)
        note_load(name + VALUE, report.text())
    except Malformed as problem:
        note_load(name + VALUE, str(problem))
        return False
    finally:
        report.release()
    return fitted
