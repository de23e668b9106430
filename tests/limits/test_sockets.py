"""What the server itself refuses, before a message has reached the site."""

import json
import struct
import time
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed

from labsite.console.commands import MAX_COMMAND_BYTES
from labsite.console.holder import BRIEF_BYTES, MOST_OPEN
from labsite.core.sockets import MAX_MESSAGE_BYTES, MESSAGES_PER_S
from labsite.serving.server import MAX_FRAGMENTS
from tests.support.lab import TARGET_FILE

CONSOLE = "rigs/1/console"
MASK = bytes(4)
BEGUN, CONTINUED, PING = (bytes([first, 0x80]) + MASK for first in (0x02, 0x00, 0x89))


def closing(socket):
    with pytest.raises(ConnectionClosed) as closed:
        list(iter(lambda: socket.recv(60), None))
    return closed.value.rcvd


def assert_limit(socket, most):
    """Sends only the header of a message one byte longer."""
    length = struct.pack(">BH", 0xFE, most + 1) if most < 2**16 else struct.pack(">BQ", 0xFF, most + 1)
    socket.socket.sendall(b"\x82" + length + MASK)
    close = closing(socket)
    assert (close.code, f"limit of {most} bytes" in close.reason) == (1009, True)


def test_a_long_message_is_refused_on_its_header_alone(person):
    watcher = f"runs/{person.submit(TARGET_FILE)}"
    for path, most in ((watcher, MAX_MESSAGE_BYTES), (CONSOLE, BRIEF_BYTES)):
        with person.socket(path) as socket:
            assert_limit(socket, most)


@pytest.mark.parametrize(
    ("commands", "most"), [(["take"], MAX_COMMAND_BYTES), (["take", "release"], BRIEF_BYTES)]
)
def test_a_console_may_send_an_image_only_while_it_has_control(person, commands, most):
    with person.socket(CONSOLE) as socket:
        for command in commands:
            status = {}
            while status.get("holding") != (command == "take"):
                socket.send(json.dumps({"type": command}))  # Refused while a run has the rig.
                status = json.loads(socket.recv(60))
                time.sleep(0.1)
        assert_limit(socket, most)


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
        assert closing(extra).reason == f"A person may have at most {MOST_OPEN} such sockets open."
