"""The archive's pages. They only show: their forms call the API."""

import json
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

import hologen
from hologen.analysis.figures import FIGURES
from hologen.errors import FieldError, InputError, checked
from labsite.accounts.access import person
from labsite.accounts.directory.groups import visible_groups
from labsite.archive import grants
from labsite.archive.access import (
    get_collection,
    linked_collections,
    linked_runs,
    open_collections,
    runs_in,
    visible_collections,
    why_dead,
)
from labsite.archive.eln import exporting
from labsite.archive.eln.parts import parts_of
from labsite.archive.models import Entry, terms_of
from labsite.archive.publishing.deposits import deposit_of
from labsite.archive.retention import bin, quotas
from labsite.archive.retention.housekeeping import DAYS_IN_THE_BIN
from labsite.archive.search import orders, thumbnails
from labsite.archive.search.listing import Listing
from labsite.archive.search.queries import Search, find
from labsite.archive.sharing.citations import citation
from labsite.archive.terms import LICENCES
from labsite.core.paging import page_of
from labsite.reports.access import get_recorded_run
from labsite.reports.facts import name_of
from labsite.rigs.access import get_rig, visible_rigs
from labsite.runs.access import visible_runs
from labsite.runs.models import Right, Run

PAGE_SIZE = 48
# What a search keeps from its address, having no field for it.
CARRIED = ("view", "course", "collection", "simulated", "imported")
STATES = {"running": "Unfinished", "done": "Done", "failed": "Failed", "cancelled": "Cancelled"}
# Of the fields whose labels differ from their names
LABELS = {
    "q": "Words",
    "group": "Group or course",
    "since": "Submitted from",
    "until": "Submitted until",
    "metric": "Figure",
    "above": "Figure above",
    "below": "Figure below",
    "creators": "Authors",
}


def search_page(request: HttpRequest) -> HttpResponse:
    user = person(request)
    asked = {name: value for name, value in request.GET.items() if value and name in Search.model_fields}
    try:
        search, refusal = checked(Search, asked), ""
    except InputError as error:
        search, refusal = Search(), _as_on_the_screen(error)
    context = _list_of(request, Entry.objects.none() if refusal else find(user, search), search) | {
        "search": search,
        "query": urlencode(asked),
        "carried": {name: request.GET[name] for name in CARRIED if name in request.GET},
        "states": STATES,
        "orders": orders.LABELS,
        "refusal": refusal,
        "narrowed": search.model_dump(exclude_defaults=True).keys() - {"q", "order"},
        "metrics": FIGURES,
        "methods": hologen.METHODS,
        "rigs": visible_rigs(user, with_retired=True).only("name", "foreign_name"),
        "groups": visible_groups(user),
        "open_collections": open_collections(user),
    }
    return render(request, "archive/search.html", context, status=422 if refusal else 200)


def _as_on_the_screen(error: InputError) -> str:
    if isinstance(error, FieldError):
        return error.naming(f"“{LABELS.get(error.subject, error.subject.capitalize())}”")
    return str(error)


def _list_of(request: HttpRequest, entries: QuerySet[Entry], search: Search) -> dict[str, Any]:
    page = page_of(request, Listing(entries), PAGE_SIZE)
    return {
        "page": page,
        "pictured": thumbnails.pictured(page),
        "metric": next(metric for metric in FIGURES if metric.key == search.metric),
        "page_tags": sorted({tag for row in page for tag in row.tags}),
    }


def _sorted(request: HttpRequest, **search: Any) -> Search:
    """For a list that takes nothing from its address but its order."""
    order = request.GET.get("order")
    return Search(order=order if order in orders.LABELS else "newest", **search)


def thumbnail(request: HttpRequest, run_id: int) -> HttpResponse:
    """Of a run that the person sees, be it in their bin."""
    runs = visible_runs(person(request)) | Run.objects.filter(owner=person(request)).exclude(binned_at=None)
    return thumbnails.thumbnail(get_object_or_404(runs.only("pk"), pk=run_id).pk)


def collections_page(request: HttpRequest) -> HttpResponse:
    user = person(request)
    visible = visible_collections(user)
    listed = orders.of_collections(visible, request.GET.get("order", ""), find(user, Search()))
    context = {
        "page": page_of(request, listed, PAGE_SIZE),
        "deletable": list(open_collections(user).values_list("pk", flat=True)),
    }
    return render(request, "archive/collections.html", context)


def collection_page(request: HttpRequest, collection_id: int) -> HttpResponse:
    user = person(request)
    collection = get_collection(user, collection_id)
    search = _sorted(request, collection=collection.pk)
    context = _list_of(request, find(user, search), search) | {
        "collection": collection,
        "terms": terms_of(collection),
        "query": f"collection={collection.pk}",
        "open_collections": open_collections(user).exclude(pk=collection.pk),
    }
    if collection.owner_id == user.pk:
        unseen = collection.runs.exclude(pk__in=runs_in(user, collection).values("pk"))
        context["unseen"] = unseen.only("binned_at").order_by("pk")[:PAGE_SIZE]
    return render(request, "archive/collection.html", context)


def share_collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_collection(person(request), collection_id, own=True)
    context = {
        "kind": "collection",
        "name": collection.name,
        "other_terms": grants.runs_with_other_terms(person(request), collection),
    }
    return _sharing_page(request, collection, context)


def share_run(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_recorded_run(person(request), run_id, Right.MANAGE)
    context = {
        "kind": "run",
        "name": name_of(run),
        "teams": run.owner.groups.filter(shares_work=True),
        "linked_collections": linked_collections(run),
    }
    return _sharing_page(request, run, context)


def _sharing_page(request: HttpRequest, subject: grants.Subject, context: dict[str, Any]) -> HttpResponse:
    links = subject.links.select_related("by")
    context |= {
        "subject": subject,
        "path": subject.get_absolute_url().lstrip("/"),
        "shares": grants.shares_of(subject),
        "links": [(link, why_dead(link), linked_runs(link).exists(), citation(link)) for link in links],
        "groups": visible_groups(person(request)),
        "terms": terms_of(subject),
        "licences": LICENCES,
    }
    return render(request, "archive/sharing.html", context)


def bin_page(request: HttpRequest) -> HttpResponse:
    user, search = person(request), _sorted(request)
    shown = bin.contents(user)  # Read first, so it has nothing that the lists lack.
    entries = bin.binned_entries(user).alias(figure=Entry.value_of(search.metric))
    context = _list_of(request, orders.of_runs(entries, search.order), search) | {
        "shown": json.dumps(shown),
        "run_ids": shown["runs"],
        "collections": orders.of_collections(
            bin.binned_collections(user).select_related("seal"),
            request.GET.get("order", ""),
            find(user, Search()),
        ),
        "days_in_the_bin": quotas.policy().retention_days and DAYS_IN_THE_BIN,
    }
    return render(request, "archive/bin.html", context)


def storage_page(request: HttpRequest) -> HttpResponse:
    user = person(request)
    context = {"use": quotas.use_of(user), "policy": quotas.policy(), "days_in_the_bin": DAYS_IN_THE_BIN}
    if user.is_operator:
        context["page"] = page_of(request, quotas.everyones_use(user))
    return render(request, "archive/storage.html", context)


def quality_page(request: HttpRequest, rig_id: int) -> HttpResponse:
    context = {"rig": get_rig(person(request), rig_id), "metrics": FIGURES}
    return render(request, "archive/quality.html", context)


def export_page(request: HttpRequest, collection_id: int | None = None) -> HttpResponse:
    user = person(request)
    collection = None if collection_id is None else get_collection(user, collection_id)
    export = exporting.of_collection(user, collection) if collection else exporting.of_all_work(user)
    return render(request, "archive/export.html", {"collection": collection, "parts": parts_of(export)})


def publish_page(request: HttpRequest, collection_id: int) -> HttpResponse:
    user = person(request)
    collection = get_collection(user, collection_id, own=True)
    terms = terms_of(collection)
    context = {
        "collection": collection,
        "path": collection.get_absolute_url().lstrip("/"),
        "licences": LICENCES,
        "terms": terms,
        "other_terms": grants.runs_with_other_terms(user, collection),
    }
    try:
        context["deposit"] = terms.licence and deposit_of(user, collection)
    except InputError as error:
        return render(request, "archive/publish.html", context | {"refusal": _as_on_the_screen(error)})
    return render(request, "archive/publish.html", context)


def import_page(request: HttpRequest) -> HttpResponse:
    return render(request, "archive/import.html", {"largest_bytes": settings.LARGEST_IMPORT_BYTES})
