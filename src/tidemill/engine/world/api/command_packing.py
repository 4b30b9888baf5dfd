"""Commands as bytes: packed when local code sends them, and unpacked and repaired for a tick."""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.log import write_log
from tidemill.engine.core.memory.cells import header_of
from tidemill.engine.core.primitives.marks import cold
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes
from tidemill.engine.serialisation.values import pack, unpack
from tidemill.engine.serialisation.wire import Output
from tidemill.engine.world.storage.command_queue import LARGEST_COMMAND, MOST_WAITING
from tidemill.engine.world.storage.commands import Commands
from tidemill.engine.world.storage.game_info import EventInfo
from tidemill.engine.world.storage.queue import HANDLE_SIZE, Operation
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import WorldState


def post_command(number: int, target: int, value: Bytes) -> None:
    """Send a command from local code. It waits for whatever drives the match to schedule it."""
    me = runner()
    commands = me.pending.commands
    if len(me.pending) == MOST_WAITING:
        raise OverflowError("more than 1,024 commands are waiting for a tick; send fewer")
    start = len(commands.data)
    pack_command(commands.data, me.game.events[number], value)
    call = commands.calls.extend(1)[0]
    call.event, call.sender, call.target = number, me.player, target
    call.start, call.size = start, len(commands.data) - start
    me.sent_in_frame += 1


def pack_command(out: Output, event: EventInfo, value: Bytes) -> None:
    """Append a command's values, or raise if they are too large and append nothing."""
    start = len(out)
    try:
        pack(out, event.info, value)
        if (size := len(out) - start) > LARGEST_COMMAND:
            name = from_terminated(event.info[0].name)
            raise OverflowError(
                f"this `{name}` takes {size} bytes, and a command may take only "
                f"{LARGEST_COMMAND}; send it in parts"
            )
    except Exception:
        out.count = start
        raise


def queue_commands(world: WorldState, commands: Commands) -> None:
    """Record players' commands. One that no honest machine could have sent is dropped.

    Their sizes were checked on the way here, or else they are a replay's, which may be larger.
    """
    game = world.game
    for call in commands.calls:
        if 0 <= call.event < game.events.count and 0 <= call.sender < game.max_players:
            event = game.events[call.event]
            if event.command:
                data = commands.data.items + call.start
                queue_command(world, event, call.sender, call.target, data, call.size)


def queue_command(
    world: WorldState, event: EventInfo, sender: int, target: int, data: Bytes, size: int
) -> None:
    """Unpack a player's command, repair it and record it."""
    length = event.info[0].size
    world.spare.reserve(length + 1)
    try:
        unpack(data, size, event.info, world.spare.items)
        event.repair(world.spare.items)
    except Exception as error:  # Even a key's own `__hash__` may raise.
        report_failed_command(event, sender, error)
        return
    operation = Operation.SEND if target else Operation.BROADCAST
    item = world.queue.record(operation, event.number, sender + 1, length)
    item.cast(int)[0] = target
    copy_bytes(item + HANDLE_SIZE, world.spare.items, length)


@cold
def refuse_key() -> None:
    raise ValueError("a key of a dict or a set is not finite, or is out of its range")


@cold
def report_failed_command(event: EventInfo, sender: int, error: Exception) -> None:
    command = from_terminated(event.info[0].name)
    kind = from_terminated(header_of(error).info[0].name)
    write_log(f"the command {command} from player {sender} failed: {kind}: {error}\n")
