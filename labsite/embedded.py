"""The parts of the embedded lab that production runs as services: workers, the tick and a simulated rig."""

import logging
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from celery import Celery
from django.conf import settings
from django.db import connection

from hologen.procedures.shipped import shipped_calibrations
from labsite.celery import QUEUES
from labsite.rigs import calibrations, control
from labsite.rigs.models import Calibration, Rig
from labsite.runs.recovery import tick

logger = logging.getLogger(__name__)


def work(queue: str) -> None:
    # An application remembers the queues that it consumes, so each worker has its own.
    app = Celery(f"labsite-{queue}")
    app.config_from_object("django.conf:settings", namespace="CELERY")
    options = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.WorkController(hostname=f"{queue}@lab", queues=[queue], concurrency=1, **options).start()


def keep_time() -> None:
    while True:
        try:
            tick()
        except Exception:
            logger.exception("The tick failed")
            connection.close()
        time.sleep(1)


def start_workers() -> None:
    for queue in QUEUES:
        threading.Thread(target=work, args=[queue], name=queue, daemon=True).start()
    threading.Thread(target=keep_time, name="tick", daemon=True).start()


def simulated_rig() -> Rig:
    defaults = {"name": "Simulated bench", "simulated": True, "operators_only": False}
    return Rig.objects.get_or_create(embedded=True, defaults=defaults)[0]


def start_rig(rig: Rig, rig_file: Path, port: int) -> subprocess.Popen:
    """The worker leaves when its input closes, so it cannot outlive the lab."""
    command = [sys.executable, "-m", "hardware", "run", str(rig_file.resolve()), "--exit-with-stdin"]
    link = {"HOLOLAB_URL": f"http://127.0.0.1:{port}", "HOLOLAB_RIG_TOKEN": control.issue_token(rig)}
    return subprocess.Popen(
        [*command, "--state", str(settings.DATA / "rig")],
        stdin=subprocess.PIPE,
        env=os.environ | link,
        cwd=settings.PACKAGE.parent,
        start_new_session=True,  # Ctrl-C is for the lab, which then ends the worker in good order.
    )


def install_shipped_calibrations(rig: Rig) -> None:
    if not rig.calibrations.filter(bench_digest=rig.bench.digest).exists():
        for made in shipped_calibrations(rig.bench):
            calibrations.add(rig, made, Calibration.Source.SHIPPED)
