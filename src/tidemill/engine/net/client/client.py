"""A client's connection: saying hello, receiving worlds, and finding the server's successor."""

from typing import Literal

from tidemill.engine.core.log import write_utf8
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import native
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Fixed, address_of, copy_bytes, free
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.net.client.playback import Playback
from tidemill.engine.net.client.timeline import Timeline
from tidemill.engine.net.common.connection import STAMP, Connection, take_text
from tidemill.engine.net.common.enums import DisconnectReason
from tidemill.engine.net.common.protocol import (
    CONSTANT_DIGEST_SIZE,
    COOKIE_SIZE,
    FRAME,
    LARGEST_DATAGRAM,
    LARGEST_WORLD,
    SUCCESSOR_TIMEOUT,
    TIMEOUT,
    VERSION,
    Message,
    Packet,
)
from tidemill.engine.net.common.roster import Roster, put_command
from tidemill.engine.net.common.setup import Setup
from tidemill.engine.serialisation.type_queries import name_size
from tidemill.engine.serialisation.wire import (
    Malformed,
    Reader,
    malformed,
    put_bytes,
    put_number,
    put_run,
    put_word,
)
from tidemill.engine.world.host.lifecycle import free_world, new_match
from tidemill.engine.world.saves.loading import load_world
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.state.diff import first_difference
from tidemill.engine.world.state.world_hash import hash_world
from tidemill.engine.world.storage.local_fields import keep_local_fields, return_local_fields
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import WorldState

HELLO_INTERVAL = 3 * FRAME
MOST_FAULTS = 3  # Bad worlds or turns in a row, before it gives up on the server.
LEAVE_COPIES = 3


@native
class Client:
    setup: Setup
    line: Connection
    playback: Playback
    cookie: Fixed[uint8, Literal[16]]
    hello_time: int
    in_step: bool  # This epoch's first world has arrived.
    sent_commands: int  # The sequence number of the next to go into the stream.
    repairing: bool
    faults: int
    successor: int  # While the match migrates: the player being tried. Otherwise -1.

    is_over: bool
    reason: DisconnectReason
    message: Buffer[uint8]

    def __init__(self, setup: Setup) -> None:
        self.setup, self.playback, self.successor = setup, Playback(setup), -1

    def call(self, peer: int) -> None:
        """Start saying hello, to a new peer or to one that has forgotten this machine."""
        line = self.line
        line.restart(0)
        line.peer, line.attempt, line.silence, line.their_stamp = peer, line.attempt + 1, 0, 0
        self.hello_time, self.in_step, self.is_over = self.setup.office.now, False, False

    def end(self, reason: DisconnectReason, message: str) -> None:
        if not self.is_over:
            self.is_over, self.reason = True, reason
            self.message.clear()
            write_utf8(self.message, message)

    def take(self, source: Reader, waited: int) -> None:
        """Act on a datagram. It raises `Malformed` for one that should be dropped."""
        line, kind = self.line, source.take(1)[0]
        if source.number() != line.attempt or self.is_over:
            return
        if kind == Packet.STRANGER:
            self.call(line.peer)
        elif kind == Packet.WAIT:
            line.silence = 0
        elif kind == Packet.FAREWELL:
            self.reason = DisconnectReason(source.below(DisconnectReason.KICKED.value + 1))
            take_text(source, self.message)
            self.is_over = True
        elif kind == Packet.PLAY and (epoch := source.below(1 << 62)) >= greatest(line.epoch, 1):
            if epoch > line.epoch:
                line.restart(epoch)
                self.in_step = False
            if line.take(self.setup.office, source, waited, LARGEST_WORLD + LARGEST_DATAGRAM):
                self.playback.take_news(source)

    def advance(self) -> None:
        """Follow what has arrived, run the ticks that are due, and answer."""
        if self.line.is_silent(
            self.setup.office, TIMEOUT if self.successor < 0 else SUCCESSOR_TIMEOUT
        ):
            self.end(DisconnectReason.TIMED_OUT, "the server does not answer")
        if self.is_over:
            return
        sampled = self.playback.sampled
        try:
            self._take_world()
            if self.in_step and (timeline := self.playback.timeline) is not None:
                self.playback.advance(timeline, self.line.receiver)
        except Malformed as problem:
            self.faults += 1
            if self.faults == MOST_FAULTS:
                self.end(DisconnectReason.FAILED, f"the server's match cannot be read: {problem}")
                return
            self.call(self.line.peer)
        if self.line.epoch == 0:
            self._say_hello()
        elif self.playback.sampled != sampled or self.line.is_due(self.setup.office):
            self._answer()

    def _take_world(self) -> None:
        stream, body = self.line.receiver, Reader(Bytes(), 0)
        kind = stream.peek(stream.position, LARGEST_WORLD, body)
        if kind < 0 or (kind != Message.WORLD and self.in_step) or not self.playback.pace.is_set:
            return
        if kind != Message.WORLD:
            malformed("it does not begin with a world")
        setup = self.setup
        player, cookie = body.below(setup.game.max_players), body.take(COOKIE_SIZE)
        take_text(body, setup.room)
        roster, world = Roster(setup.game, setup.form), new_match(0)
        try:
            roster.take(body)
            expected = body.word()
            load_world(world, body.take(0), body.left())
            if hash_world(world) != expected or player >= len(roster.places):
                malformed("it does not have the hash that it should")
        except Exception as problem:  # Too large, or a key that the game's own `__hash__` refuses.
            roster.release()
            free_world(world)
            malformed(str(problem))
        copy_bytes(address_of(self.cookie[0]), cookie, COOKIE_SIZE)
        self._adopt(player, world, roster)
        setup.hashes.note(world.tick, expected)
        stream.consume(body)

    def _adopt(self, player: int, world: WorldState, roster: Roster) -> None:
        playback, sequence = self.playback, roster.places[player].sequence
        if (old := playback.timeline) is not None:
            if playback.bad_tick != 0:
                self._report_desync(old, world)
            keep_local_fields(old.world)
            return_local_fields(world)
            collect(world)
            done = sequence - old.roster.places[old.player].sequence
            scheduled = playback.orders.scheduled()
            playback.orders.drop(least(done, scheduled) if player == old.player else scheduled)
            old.release(False)
        runner().match = world  # So that collections see its local fields.
        playback.timeline = Timeline(self.setup, player, world, roster)
        playback.reached = greatest(playback.reached if self.in_step else 0, world.tick)
        playback.bad_tick, self.repairing, self.faults, self.successor = 0, False, 0, -1
        self.sent_commands = self.sent_commands if self.in_step else sequence
        self.in_step = True

    def _report_desync(self, old: Timeline, world: WorldState) -> None:
        self.setup.repairs += 1
        old.go_back()
        old.finish()
        report = f"desync at tick {self.playback.bad_tick - 1}"
        if old.verified == world.tick:
            found = first_difference(old.world, world, "on the server")
            report = f"{report}: after tick {world.tick - 1}, {found}"
        self.setup.office.report(f"{report}; the server's match has replaced this one")

    def _say_hello(self) -> None:
        setup, office = self.setup, self.setup.office
        if office.now < self.hello_time:
            return
        self.hello_time = office.now + HELLO_INTERVAL
        out = office.begin(Packet.HELLO, self.line.attempt)
        put_number(out, VERSION)
        put_word(out, setup.simulation_id)
        put_number(out, office.now // STAMP)
        put_bytes(out, address_of(self.cookie[0]), COOKIE_SIZE)
        put_run(out, setup.identity.items, len(setup.identity))
        constants = Reader(setup.constants.items, len(setup.constants))
        while constants.left() > 0 and len(out) + CONSTANT_DIGEST_SIZE <= LARGEST_DATAGRAM:
            put_bytes(out, constants.take(CONSTANT_DIGEST_SIZE), CONSTANT_DIGEST_SIZE)
            constants.take(name_size(constants.take(0)) + 1)
        office.send(self.line.peer)

    def _answer(self) -> None:
        office, playback, sender = self.setup.office, self.playback, self.line.sender
        if self.in_step and (timeline := playback.timeline) is not None:
            orders, first = playback.orders, timeline.roster.places[timeline.player].sequence
            for index in range(greatest(self.sent_commands - first, 0), orders.scheduled()):
                office.body.clear()
                put_number(office.body, first + index)
                put_number(office.body, orders.ticks[index])
                put_command(office.body, orders.commands, orders.commands.calls[index])
                sender.add(Message.COMMAND, office.body)
            self.sent_commands = first + orders.scheduled()
            if playback.bad_tick != 0 and not self.repairing:
                self.repairing = True
                sender.add(Message.REPAIR, Buffer[uint8]())
        playback.put_inputs(office.extra)
        self.line.flush(office)
        self.setup.ping = (self.line.ping * 1000 + SECOND // 2) // SECOND

    def say_goodbye(self) -> None:
        for _ in range(LEAVE_COPIES):
            self.setup.office.begin(Packet.LEAVE, self.line.attempt)
            self.setup.office.send(self.line.peer)

    def next_successor(self) -> int:
        """Return the next player who might take over from a server that has gone, or -1."""
        timeline = self.playback.timeline
        is_lost = self.reason in (DisconnectReason.TIMED_OUT, DisconnectReason.SERVER_LEFT)
        if timeline is None or not self.setup.migrates or not (is_lost or self.successor >= 0):
            return -1
        if self.reason == DisconnectReason.ENDED or timeline.roster.host < 0:
            return -1
        self.playback.pace.is_set = False
        for player in range(self.successor + 1, len(timeline.roster.places)):
            place = timeline.roster.places[player]
            if place.present and player != timeline.roster.host and len(place.contact) > 0:
                return player
        return -1

    def release(self) -> None:
        self.line.restart(0)
        self.playback.release()
        self.message.release()
        free(self)
