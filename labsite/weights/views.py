from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from hologen.training.loading import PARTS
from labsite.accounts.access import person
from labsite.accounts.models import User
from labsite.core.paging import page_of
from labsite.designs.library import find_designs
from labsite.rigs.access import visible_rigs
from labsite.runs.access import visible_runs
from labsite.weights.access import get_weights, visible_weights
from labsite.weights.models import LONGEST_NAME
from labsite.weights.ordering import MOST_STEPS
from labsite.weights.working import minutes_left

MOST_LISTED = 100


def _for_training(user: User) -> dict[str, Any]:
    twinned = visible_rigs(user).filter(calibrations__kind="twin", calibrations__withdrawn=False).distinct()
    return {"twinned": twinned, "parts": PARTS, "longest_name": LONGEST_NAME, "most_steps": MOST_STEPS}


def listing(request: HttpRequest) -> HttpResponse:
    user = person(request)
    page = page_of(request, visible_weights(user).defer("history"))
    context = {"page": page, "unfinished": not all(weights.finished for weights in page)}
    return render(request, "weights/list.html", context | _for_training(user))


def detail(request: HttpRequest, weights_id: int) -> HttpResponse:
    user = person(request)
    weights = get_weights(user, weights_id)
    designs = find_designs(user, "", trashed=False)
    runs = visible_runs(user).filter(cited_weights=weights).order_by("-pk").only("pk")
    context = {
        "weights": weights,
        "minutes_left": minutes_left(weights),
        "python": f'lab.submit(target, method="{weights.part.method}", weights={weights.pk})',
        "rigs": visible_rigs(user),
        "designs": designs[:MOST_LISTED],
        "more_designs": designs[MOST_LISTED:].exists(),
        "runs": runs[:MOST_LISTED],
        "more_runs": runs[MOST_LISTED:].count(),
    }
    return render(request, "weights/detail.html", context | _for_training(user))
