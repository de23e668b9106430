"""Campus sign-in through Glewlwyd, a real OpenID Connect provider."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.lab import embedded_lab, running, wait_for
from tests.support.processes.ports import free_port
from tests.support.processes.services import listens

TABLES = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
MODULES = {"user": "user", "client": "client", "user_auth_scheme": "scheme", "plugin": "plugin"}
SCOPES, PASSWORD, SECRET = ["openid", "email", "profile"], "a long password", "known+to/both"


class Browser(requests.Session):
    def __init__(self):
        super().__init__()
        self.trust_env = False

    def must(self, method, url, body):
        answer = self.request(method, url, json=body)
        assert answer.ok, answer.text


def provider_settings(issuer):
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return {
        "iss": issuer,
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "key": private.decode(),
        "cert": public.decode(),
        "access-token-duration": 3600,
        "refresh-token-duration": 3600,
        "code-duration": 600,
        "jwks-show": True,
        "auth-type-code-enabled": True,
        "auth-type-refresh-enabled": True,
        "pkce-allowed": True,
        "pkce-required": True,
        "allowed-scope": SCOPES,
        "name-claim": "mandatory",
        "email-claim": "mandatory",
    }


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """The address of a new Glewlwyd's API."""
    if not (shutil.which("glewlwyd") and TABLES.exists()):
        pytest.skip("Glewlwyd is missing. Install it with: apt-get install --no-install-recommends glewlwyd")
    folder, port = tmp_path_factory.mktemp("glewlwyd"), free_port()
    with closing(sqlite3.connect(folder / "db")) as database:
        database.executescript(TABLES.read_text())
    words = {"bind_address": "127.0.0.1", "external_url": f"http://127.0.0.1:{port}", "api_prefix": "api"}
    words |= {
        "login_url": "login.html",
        "log_mode": "file",
        "log_file": folder / "events",
        "hash_algorithm": "SHA512",
    }
    words |= {f"{name}_module_path": f"/usr/lib/glewlwyd/{kind}" for name, kind in MODULES.items()}
    lines = [f"port={port}", "cookie_secure=0", f'database={{type="sqlite3"; path="{folder / "db"}"}}']
    (folder / "conf").write_text(
        "\n".join(lines + [f'{name}="{value}"' for name, value in words.items()]) + "\n"
    )
    with running(["glewlwyd", f"--config-file={folder / 'conf'}"], folder / "log") as server:
        wait_for(lambda: server.poll() is not None or listens(port), "Glewlwyd")
        assert server.poll() is None, (folder / "log").read_text()
        yield f"http://127.0.0.1:{port}/api"


@pytest.fixture(scope="module")
def campus_lab(api, tmp_path_factory):
    # Glewlwyd sends no `email_verified`, as many campuses do not.
    campus = {"URL": f"{api}/oidc", "CLIENT_ID": "hololab", "SECRET": SECRET, "DOMAINS": "example.edu"}
    campus["AUTH_METHOD"] = "client_secret_basic"
    env = {f"HOLOLAB_OIDC_{name}": value for name, value in campus.items()} | {"no_proxy": "127.0.0.1"}
    with embedded_lab(tmp_path_factory.mktemp("lab"), **env) as lab, Browser() as admin:
        admin.must("POST", f"{api}/auth/", {"username": "admin", "password": "password"})  # As installed.
        for name in SCOPES[1:]:
            admin.must("POST", f"{api}/scope/", {"name": name, "password_required": True, "scheme": {}})
        plugin = {"module": "oidc", "name": "oidc", "parameters": provider_settings(campus["URL"])}
        admin.must("POST", f"{api}/mod/plugin/", plugin)
        client = {"client_id": "hololab", "confidential": True, "password": SECRET, "scope": []}
        client |= {"redirect_uri": [f"{lab.url}/oidc/campus/callback"], "authorization_type": ["code"]}
        # Glewlwyd offers both methods, and accepts only this one.
        client["token_endpoint_auth_method"] = ["client_secret_basic"]
        admin.must("POST", f"{api}/client/", client)
        for login, email in {"ada": "Ada@example.edu", "guest": "guest@example.org"}.items():
            user = {"username": login, "name": "Åda Lovelace", "email": email, "password": PASSWORD}
            admin.must("POST", f"{api}/user/", user | {"scope": [*SCOPES, "g_profile"]})
        yield lab


def sign_in(lab, api, login):
    """The page at which it ends, and whom the lab then knows. The calls are those of Glewlwyd's own page."""
    with Browser() as browser:
        sent = browser.get(f"{lab.url}/oidc/campus")
        assert urlsplit(sent.url).path.endswith("/login.html"), sent.text
        browser.must("POST", f"{api}/auth/", {"username": login, "password": PASSWORD})
        browser.must("PUT", f"{api}/auth/grant/hololab", {"scope": " ".join(SCOPES)})
        page = browser.get(dict(parse_qsl(urlsplit(sent.url).query))["callback_url"] + "&g_continue")
        return page.text, browser.get(f"{lab.url}/api/v1/me").json()


def test_a_stranger_waits_for_approval_and_then_signs_in(campus_lab, api):
    page, me = sign_in(campus_lab, api, "ada")
    assert "Waiting for an operator" in page
    assert "email" not in me
    operator = campus_lab.add_person("operator")
    [ada] = operator.api("people?q=ada@example.edu")["items"]
    operator.api(f"people/{ada['id']}", {"active": True}, "PATCH")
    _, me = sign_in(campus_lab, api, "ada")
    assert (me["email"], me["name"]) == ("ada@example.edu", "Åda Lovelace")


def test_an_address_outside_the_trusted_domains_signs_nobody_in(campus_lab, api):
    page, me = sign_in(campus_lab, api, "guest")
    assert "did not confirm your email address" in page
    assert "email" not in me
