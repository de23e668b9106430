"""The parts of the embedded lab that production runs as services: workers, the tick and a simulated rig."""

import logging
import threading
import time

from celery import Celery
from django.db import connection

from labsite.celery import QUEUES
from labsite.rigs.models import Rig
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
