"""Sharing a run or a collection: with a person, with a group or by a link, and on which terms."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from hologen.errors import InputError
from labsite.accounts import audit
from labsite.accounts.mentions import Text
from labsite.accounts.models import Group, User
from labsite.accounts.notifications import tell
from labsite.archive import terms
from labsite.archive.access import runs_in
from labsite.archive.models import Collection, Link, Terms, terms_of
from labsite.core.database import locked_row
from labsite.runs.models import Grant, Right, Run, Share, State

Subject = Run | Collection
MOST_SHARES = 50
MOST_LINKS = 20
EVERY_RUN = Q()


def shares_of(subject: Subject) -> QuerySet:
    return subject.shares.select_related("person", "group").order_by("pk")


def _direct(subject: Subject) -> QuerySet:
    """A course or a collection answers for the shares that it gave."""
    return subject.shares.filter(source="") if isinstance(subject, Run) else subject.shares.all()


@transaction.atomic
def share(user: User, subject: Subject, recipient: User | Group, right: str) -> Grant:
    """Replaces any right that the recipient was given before."""
    if recipient == subject.owner:
        raise InputError(f"It belongs to {recipient}, who has every right to it already.")
    whom = {"group" if isinstance(recipient, Group) else "person": recipient}
    known = _direct(subject).filter(**whom).delete()[0]
    if not known and _direct(subject).count() >= MOST_SHARES:
        raise InputError(
            f"It is shared with {MOST_SHARES} people or groups, which is the limit. Use a larger group."
        )
    row = subject.shares.create(right=right, **whom)
    _changed(user, subject, "shared", ("With ", recipient, f", to {right}"))
    if not known:
        told = recipient.members.exclude(pk=user.pk) if isinstance(recipient, Group) else [recipient]
        tell(told, (user, f" shared “{subject}” with you"), url=subject.get_absolute_url())
    return row


@transaction.atomic
def unshare(user: User, subject: Subject, share_id: int) -> list[str]:
    row = get_object_or_404(_direct(subject), pk=share_id)
    what = f"run {subject.pk}" if isinstance(subject, Run) else f"“{subject}” and your runs in it"
    consequences = [f"{row.recipient} loses the right to {row.right} {what}."]
    if row.right == Right.MANAGE:
        consequences.append("Links that were made with that right stop working.")
    row.delete()
    _changed(user, subject, "stopped sharing", ("With ", row.recipient))
    return consequences


def _changed(user: User, subject: Subject, action: str, detail: Text) -> None:
    audit.record(user, action, subject, detail)
    if isinstance(subject, Collection):
        pass_on(subject)


def lock_unsealed(collection: Collection) -> Collection:
    collection = locked_row(Collection, collection.pk)
    if hasattr(collection, "seal"):
        raise InputError(f"“{collection}” is sealed, so it cannot be changed or deleted.")
    return collection


def pass_on(collection: Collection, changed: Q = EVERY_RUN) -> None:
    """Give its owner's runs in it the collection's shares. Other people's runs are not theirs to share."""
    collection = locked_row(Collection, collection.pk)
    source = collection.get_absolute_url()
    Share.objects.filter(changed, source=source).delete()
    if collection.binned_at is None:
        grants = list(collection.shares.values("person_id", "group_id", "right"))
        members = Collection.runs.through.objects.filter(changed, collection=collection)
        own = members.filter(run__owner=collection.owner_id).values_list("run", flat=True) if grants else []
        Share.objects.bulk_create(Share(run_id=pk, source=source, **grant) for pk in own for grant in grants)


@transaction.atomic
def set_terms(user: User, subject: Subject, changes: Callable[[Terms], dict[str, str]]) -> Terms:
    of: dict[str, Any] = {"run" if isinstance(subject, Run) else "collection": subject}
    chosen = Terms.objects.select_for_update().get_or_create(**of)[0]
    for name, text in changes(chosen).items():
        setattr(chosen, name, text)
    terms.check(chosen.licence, chosen.creators)
    chosen.licence = chosen.licence.lower()
    chosen.save()
    audit.record(user, "set the authors and licence of", subject, chosen.licence)
    return chosen


def runs_with_other_terms(user: User, collection: Collection) -> list[int]:
    """The ids of those whose own authors or licence the collection's link and deposit would not show."""
    chosen = terms_of(collection)
    alike = Q(licence__in=["", chosen.licence], creators__in=["", chosen.creators])
    others = Terms.objects.filter(run__in=runs_in(user, collection).values("pk")).exclude(alike)
    return list(others.order_by("run").values_list("run", flat=True))


@transaction.atomic
def make_link(user: User, subject: Subject) -> Link:
    if isinstance(subject, Run) and subject.state != State.DONE:
        raise InputError(f"{subject} is not done. Only a run that is done can have a public link.")
    if subject.links.count() >= MOST_LINKS:
        raise InputError(f"It has {MOST_LINKS} links, which is the limit. Revoke one first.")
    link = subject.links.create(by=user)
    audit.record(user, "made a link to", subject, str(link))
    return link


@transaction.atomic
def revoke_link(user: User, subject: Subject, link_id: int) -> list[str]:
    link = get_object_or_404(subject.links, pk=link_id)
    address = settings.SITE_URL + link.get_absolute_url()
    audit.record(user, "revoked a link to", subject, str(link))
    link.delete()
    return [f"{address} will stop working, also where it is cited. A new link will have another address."]
