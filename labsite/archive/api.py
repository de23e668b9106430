"""Finding, tagging and deleting runs."""

from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from ninja.pagination import paginate

from hologen.errors import InputError
from labsite.accounts.access import person
from labsite.archive import collections_api, notes_api, tagging
from labsite.archive.access import get_runs, visible_collections
from labsite.archive.retention import api as storage_api
from labsite.archive.retention import bin
from labsite.archive.schemas import (
    MOST_SELECTED,
    Binned,
    CollectionIds,
    CollectionOut,
    Found,
    Matches,
    Restored,
    RunIds,
    TagEdit,
    Tagged,
    Tags,
    TagsOfMany,
)
from labsite.archive.search.listing import Listing, table
from labsite.archive.search.quality import Period, Quality, quality
from labsite.archive.search.queries import Search, find
from labsite.archive.sharing import api
from labsite.core.confirmations import confirm
from labsite.core.downloads import attachment
from labsite.core.spreadsheets import csv_text
from labsite.reports.access import get_recorded_run
from labsite.rigs.access import get_rig
from labsite.runs.models import Right

MOST_ROWS = 20_000

router = Router(tags=["archive"])
for part in (collections_api, notes_api, api, storage_api):
    router.add_router("", part.router)


@router.get("search", response=list[Found])
@paginate
def search_runs(request: HttpRequest, search: Query[Search]) -> Listing:
    """The runs of designs that you may see."""
    return Listing(find(person(request), search))


@router.get("search.csv")
def search_as_csv(request: HttpRequest, search: Query[Search]) -> HttpResponse:
    ids = _all_found(request, search, MOST_ROWS, "a file may hold")
    return attachment(csv_text(table(ids)), "runs.csv", "text/csv")


@router.get("search/ids", response=Matches)
def search_for_ids(request: HttpRequest, search: Query[Search]) -> dict[str, list[int]]:
    """All that match, for a call that tags, collects or deletes them."""
    return {"runs": _all_found(request, search, MOST_SELECTED, "you can select")}


def _all_found(request: HttpRequest, search: Search, most: int, limit: str) -> list[int]:
    found = find(person(request), search)
    ids = list(found.values_list("pk", flat=True)[: most + 1])
    if len(ids) > most:
        raise InputError(f"{found.count():,} runs match, but {limit} at most {most:,}. Narrow the search.")
    return ids


@router.post("tags", response=Tagged)
def change_tags_of_many(request: HttpRequest, body: TagsOfMany) -> dict[str, int]:
    """Add tags to runs and remove others: for all of the runs, or for none."""
    user = person(request)
    if any(run.operators_only for run in get_runs(user, body.runs, Right.ANNOTATE)):
        raise Http404
    if not "".join(body.add + body.remove).strip():
        raise InputError("Name a tag to add, or a tag to remove.")
    return {"changed": tagging.change_tags(user, body.runs, body.add, body.remove)}


@router.get("runs/{int:run_id}/tags", response=Tags)
def list_tags(request: HttpRequest, run_id: int) -> dict[str, Any]:
    return {"tags": [tag.name for tag in get_recorded_run(person(request), run_id).tags.all()]}


@router.put("runs/{int:run_id}/tags", response=Tags)
def replace_tags(request: HttpRequest, run_id: int, body: Tags) -> dict[str, Any]:
    user = person(request)
    return {"tags": tagging.set_tags(user, get_recorded_run(user, run_id, Right.ANNOTATE), body.tags)}


@router.patch("runs/{int:run_id}/tags", response=Tags)
def change_tags(request: HttpRequest, run_id: int, body: TagEdit) -> dict[str, Any]:
    """Add and remove those by which `tags` differs from `was`, and keep what others have done meanwhile."""
    user = person(request)
    run = get_recorded_run(user, run_id, Right.ANNOTATE)
    return {"tags": tagging.edit_tags(user, run, body.tags, body.was.get("tags", []))}


@router.get("rigs/{int:rig_id}/quality", response=Quality)
def show_quality(request: HttpRequest, rig_id: int, period: Query[Period]) -> Quality:
    """For each of the `days` and each method: how many `runs`, and their `mean`, `least` and `most`."""
    return quality(get_rig(person(request), rig_id), period)


@router.post("bin/runs", response={204: None})
def discard_runs(request: HttpRequest, body: RunIds) -> None:
    """Move runs to their owners' bins: all of them, or none."""
    bin.discard(person(request), *get_runs(person(request), body.runs, Right.MANAGE))


@router.get("bin/runs", response=list[Found])
@paginate
def list_binned_runs(request: HttpRequest) -> Listing:
    return Listing(bin.binned_entries(person(request)))


@router.post("bin/runs/{int:run_id}/restore", response={204: None})
def restore_run(request: HttpRequest, run_id: int) -> None:
    bin.restore(person(request), [get_object_or_404(bin.binned_entries(person(request)), pk=run_id).pk])


@router.post("bin/collections", response={204: None})
def discard_collections(request: HttpRequest, body: CollectionIds) -> None:
    """Move your collections to the bin: all of them, or none. Their runs stay where they are."""
    user = person(request)
    chosen = visible_collections(user).filter(pk__in=body.collections)
    if chosen.count() < len(set(body.collections)):
        raise Http404
    if foreign := chosen.exclude(owner=user).first():
        raise PermissionDenied(f"“{foreign}” belongs to {foreign.owner}, who alone can move it to the bin.")
    bin.set_binned(user, body.collections, True)


@router.get("bin/collections", response=list[CollectionOut])
@paginate
def list_binned_collections(request: HttpRequest) -> QuerySet:
    return bin.binned_collections(person(request)).select_related("owner", "seal")


@router.post("bin/collections/{int:collection_id}/restore", response={204: None})
def restore_collection(request: HttpRequest, collection_id: int) -> None:
    user = person(request)
    bin.set_binned(user, [get_object_or_404(bin.binned_collections(user), pk=collection_id).pk], False)


@router.post("bin/restore", response=Restored)
@transaction.atomic
def restore_binned(request: HttpRequest, body: Binned) -> dict[str, int]:
    """Take these out of the bin. Those that are not in your bin are passed over."""
    user, binned = person(request), bin.contents(person(request))
    runs, collections = set(body.runs), set(body.collections)
    bin.restore(user, runs & set(binned["runs"]))
    bin.set_binned(user, collections & set(binned["collections"]), False)
    return {"passed_over": len(runs - set(binned["runs"])) + len(collections - set(binned["collections"]))}


@router.delete("bin", response={204: None})
def empty_bin(request: HttpRequest) -> None:
    """Delete all that is in your bin, for good."""
    delete_binned(request, Binned(**bin.contents(person(request))))


@router.post("bin/delete", response={204: None})
def delete_binned(request: HttpRequest, body: Binned) -> None:
    """Delete these from your bin, for good. Whatever else is in it stays."""
    bin.empty(person(request), partial(confirm, request), body.runs, body.collections)
