"""Ways to hand an input to the product: a running lab's HTTP API and sockets, and the commands."""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

import httpx
from websockets.exceptions import ConnectionClosed

from tests.support.lab import TARGET_FILE, Lab

CAP_BYTES, CAP_CPU_S = 2 * 2**30, 30
# A child's rusage starts from its parent's memory, so the child notes its own.
CAPPED = f"""
import os, pathlib, resource, runpy, sys
resource.setrlimit(resource.RLIMIT_DATA, ({CAP_BYTES}, {CAP_BYTES}))
resource.setrlimit(resource.RLIMIT_CPU, ({CAP_CPU_S}, {CAP_CPU_S}))
os._exit = sys.exit  # hololab-rig leaves by it.
try:
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
finally:
    print(pathlib.Path("/proc/self/status").read_text() if sys.platform == "linux" else "")
"""


def an_hour_in(days):
    start = datetime.now(UTC) + timedelta(days=days)
    return {"start": start.isoformat(), "end": (start + timedelta(hours=1)).isoformat()}


@dataclass(frozen=True)
class Answer:
    outcome: str  # accepted, refused or crashed
    words: str
    status: str = ""  # a command's /proc/PID/status at its end


@dataclass
class Visitor:
    """An instructor, who may do all that is tried."""

    lab: Lab
    folder: Path

    def __post_init__(self):
        self.person = self.lab.add_person("instructor")
        self.design = self.person.api("designs", TARGET_FILE)["id"]
        self.rig = self.person.api("rigs")["items"][0]["id"]
        self.course = self.person.api("courses", {"name": "Limits"})["id"]
        self.run = self.new_run()["id"]

    @cached_property
    def booking(self):
        return self.person.api("bookings", {"rig": self.rig, **an_hour_in(days=1)})["id"]

    def new_run(self):
        order = {"design": self.design, "rig": self.rig, "method": "wgs"}
        return self.person.finished(self.person.api("runs", order)["id"])

    def belongings(self):
        counts = [self.person.api(kind)["count"] for kind in ("designs", "search", "bookings", "courses")]
        return counts, self.person.api(f"designs/{self.design}")

    def request(self, method, path, **content):
        url, headers = f"{self.lab.url}/api/v1/{path}", self.person.headers
        with httpx.Client(headers=headers, timeout=120, trust_env=False, verify=False) as client:
            response = client.request(method, url, **content)
        if response.is_client_error:
            is_json = "json" in response.headers.get("Content-Type", "")
            return Answer("refused", response.json()["detail"] if is_json else response.text)
        return Answer("accepted" if response.is_success else "crashed", response.reason_phrase)

    def post(self, path, body):
        return self.request("POST", path, content=body)

    def upload(self, path, name, data, **form):
        return self.request("POST", path, files={"file": (name, data)}, data=form)

    def say(self, path, messages):
        """Send on a socket, and wait for it to refuse or to close."""
        with self.person.socket(path) as socket:
            with suppress(ConnectionClosed):
                for message in messages:
                    socket.send(message)
            try:
                while isinstance(heard := socket.recv(60), bytes) or json.loads(heard)["type"] != "refused":
                    pass
            except ConnectionClosed as closed:
                return Answer("refused", f"Closed with {closed.rcvd.code}" if closed.rcvd else "Cut off")
        return Answer("refused", json.loads(heard)["detail"])

    def command(self, line, name, data):
        """Run a module's command line under the caps, with `data` in the file `name`."""
        (self.folder / name).write_bytes(data)
        (self.folder / "target.json").write_text(json.dumps(TARGET_FILE))
        words = [str(self.folder / word) if "." in word else word for word in line.split()]
        ended = subprocess.run([sys.executable, "-c", CAPPED, *words], capture_output=True, text=True)
        clean = ended.returncode > 0 and "Traceback" not in ended.stderr
        outcome = "accepted" if ended.returncode == 0 else "refused" if clean else "crashed"
        return Answer(outcome, ended.stderr.replace(f"{self.folder}/", "").strip(), ended.stdout)
