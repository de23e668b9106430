"""A real `manage.py lab` in a process of its own, and people who use it over HTTP."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from websockets.sync.client import connect

from hologen.target import Target
from tests.support.database import copy_empty_database
from tests.support.manual.cache import share_manual
from tests.support.processes.ports import free_port

ROOT = Path(__file__).resolve().parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]
SMALL_BENCH = ROOT / "hardware" / "benches" / "small.toml"
CLERK = """
import sys
from django.core.management import call_command
for line in sys.stdin:
    call_command(*line.split())
    sys.stdout.flush()
"""
FINAL = ("done", "failed", "cancelled")
# Within the small bench's reach.
TARGET = Target.from_rows(
    [(-120, -90, -1000), (110, -60, -1000), (-70, 130, 1000), (140, 100, 1000), (60, -140, 1000)],
    "Five spots",
)
TARGET_FILE = TARGET.model_dump(mode="json")


def wait_for(condition, what, timeout_s=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout_s} s for {what}"
        time.sleep(0.03)
    return value


@contextmanager
def running(command, log, **options):
    """A process that writes to the file `log` and is ended with the block."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


@dataclass
class Person:
    url: str
    email: str
    link: str
    token: str

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    def call(self, path, body=None, method=None):
        """Status and answer (parsed, if it is JSON) of an API call. With a body it is a POST."""
        data = None if body is None else json.dumps(body).encode()
        headers = {**self.headers, "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", data, headers, method=method)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            is_json = response.headers.get_content_type() == "application/json" and response.status != 204
            return response.status, json.load(response) if is_json else response.read()

    def api(self, path, body=None, method=None):
        """The answer of a call that must succeed."""
        status, answer = self.call(path, body, method)
        assert status < 300, answer
        return answer

    def submit(self, target, **options):
        """Store a target file's content as a design and run it on the first rig. Gives the run's id."""
        design, rig = self.api("designs", target)["id"], self.api("rigs")["items"][0]["id"]
        return self.api("runs", {"design": design, "rig": rig, **options})["id"]

    def socket(self, path, **options):
        address = f"{self.url.replace('http', 'ws')}/ws/{path}"
        return connect(address, **{"additional_headers": self.headers, "proxy": None, **options})

    def watch(self, run_id):
        """A run's messages as they come, up to its final state. Text is parsed."""
        with self.socket(f"runs/{run_id}") as watcher:
            while True:
                data = watcher.recv(120)
                yield (message := data if isinstance(data, bytes) else json.loads(data))
                if isinstance(message, dict) and message["state"] in FINAL:
                    return

    def finished(self, run_id, timeout_s=120):
        wait_for(lambda: self.api(f"runs/{run_id}")["state"] in FINAL, f"run {run_id} to end", timeout_s)
        return self.api(f"runs/{run_id}")


@dataclass
class Lab:
    url: str
    data: Path
    env: dict
    process: subprocess.Popen | None = None
    link: str = ""  # The operator's one-time sign-in link, as printed at the start.
    clerk: subprocess.Popen | None = None  # Runs `adduser` without starting Django again for each person.

    @classmethod
    def at(cls, data, **env):
        data.mkdir(exist_ok=True)
        url = f"http://127.0.0.1:{free_port()}"
        return cls(url, data, {**os.environ, "HOLOLAB_DATA": str(data), "HOLOLAB_URL": url, **env})

    @property
    def port(self):
        return self.url.rpartition(":")[2]

    @property
    def log(self):
        return self.data / "lab.log"

    def manage(self, *arguments):
        result = subprocess.run([*MANAGE, *arguments], env=self.env, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def add_person(self, role="member", email=None):
        email = email or f"{role}-{uuid.uuid4().hex[:6]}@example.org"
        arguments = ["adduser", email, "--role", role, "--token"]
        if self.clerk:
            print(*arguments, file=self.clerk.stdin, flush=True)
            link, token = (self.clerk.stdout.readline().split()[-1] for _ in range(2))
        else:
            link, token = self.manage(*arguments).split()[-2:]
        return Person(self.url, email, link, token)

    def add_trained_operator(self):
        """Someone whom a new real rig obeys."""
        operator = self.add_person("operator")
        operator.api(f"people/{operator.api('me')['id']}", {"qualified_until": "2099-01-01"}, "PATCH")
        return operator


@contextmanager
def embedded_lab(data, rig_file=SMALL_BENCH, first_start=False, **env):
    """The lab with its simulated rig online. `rig_file=None` gives the full-size reference bench.

    A new lab is given its empty tables, unless it is to go through a `first_start` as a user's does.
    """
    lab = Lab.at(data, **env)
    if not (first_start or "DATABASE_URL" in lab.env or (data / "lab.sqlite3").exists()):
        copy_empty_database(data / "lab.sqlite3")
    command = [*MANAGE, "lab", "--port", lab.port, *(["--rig", str(rig_file)] if rig_file else [])]
    with running(command, lab.log, env=lab.env) as lab.process:

        def printed_link():
            assert lab.process.poll() is None, lab.log.read_text()
            return re.search(r"http\S+/sign-in/\S+", lab.log.read_text())

        lab.link = wait_for(printed_link, "the sign-in link")[0]
        yield lab


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """One lab on the small bench for the whole session. A test that stops or breaks one starts its own."""
    with embedded_lab(tmp_path_factory.mktemp("lab")) as lab:
        share_manual(lab.data)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*MANAGE, "shell", "-v0", "-c", CLERK], env=lab.env, **pipes) as lab.clerk:
            yield lab


@pytest.fixture
def person(lab):
    """A new member of the shared lab, with no designs or runs."""
    return lab.add_person()
