"""Who may do what with a collection, and what a link opens. Runs have their rule in `runs.access`."""

from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from labsite.accounts.models import User
from labsite.archive.models import Collection, CollectionShare, Link
from labsite.runs.access import shares_with, visible_runs
from labsite.runs.models import Right, Run, State


def visible_collections(user: User) -> QuerySet[Collection]:
    shared = CollectionShare.objects.filter(shares_with(user, Right.SEE)).values("collection")
    collections = Collection.objects.filter(Q(owner=user) | Q(pk__in=shared), binned_at=None)
    return collections.select_related("owner", "seal").order_by("-pk")


def open_collections(user: User) -> QuerySet[Collection]:
    """Those to which a person can add runs."""
    return user.collections.filter(binned_at=None, seal=None).only("owner", "name").order_by("-pk")


def get_collection(user: User, collection_id: int, *, own: bool = False) -> Collection:
    collection = get_object_or_404(visible_collections(user), pk=collection_id)
    if own and collection.owner_id != user.pk:
        raise PermissionDenied("Only the owner of a collection can change it.")
    return collection


def runs_in(user: User, collection: Collection) -> QuerySet[Run]:
    return visible_runs(user).filter(collections=collection)


def get_runs(user: User, run_ids: Iterable[int], right: str = Right.SEE) -> list[Run]:
    """As `get_run` for each, with nothing loaded but their keys."""
    ids = set(run_ids)
    runs = list(visible_runs(user, right).filter(pk__in=ids).only("operators_only"))
    if refused := ids - {run.pk for run in runs}:
        if visible_runs(user).filter(pk__in=refused).count() < len(refused):
            raise Http404
        more = f" and {len(refused) - 1:,} more of these runs" if len(refused) > 1 else ""
        raise PermissionDenied(
            f"You do not have the right to {right} run {min(refused)}{more}, so nothing was changed. "
            "Select only your own runs, or ask their owners for that right."
        )
    return runs


def get_link(token: str) -> Link:
    link = get_object_or_404(Link.objects.select_related("by", "collection__seal"), token=token)
    if why_dead(link):
        raise Http404
    return link


def why_dead(link: Link) -> str:
    """Empty while it works, which is while whoever made it could make it again."""
    if not link.by.is_active:
        return f"{link.by}, who made it, has no access to the lab any more."
    if link.collection:
        return "The collection is in the bin." if link.collection.binned_at else ""
    if linked_runs(link).exists():
        return ""
    if link.subject.binned_at:
        return "The run is in the bin."
    return f"{link.by}, who made it, no longer has the right to manage this run."


def linked_collections(run: Run) -> QuerySet[Collection]:
    """The collections whose links open the run."""
    holding = run.collections.filter(owner=run.owner_id, owner__is_active=True, binned_at=None)
    return holding.filter(Q() if run.state == State.DONE else Q(seal__isnull=False)).exclude(links=None)


def linked_runs(link: Link) -> QuerySet[Run]:
    """A collection's link opens nobody else's run, and one with no report only if its seal names it."""
    if link.collection:
        own = runs_in(link.by, link.collection).filter(owner=link.by)
        return own if hasattr(link.collection, "seal") else own.filter(state=State.DONE)
    return visible_runs(link.by, Right.MANAGE).filter(pk=link.run_id or 0)
