"""All that later apps do in a run's life. What is called here never imports `lifecycle`."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from labsite.accounts.models import User
from labsite.archive.retention import garbage_collection, quotas
from labsite.archive.search import catalogue
from labsite.core.failures import isolated
from labsite.courses.work import attempts
from labsite.runs.files import name_last_finished_round
from labsite.runs.models import Run
from labsite.weights.citing import Citation, citation_for


def uploading(user: User, more_bytes: int) -> None:
    """In the transaction that will record them."""
    quotas.require_quota(user, more_bytes)


def uploaded(hashes: Sequence[str]) -> None:
    """Those that no run comes to name are deleted in time."""
    garbage_collection.release(hashes)


def weights_for(user: User, wanted: int | str) -> Citation:
    return citation_for(user, wanted)


def accepting(runs: Sequence[Run]) -> None:
    """In the transaction that will save the runs. An `InputError` refuses them all."""
    attempts.check(runs)
    if not runs[0].operators_only:
        quotas.require_quota(runs[0].owner, sum(run.reserved_bytes for run in runs))


def accepted(runs: Sequence[Run]) -> None:
    attempts.record(runs)
    catalogue.follow(*runs)


def growing(run: Run, more_bytes: int) -> None:
    """In the transaction that reserves more for a run under way. An `InputError` refuses that."""
    quotas.require_quota(run.owner, more_bytes)
    catalogue.grow(run, more_bytes)


def costs_of(runs: Sequence[Run], only_last: bool = False) -> list[str]:
    """What runs that were just accepted use up for good, as sentences to agree to."""
    return attempts.costs(runs, only_last)


def report_on(run: Run) -> tuple[dict[str, Any], dict[str, bytes]]:
    from labsite.reports import analysis  # It loads torch, which the web process does without.

    return analysis.report_on(run)


def done(run: Run) -> None:
    """In the transaction that ends it. An error here makes this run fail instead."""
    attempts.conclude(run)
    catalogue.follow(run)


def failed_or_cancelled(*runs: Run) -> None:
    """Failing is the way out of every other trouble, so no error here may keep a run from it."""
    for call in (name_last_finished_round, attempts.conclude):
        with isolated("Recording the end", runs[0].pk), transaction.atomic():
            for run in runs:
                call(run)
    with isolated("Recording the end", runs[0].pk), transaction.atomic():
        catalogue.follow(*runs)


def overruled(run: Run) -> None:
    """An operator has cancelled it over its owner's head."""
    attempts.give_back(run)
