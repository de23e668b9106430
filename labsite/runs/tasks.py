from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from labsite.runs import recovery, steps
from labsite.runs.leases import work_on
from labsite.runs.models import State
from labsite.runs.warming import warm_up


@shared_task
def solve(run_id: int) -> None:
    work_on(run_id, State.SOLVING, steps.take_step)


@shared_task
def analyse(run_id: int) -> None:
    work_on(run_id, State.ANALYSING, steps.analyse)


@shared_task(expires=5)
def tick() -> None:
    recovery.tick()


@worker_ready.connect
def warm_worker(**kwargs: Any) -> None:
    warm_up()
