"""Simulated rigs as child processes, on the real protocol."""

import os
import subprocess
import sys
import threading
from importlib.resources import files
from pathlib import Path

from django.conf import settings

from labsite.rigs.control import issue_token
from labsite.rigs.models import Rig

REFERENCE_BENCH = Path(str(files("hardware") / "benches" / "reference.toml"))


class SimulatedWorker(threading.Thread):
    """Starts the worker again if it is killed. One that exits has said why, and would only exit again."""

    def __init__(self, rig: Rig, rig_file: Path | None, url: str) -> None:
        super().__init__(daemon=True)
        state = settings.DATA / ("practice-rig" if rig.practice else "rig")
        rig_file = (rig_file or REFERENCE_BENCH).resolve()
        self.arguments = ["run", str(rig_file), "--exit-with-stdin", "--state", str(state)]
        self.env = os.environ | {"HOLOLAB_URL": url, "HOLOLAB_RIG_TOKEN": issue_token(rig)}
        # The worker leaves when this pipe closes, so it cannot outlive its parent.
        self.input, self.lifeline = os.pipe()
        self.ending = threading.Event()
        self.start()

    def run(self) -> None:
        while self.work() < 0 and not self.ending.wait(1):
            pass

    def work(self) -> int:
        return subprocess.call(
            [sys.executable, "-m", "hardware", *self.arguments],
            stdin=self.input,
            env=self.env,
            cwd=settings.PACKAGE.parent,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends the worker in good order.
        )

    def end(self) -> None:
        self.ending.set()
        os.close(self.lifeline)
        self.join()
