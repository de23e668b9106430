"""An SMTP server in a thread of the test's process."""

import asyncio
from contextlib import closing, contextmanager

from aiosmtpd.controller import Controller

from tests.support.processes.ports import free_port


@contextmanager
def smtp_server(handler):
    """Gives its port."""
    # A server that cannot start leaves its own loop open, and the warning about that fails some later test.
    with closing(asyncio.new_event_loop()) as loop:
        server = Controller(
            handler, "127.0.0.1", free_port(), loop, ready_timeout=60, server_hostname="localhost"
        )
        server.start()
        try:
            yield server.port
        finally:
            server.stop()
