"""Saving a match to a file, and going on with one. Both happen once the frame is over."""

from tidemill.engine.core.primitives.raw import code_of
from tidemill.engine.files.host_calls import MATCH_SUFFIX
from tidemill.engine.files.save_files import (
    losses_of,
    note_load,
    read_save,
    read_sound_save,
    write_save,
)
from tidemill.engine.migration.losses import Report
from tidemill.engine.net.common.connection import text_of
from tidemill.engine.net.requests import RequestKind, ask
from tidemill.engine.serialisation.schema import WORLD_MAGIC
from tidemill.engine.serialisation.wire import Malformed, Output
from tidemill.engine.world.host.lifecycle import free_world, new_match
from tidemill.engine.world.saves.loading import convert_world
from tidemill.engine.world.saves.saving import save_world
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import WorldState


def ask_to_save(name: str) -> None:
    if request := ask(RequestKind.FILE, 0, name + MATCH_SUFFIX):
        request[0].action = code_of(_save)


def ask_to_resume(name: str) -> bool:
    """Say whether there is an undamaged save of that name."""
    if read_sound_save(name + MATCH_SUFFIX, WORLD_MAGIC)[1] < 0:
        return False
    if request := ask(RequestKind.FILE, 0, name + MATCH_SUFFIX):
        request[0].action = code_of(_load)
    return bool(request)


def match_losses(name: str) -> list[str]:
    return losses_of(name + MATCH_SUFFIX)


def _save(file: Output) -> WorldState | None:
    match, data = runner().match, Output()
    if match is not None:
        save_world(data, match)
        write_save(text_of(file), WORLD_MAGIC, data)
        data.release()
    return None


def _load(file: Output) -> WorldState | None:
    world, report = new_match(0), Report()
    data, size = read_save(text_of(file))
    try:
        convert_world(world, data, max(size, 0), report)
        note_load(text_of(file), report.text())
    except Malformed as problem:
        note_load(text_of(file), str(problem))
        free_world(world)
        return None
    finally:
        report.release()
    return world
