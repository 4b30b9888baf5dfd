"""Connections between two endpoints on the loopback address, and the address in an invite."""

import itertools
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

from tests.playing import wait_for
from tidemill.engine.net.common.transport_messages import TransportKind
from tidemill.platform.network import endpoint, local_address
from tidemill.platform.network.addresses import Address
from tidemill.platform.network.certificates import make_identity


def test_a_caller_that_takes_no_datagrams_is_dropped_and_the_host_goes_on(monkeypatch):
    monkeypatch.setenv("TIDEMILL_BIND", "127.0.0.1")
    heard = []
    with ExitStack() as closing:
        host, caller = (endpoint.Endpoint(0, heard.append, itertools.count(1)) for _ in range(2))
        for each in (host, caller):
            closing.callback(each.close, time.perf_counter())
        host.accepting, host.most_callers = endpoint.host_configuration(*make_identity(), False), 1
        deaf = replace(endpoint._base_configuration(), max_datagram_frame_size=None)
        monkeypatch.setattr(endpoint, "_base_configuration", lambda: deaf)
        place = ("127.0.0.1", host.port)
        caller.call(-1, Address(*place), place, time.perf_counter())

        def exchange():
            for each in (caller, host):
                each.read(time.perf_counter())
                each.work(time.perf_counter())
            return heard

        wait_for(exchange)
        host.send(host.peers[1], b"welcome")
        assert [message.kind for message in heard] == [TransportKind.ADDRESS, TransportKind.LOST]
        assert not host.peers


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's table of routes")
def test_an_invite_has_the_address_of_the_best_default_route(tmp_path, monkeypatch):
    (tmp_path / "route").write_text(
        "Iface Destination Gateway Flags RefCnt Use Metric Mask\n"
        "bridge0 000011AC 00000000 0001 0 0 0 0000FFFF\n"
        "radio0 00000000 0100007F 0003 0 0 600 00000000\n"
        "lo 00000000 0100007F 0003 0 0 100 00000000\n"
    )
    monkeypatch.delenv("TIDEMILL_BIND", raising=False)
    monkeypatch.setattr(local_address, "ROUTES", tmp_path / "route")
    assert local_address.own_address() == "127.0.0.1"
