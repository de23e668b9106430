import email
import email.policy
import threading

import pytest
from django.core.cache import cache

from labsite.accounts import tasks
from tests.support.apps.campus import CLIENT, Campus
from tests.support.processes.smtp import smtp_server


@pytest.fixture(autouse=True)
def fresh(db, settings):
    """A database, rate limits that start from nothing, and a password hash that takes no time."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    cache.clear()


class Inbox(list):
    """`refusals` has the server's answer for each address that it does not take."""

    def __init__(self):
        self.refusals = {}


@pytest.fixture
def inbox(transactional_db, settings, monkeypatch):
    """The messages that reach an SMTP server. The mail worker's task runs at once, in this process."""
    received = Inbox()

    class Handler:
        async def handle_RCPT(self, server, session, envelope, address, options):
            envelope.rcpt_tos.append(address)
            return received.refusals.get(address, "250 OK")

        async def handle_DATA(self, server, session, envelope):
            received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    settings.SENDS_MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    monkeypatch.setattr(tasks.send, "delay", tasks.send)
    with smtp_server(Handler()) as port:
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
        yield received


@pytest.fixture
def campus(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Campus() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        app = {
            "provider_id": "campus",
            "name": "Example University",
            "client_id": CLIENT["client_id"],
            "secret": CLIENT["client_secret"],
            "settings": {"server_url": server.url, "oauth_pkce_enabled": True},
        }
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        yield server
        server.shutdown()
