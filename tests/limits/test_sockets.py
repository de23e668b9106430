"""What the server itself refuses, before a message has reached the site."""

import struct
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed

from labsite.console.commands import MAX_COMMAND_BYTES
from labsite.console.socket import MOST_OPEN
from labsite.server import MAX_FRAGMENTS
from labsite.sockets import MAX_MESSAGE_BYTES, MESSAGES_PER_S
from tests.support.lab import TARGET_FILE

CONSOLE = "rigs/1/console"
MASK = bytes(4)
BEGUN, CONTINUED, PING = (bytes([first, 0x80]) + MASK for first in (0x02, 0x00, 0x89))


def closing(socket):
    with pytest.raises(ConnectionClosed) as closed:
        list(iter(lambda: socket.recv(60), None))
    return closed.value.rcvd


def test_a_long_message_is_refused_on_its_header_alone(person):
    watcher = f"runs/{person.submit(TARGET_FILE)}"
    for path, most in ((watcher, MAX_MESSAGE_BYTES), (CONSOLE, MAX_COMMAND_BYTES)):
        with person.socket(path) as socket:
            socket.socket.sendall(struct.pack(">BBQ", 0x82, 0xFF, most + 1) + MASK)
            close = closing(socket)
            assert (close.code, f"limit of {most} bytes" in close.reason) == (1009, True)


@pytest.mark.parametrize(
    "frames", [BEGUN + CONTINUED * MAX_FRAGMENTS, PING * 10 * MESSAGES_PER_S], ids=["fragments", "pings"]
)
def test_frames_that_never_make_a_message_are_cut_off(person, frames):
    with person.socket(CONSOLE, ping_interval=None) as socket:
        socket.recv(60)
        socket.socket.sendall(frames)
        assert closing(socket) is None


def test_one_console_too_many_is_closed_with_the_limit(lab):
    person = lab.add_person()
    with ExitStack() as stack:
        *_, last, extra = (stack.enter_context(person.socket(CONSOLE)) for _ in range(MOST_OPEN + 1))
        assert "status" in last.recv(60)
        assert closing(extra).reason == f"A person may have {MOST_OPEN} such sockets open."
