"""A session as the frame and the host drive it."""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.primitives.context import Slot, current, install
from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import export, inline
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Code,
    address_of,
    bit_cast,
    code_of,
    copy_bytes,
    free,
    zeroed,
)
from tidemill.engine.core.primitives.reflect import type_info
from tidemill.engine.devices.device_manager import stop_sampling
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.frame.frame_state import frame_state
from tidemill.engine.net.common.connection import NetContext, set_bytes, text_of
from tidemill.engine.net.common.enums import DisconnectReason, SessionState
from tidemill.engine.net.common.invites import with_match, with_port
from tidemill.engine.net.common.setup import Setup
from tidemill.engine.net.requests import MAIN_SCENE, Request, RequestKind, Requests, ask
from tidemill.engine.net.session import Connected, Disconnected, Session
from tidemill.engine.net.session_manager import SessionManager
from tidemill.engine.serialisation.values import unpack
from tidemill.engine.serialisation.wire import put_bytes
from tidemill.engine.world.api.entity import PlayerID
from tidemill.engine.world.host.lifecycle import new_match
from tidemill.engine.world.schedule.input_layout import InputLayout
from tidemill.engine.world.schedule.local_handlers import forget_heard
from tidemill.engine.world.schedule.tick import start_match, start_match_in, start_match_in_prefab
from tidemill.engine.world.schedule.views import announce, local_singleton, start_local
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import FIRST_PLAYER_SEAT, SEATS, WorldState


@inline
def own_link() -> SessionManager:
    return bit_cast(SessionManager, current(Requests, Slot.SESSION).link)


@export
def open_session() -> Setup:
    """Give this thread an offline session, and return the settings for the host to fill in."""
    setup, requests = Setup(), Requests()
    setup.game, setup.office = runner().game, NetContext()
    setup.form, setup.office.now = InputLayout(setup.game), SECOND
    requests.link = bit_cast(Bytes, SessionManager(setup))
    install(Slot.SESSION, requests)
    return setup


@export
def close_session() -> None:
    requests = current(Requests, Slot.SESSION)
    own_link().release()
    for request in requests.waiting:
        request.data.release()
    requests.waiting.release()
    free(requests)
    install(Slot.SESSION, Bytes())


@export
def introduce(identity: Bytes, size: int) -> None:
    """Say what proves this machine to the others, should it take over."""
    set_bytes(own_link().setup.identity, identity, size)


@export
def name_constants(constants: Bytes, size: int) -> None:
    set_bytes(own_link().setup.constants, constants, size)


@export
def take_outbox(target: Bytes, room: int) -> int:
    """Return the outbox's size, and move it out if there is room."""
    outbox = own_link().office.outbox
    size = len(outbox)
    if size <= room:
        copy_bytes(target, outbox.items, size)
        outbox.clear()
    return size


@export
def hash_at(tick: int) -> uint64:
    """Return this machine's hash after so many confirmed ticks, or 0 if it is not kept."""
    hashes = own_link().setup.hashes
    return hashes.at(tick) if hashes.has(tick) else uint64(0)


@export
def request(wish: int, number: int, text: Bytes, size: int) -> None:
    """Ask for something as local code would."""
    set_bytes(ask(RequestKind(wish), number)[0].data, text, size)


@export
def launch(autostart: bool) -> None:
    """Drive this thread's frames, and start its local world and perhaps a match."""
    drive_session()
    if autostart:
        ask(RequestKind.START, MAIN_SCENE)
    start_local()
    # What the start functions send is for the first match, whenever that comes.
    for asked in current(Requests, Slot.SESSION).waiting:
        asked.sent_before = 0
    _grant_requests(own_link())
    _schedule_commands(own_link())


def drive_session() -> None:
    state = frame_state()
    state.advance, state.settle = code_of(_advance), code_of(settle)
    state.close = code_of(close_session)
    own_link().setup.most_owed = state.clock.most_owed


@export
def serve_match() -> None:
    """Start an open match that has no player here, for `exchange` to run."""
    link = own_link()
    world = _new_world(link)
    world.heard = False
    link.host(world, False).roster.open = True
    start_match(world)


@export
def deliver(notices: Bytes, size: int) -> None:
    """Add notices for the next update to read."""
    put_bytes(own_link().inbox, notices, size)


@export
def exchange(notices: Bytes, size: int, flicks: int) -> bool:
    """Deliver notices and update, outside any frame. Say whether there is a match."""
    deliver(notices, size)
    own_link().update(flicks)
    return runner().match is not None


def _advance(flicks: int) -> float:
    link = own_link()
    link.update(flicks)
    if not link.is_in:
        stop_sampling()
    _publish(link)
    client, server = link.client, link.server
    runner().correct = zeroed(Code[[WorldState], None])
    if client is not None and (timeline := client.playback.timeline) is not None:
        if len(timeline.corrections.handles) > 0:
            runner().correct = code_of(_correct)
        return client.playback.alpha
    return 1.0 if server is None else server.clock.alpha()


def _correct(world: WorldState) -> None:
    client = own_link().client
    if client is not None and (timeline := client.playback.timeline) is not None:
        timeline.corrections.show(world)


def _publish(link: SessionManager) -> None:
    """Update the `Session` singleton and queue the local events. No tick may follow this frame."""
    for change in link.changes:
        if change.connected:
            announce(type_info(Connected), link.inbox.items)
        else:
            event = Disconnected(change.reason, text_of(change.message))
            announce(type_info(Disconnected), address_of(event).cast(uint8))
        change.message.release()
    link.changes.clear()
    place, client, server = local_singleton(type_info(Session)), link.client, link.server
    if not place:
        return
    session = place.cast(Session)[0]
    session.state, session.player = link.state(), PlayerID(runner().player)
    session.ping = 0 if client is None else link.setup.ping
    session.server = server is not None
    session.open = server is not None and server.roster.open  # type: ignore[misc]
    room, invite = text_of(link.setup.room), text_of(link.invite)
    if client is not None:
        invite = text_of(link.address)
        if link.port >= 0:
            invite = with_port(invite, link.port)
        if room.startswith("/"):  # A dedicated server's match.
            room = invite = with_match(invite, room)
    if session.room != room or session.invite != (room or invite):
        session.room, session.invite = room, room or invite


@export
def settle() -> None:
    """Act on the frame's requests, and pass its commands to the match that they lead to."""
    link = own_link()
    _grant_requests(link)
    if link.state() == SessionState.OFFLINE:
        _refuse_commands(link)
    _schedule_commands(link)


def _schedule_commands(link: SessionManager) -> None:
    """Those of a machine that is still connecting wait."""
    me, client = runner(), link.client
    me.sent_in_frame = 0
    if me.match is not None:
        me.orders.schedule(0 if client is None else client.playback.sampled)


def _refuse_commands(link: SessionManager) -> None:
    """Withdraw what the frame sent with no match in sight, and say so once for each command."""
    me = runner()
    calls, count = me.orders.commands.calls, least(me.sent_in_frame, len(me.orders))
    for index in range(len(calls) - count, len(calls)):
        number = int(calls[index].event)
        if not any(known == number for known in link.warned_of):
            link.warned_of.append(number)
            link.office.report(
                f"`{from_terminated(me.game.events[number].info[0].name)}` was sent with no match "
                "to take it; start or join one first"
            )
    me.orders.withdraw(count)


def _grant_requests(link: SessionManager) -> None:
    waiting = current(Requests, Slot.SESSION).waiting
    try:
        for asked in waiting:
            _grant(link, asked)
    finally:
        for asked in waiting:
            asked.data.release()
        waiting.clear()


def _grant(link: SessionManager, asked: Request) -> None:
    wish, server = asked.wish, link.server
    later = runner().sent_in_frame - asked.sent_before  # These commands are for the next match.
    starts = wish == RequestKind.START or wish == RequestKind.START_PREFAB
    if starts or wish == RequestKind.CONNECT or wish == RequestKind.LEAVE:
        link.leave(DisconnectReason.LEFT, "", later)
    if starts:
        _start(link, asked)
    elif wish == RequestKind.CONNECT:
        link.connect(asked.data, asked.number)
    elif wish == RequestKind.FILE:
        if (world := asked.action(asked.data)) is not None:
            link.leave(DisconnectReason.LEFT, "", later)
            _resume(link, world)
    elif wish == RequestKind.LEAVE:
        return
    elif server is None:
        link.office.report("only a match's host can open, close or end it, or remove its players")
    elif wish == RequestKind.OPEN:
        link.open(server, asked.number)
    elif wish == RequestKind.CLOSE:
        server.roster.open = False
        server.successors_changed()
    elif wish == RequestKind.END:
        link.leave(DisconnectReason.ENDED, "", later)
    elif wish == RequestKind.KICK:
        link.door.dismiss(asked.number, DisconnectReason.KICKED, text_of(asked.data))


def _new_world(link: SessionManager) -> WorldState:
    seed = link.setup.seed
    if seed < 0:
        link.setup.draw_secret(address_of(seed).cast(uint8), 8)
    return new_match(seed & 0x7FFF_FFFF)


def _start(link: SessionManager, asked: Request) -> None:
    world = _new_world(link)
    link.host(world, True)
    if asked.wish == RequestKind.START_PREFAB:
        start_match_in_prefab(world, world.game.prefabs[asked.number])
        return
    if asked.number == MAIN_SCENE:
        start_match(world)
        return
    scene, value = world.game.bundles[asked.number].members[0].component, link.office.body
    value.resize(world.game.bundles[asked.number].size + 8)
    unpack(asked.data.items, len(asked.data), scene.info, value.items)
    start_match_in(world, asked.number, value.items)


def _resume(link: SessionManager, world: WorldState) -> None:
    """Go on with a saved match. Its first player is back, with no event, and no key is held."""
    forget_heard()
    world.tables[SEATS].count = FIRST_PLAYER_SEAT
    link.host(world, True).roster.places[0].present = world.tick > 0
    collect(world)
