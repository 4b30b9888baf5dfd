"""The authoritative match. It never waits for anyone, and alone it hashes and sends nothing."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import inline, native
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, free
from tidemill.engine.frame.clock import SECOND, TickClock
from tidemill.engine.net.common.protocol import MIGRATION_WAIT, WORLD_INTERVAL, Message
from tidemill.engine.net.common.roster import Roster
from tidemill.engine.net.common.setup import Setup
from tidemill.engine.net.server.remote_player import RemotePlayer
from tidemill.engine.serialisation.wire import put_word
from tidemill.engine.world.host.lifecycle import free_world
from tidemill.engine.world.host.turn_taking import Attendance, play_turn
from tidemill.engine.world.saves.saving import save_world
from tidemill.engine.world.schedule.input_layout import check_input
from tidemill.engine.world.schedule.player_inputs import sample_input
from tidemill.engine.world.state.world_hash import hash_world
from tidemill.engine.world.storage.command_queue import CommandQueue
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState


@native
class Server:
    """It owns its world and its roster, and is the `Players` of its turns."""

    setup: Setup
    world: WorldState
    roster: Roster
    clock: TickClock
    guests: Buffer[RemotePlayer | None]  # By player.
    guest_count: int
    turn: Turn
    sample: Buffer[uint8]

    def __init__(self, setup: Setup, world: WorldState, roster: Roster) -> None:
        self.setup, self.world, self.roster, self.turn = setup, world, roster, Turn()
        self.clock.most_owed = setup.most_owed
        self.sample.resize(setup.form.stride)

    def take_over(self, player: int) -> None:
        """Become the host of a match whose server has gone, and wait a while for the others."""
        for other in range(len(self.roster.places)):
            place = self.roster.places[other]
            place.wanted = other == player or (place.present and other != self.roster.host)
            if place.wanted and other != player:
                place.expected = self.setup.office.now + MIGRATION_WAIT
        self.roster.host = player

    @inline
    def time(self) -> int:
        """Return how much of the match has passed."""
        return (self.world.tick * SECOND + self.clock.phase) // self.setup.game.tick_rate

    def guest_of(self, player: int) -> RemotePlayer | None:
        return self.guests[player] if 0 <= player < len(self.guests) else None

    def seat(self, guest: RemotePlayer) -> None:
        if len(self.guests) <= guest.player:
            self.guests.resize(guest.player + 1)
        self.guests[guest.player] = guest
        self.guest_count += 1
        place = self.roster.reach(guest.player)
        place.wanted, place.excluded, place.expected = True, False, 0
        self.successors_changed()

    def unseat(self, guest: RemotePlayer, excluded: bool) -> None:
        """Free a guest, whose player leaves in the next tick."""
        place = self.roster.places[guest.player]
        place.wanted, place.excluded = False, excluded
        place.contact.clear()
        self.guests[guest.player] = None
        self.guest_count -= 1
        guest.release()
        self.successors_changed()

    def successors_changed(self) -> None:
        for guest in self.guests:
            if guest is not None:
                guest.knows_successors = False

    def advance(self, flicks: int) -> None:
        """Run the ticks that are due, and send what they gave."""
        first = self.world.tick
        self._send_worlds()
        due = self.clock.advance(flicks, self.setup.game.tick_rate)
        for index in range(due):
            if not self.world.ended:
                self._tick(index == due - 1 and self.roster.host >= 0)
        self.setup.verified_tick = self.world.tick
        for guest in self.guests:
            if guest is not None and (due > 0 or guest.line.is_due(self.setup.office)):
                guest.flush(self.world.tick, self.world.tick - first)

    def _send_worlds(self) -> None:
        setup, shared = self.setup, Buffer[uint8]()
        for guest in self.guests:
            if guest is None:
                continue
            if guest.has_world and guest.is_far_behind():
                guest.restart()
            is_free = guest.line.sender.acknowledged >= guest.world_end
            if (
                guest.wants_world
                and is_free
                and setup.office.now - guest.world_time >= WORLD_INTERVAL
            ):
                if len(shared) == 0:
                    self.roster.put(shared)
                    put_word(shared, hash_world(self.world))
                    save_world(shared, self.world)
                guest.send_world(shared)
            if setup.migrates and guest.has_world and not guest.knows_successors:
                setup.office.body.clear()
                self.roster.put_successors(setup.office.body)
                guest.line.sender.add(Message.SUCCESSORS, setup.office.body)
                guest.knows_successors = True
        shared.release()

    def _tick(self, watched: bool) -> None:
        turn, world, setup = self.turn, self.world, self.setup
        turn.clear()
        turn.host = self.roster.host
        world.watched = watched
        play_turn(world, turn, self)
        if self.guest_count > 0:
            setup.office.body.clear()
            self.roster.put_turn(setup.office.body, turn)
            for guest in self.guests:
                if guest is not None and guest.has_world:
                    guest.line.sender.add(Message.TURN, setup.office.body)
        self.roster.apply(turn)
        if self.guest_count > 0 or setup.always_hashes:
            setup.hashes.note(world.tick, hash_world(world))

    @inline
    def player_count(self) -> int:
        return len(self.roster.places)

    def attendance(self, player: int, tick: int) -> Attendance:
        place = self.roster.places[player]
        if 0 < place.expected < self.setup.office.now:
            place.wanted, place.expected = False, 0
        if place.wanted == place.present:
            return Attendance.UNCHANGED
        place.left_tick = tick
        return Attendance.JOINS if place.wanted else Attendance.LEAVES

    def input_for(self, player: int, tick: int) -> Bytes:
        """Give only an input that has changed, since the turn is sent to everyone."""
        roster, guest, value = self.roster, self.guest_of(player), Bytes()
        if player == roster.host:
            value = self.sample.items
            sample_input(value)
            check_input(value)
        elif guest is not None and roster.places[player].present:
            value = guest.inputs.find(tick)
        is_new = bool(value) and not self.setup.form.same(value, roster.input_of(player))
        return value if is_new else Bytes()

    def orders_of(self, player: int) -> CommandQueue | None:
        if (guest := self.guest_of(player)) is not None:
            return guest.orders
        return runner().orders if player == self.roster.host else None

    def release(self) -> None:
        for guest in self.guests:
            if guest is not None:
                guest.release()
        self.guests.release()
        self.turn.release()
        self.sample.release()
        self.roster.release()
        free_world(self.world)
        free(self)
