"""Which routes of the URL configuration no feature has reached."""

from django.urls import get_resolver

from labsite import asgi
from tests.support.walk import every_route


def uncovered(covered):
    reached = {line.split(" ", 1)[1] for line in covered}
    routes = {f"/{route}" for route in every_route(get_resolver().url_patterns)} - reached
    sockets = [line.removeprefix("WS /") for line in covered if line.startswith("WS ")]
    idle = [socket for socket in asgi.sockets[:-1] if not any(map(socket.resolve, sockets))]
    return sorted(routes) + [f"WS /{socket.pattern}" for socket in idle]
