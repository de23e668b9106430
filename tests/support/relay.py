"""A TCP relay between a rig and its site, which sees frames pass and can cut the link inside one."""

import math
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

PIECE_BYTES = 4096


class Passage(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", relay.site_port)) as site:
            for end in (site, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.downstream, args=[site], daemon=True).start()
            while piece := self.request.recv(PIECE_BYTES):
                if len(piece) == PIECE_BYTES:
                    relay.bulk_at.append(time.monotonic())
                relay.bytes_left -= len(piece)
                if relay.bytes_left < 0:
                    relay.bytes_left = math.inf
                    relay.cut.wait()
                    break
                site.sendall(piece)
            site.shutdown(socket.SHUT_RDWR)

    def downstream(self, site):
        with suppress(OSError):
            while piece := site.recv(2**16):
                self.request.sendall(piece)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, site_port):
        super().__init__(("127.0.0.1", 0), Passage)
        self.site_port, self.url = int(site_port), f"http://127.0.0.1:{self.server_address[1]}"
        self.bytes_left = math.inf  # from the rig, until the link stalls and waits to be cut
        self.cut = threading.Event()
        self.bulk_at = []  # when pieces of frames came from the rig


@contextmanager
def relay_to(site_port):
    with Relay(site_port) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.05], daemon=True).start()
        yield relay
        relay.shutdown()
