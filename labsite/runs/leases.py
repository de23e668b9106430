"""How a Celery worker takes up a run and keeps it."""

import copy
import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, connection

from hologen.errors import InputError
from labsite.runs.models import Run, State
from labsite.runs.states import JOBS, Superseded, move, renew

logger = logging.getLogger(__name__)


class Lease(threading.Thread):
    """Renews a run's lease beside the work, so that it runs out only if the process dies."""

    def __init__(self, run: Run) -> None:
        super().__init__(daemon=True)
        self.held = copy.copy(run)
        self.over = threading.Event()

    def run(self) -> None:
        # Twice a second at least, because a failed renewal is also how the work learns of a cancellation.
        while not self.over.wait(min(0.5, settings.LEASE_S / 4)):
            with suppress(DatabaseError):
                if not renew(self.held):
                    self.over.set()
            connection.close()

    def check(self) -> None:
        if self.over.is_set():
            raise Superseded


def work_on(run_id: int, working: State, work: Callable[[Run, Lease], None]) -> None:
    """Claim the run if it still waits for this job, and do the work. An error fails the run."""
    waiting = [state for state, job in JOBS.items() if job == JOBS[working]]
    run = Run.objects.filter(pk=run_id, state__in=waiting, claimed=False).first()
    if run is None:
        return
    with suppress(Superseded):
        move(run, working, claimed=True)
        lease = Lease(run)
        lease.start()
        try:
            work(run, lease)
        except Superseded:
            raise
        except InputError as error:
            move(lease.held, State.FAILED, error=str(error))
        except Exception as error:
            logger.exception("%s failed while %s", run, working)
            problem = f"The lab's software failed while {working} ({type(error).__name__})."
            move(lease.held, State.FAILED, error=f"{problem} An operator will find the details in the log.")
        finally:
            lease.over.set()
