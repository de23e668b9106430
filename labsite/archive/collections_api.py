from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja import Router
from ninja.pagination import paginate

from labsite.accounts.access import person
from labsite.archive import collecting
from labsite.archive.access import get_collection, get_runs, visible_collections
from labsite.archive.models import Collection
from labsite.archive.retention import bin
from labsite.archive.schemas import CollectionOut, Description, DescriptionEdit, NewCollection, RunIds

router = Router(tags=["collections"])


@router.get("collections", response=list[CollectionOut])
@paginate
def list_collections(request: HttpRequest) -> QuerySet[Collection]:
    """Your collections, and those shared with you."""
    return visible_collections(person(request))


@router.post("collections", response=CollectionOut)
@transaction.atomic
def add_collection(request: HttpRequest, body: NewCollection) -> Collection:
    collection = collecting.make_collection(person(request), name=body.name, description=body.description)
    return collect_runs(request, collection.pk, RunIds(runs=body.runs)) if body.runs else collection


@router.get("collections/{int:collection_id}", response=CollectionOut)
def show_collection(request: HttpRequest, collection_id: int) -> Collection:
    """Its runs are listed by `search?collection=ID`."""
    return get_collection(person(request), collection_id)


@router.put("collections/{int:collection_id}", response=CollectionOut)
def describe_collection(request: HttpRequest, collection_id: int, body: Description) -> Collection:
    collection = get_collection(person(request), collection_id, own=True)
    return collecting.describe(person(request), collection, lambda _: body.dict())


@router.patch("collections/{int:collection_id}", response=CollectionOut)
def edit_collection(request: HttpRequest, collection_id: int, body: DescriptionEdit) -> Collection:
    collection = get_collection(person(request), collection_id, own=True)
    return collecting.describe(person(request), collection, body.changes)


@router.delete("collections/{int:collection_id}", response={204: None})
def discard_collection(request: HttpRequest, collection_id: int) -> None:
    """Move it to the bin. Its runs stay where they are."""
    bin.set_binned(person(request), [get_collection(person(request), collection_id, own=True).pk], True)


@router.post("collections/{int:collection_id}/runs", response=CollectionOut)
def collect_runs(request: HttpRequest, collection_id: int, body: RunIds) -> Collection:
    user = person(request)
    collection = get_collection(user, collection_id, own=True)
    if any(run.operators_only for run in get_runs(user, body.runs)):
        raise Http404
    collecting.change_runs(user, collection, add=body.runs)
    return collection


@router.post("collections/{int:collection_id}/remove", response=CollectionOut)
def take_runs_out(request: HttpRequest, collection_id: int, body: RunIds) -> Collection:
    collection = get_collection(person(request), collection_id, own=True)
    collecting.change_runs(person(request), collection, remove=body.runs)
    return collection
