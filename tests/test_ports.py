import socket
from itertools import chain

from tests.support.processes import ports


def test_parallel_workers_share_no_port():
    shares = [
        ports.share_of({"PYTEST_XDIST_WORKER": f"gw{number}", "PYTEST_XDIST_WORKER_COUNT": "3"})
        for number in range(3)
    ]
    assert sorted(chain(*shares)) == list(ports.PORTS)


def test_a_port_is_given_once_and_is_none_that_the_system_hands_out():
    given = {ports.free_port() for _ in range(200)}
    assert len(given) == 200
    assert max(given) < 32_768  # Linux starts here, and macOS and Windows at 49,152.


def test_a_port_in_use_is_passed_over(monkeypatch):
    taken, free = ports.free_port(), ports.free_port()
    monkeypatch.setattr(ports, "TURNS", iter([taken, free]))
    with socket.create_server(("127.0.0.1", taken)):
        assert ports.free_port() == free
