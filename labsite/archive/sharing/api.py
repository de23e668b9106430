"""Shares, links, terms and seals, which runs and collections have alike."""

import base64
from datetime import datetime
from functools import partial
from typing import Any, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from hologen.errors import InputError
from labsite.accounts.access import person, person_with_address
from labsite.accounts.directory.groups import get_group
from labsite.accounts.models import Group, User
from labsite.archive import grants
from labsite.archive.access import get_collection, get_link, linked_runs, why_dead
from labsite.archive.models import Link, Seal, Terms, TimeStamp, terms_of
from labsite.archive.schemas import NO_NUL, Id
from labsite.archive.seals import sealing
from labsite.archive.sharing import disclosure
from labsite.archive.sharing.citations import citation
from labsite.archive.terms import LICENCES, doubts
from labsite.core.confirmations import confirm
from labsite.core.edits import Edit
from labsite.core.paging import Pages
from labsite.reports.access import get_recorded_run
from labsite.rigs.access import Unavailable
from labsite.runs.models import Grant, Right, Run

router = Router(tags=["sharing"])


class NewShare(Schema):
    email: str | None = Field(None, max_length=254, pattern=NO_NUL)
    group: Id | None = None
    right: Right = Right.SEE


class ShareOut(Schema):
    id: int
    recipient: str
    group: int | None = Field(alias="group_id")
    right: Right
    source: str = Field("", description="The course or collection that gave it, if any")

    @staticmethod
    def resolve_recipient(share: Grant) -> str:
        return str(share.recipient)


class LinkOut(Schema):
    id: int
    created_at: datetime
    citation: dict[str, str]
    problem: str = Field(description="Why it does not work at present. Empty if it works")

    @staticmethod
    def resolve_problem(link: Link) -> str:
        return why_dead(link)

    @staticmethod
    def resolve_citation(link: Link) -> dict[str, str]:
        return citation(link)


class TermsOut(Schema):
    licence: str
    creators: str


class TermsEdit(Edit):
    licence: str = Field("", max_length=32, description=f"One of {', '.join(LICENCES)}, or empty for none")
    creators: str = Field(
        "",
        title="Authors",
        max_length=10_000,
        pattern=NO_NUL,
        description="A line for each: `Family, Given; affiliation; ORCID`. Empty names who made the runs",
    )


class TimeStampOut(Schema):
    at: datetime
    authority: str
    reply: str = Field(description="The authority's reply (RFC 3161), in base64")

    @staticmethod
    def resolve_reply(stamp: TimeStamp) -> str:
        return base64.b64encode(stamp.reply).decode()


class SealOut(Schema):
    sha256: str
    manifest: str
    at: datetime
    time_stamp: TimeStampOut | None = None

    @staticmethod
    def resolve_time_stamp(seal: Seal) -> TimeStamp | None:
        return getattr(seal, "time_stamp", None)


def recipient_of(user: User, body: NewShare) -> User | Group:
    if bool(body.email) == bool(body.group):
        raise InputError("Give either an email address or a group, but not both.")
    if body.group:
        return get_group(user, body.group)
    return person_with_address(body.email or "")


def add_calls(kind: Literal["run", "collection"]) -> None:
    path = f"{kind}s/{{int:pk}}"

    def subject(request: HttpRequest, pk: int, right: str = Right.MANAGE) -> grants.Subject:
        if kind == "run":
            return get_recorded_run(person(request), pk, right)
        return get_collection(person(request), pk, own=right == Right.MANAGE)

    @router.get(f"{path}/shares", response=list[ShareOut], operation_id=f"list_{kind}_shares")
    @paginate
    def list_shares(request: HttpRequest, pk: int) -> QuerySet:
        return grants.shares_of(subject(request, pk))

    @router.post(f"{path}/shares", response=ShareOut, operation_id=f"share_{kind}")
    def share(request: HttpRequest, pk: int, body: NewShare) -> Any:
        """With a person or a group. Sharing again changes their right."""
        user = person(request)
        return grants.share(user, subject(request, pk), recipient_of(user, body), body.right)

    @router.delete(f"{path}/shares/{{int:share_id}}", response={204: None}, operation_id=f"unshare_{kind}")
    def unshare(request: HttpRequest, pk: int, share_id: int) -> None:
        with transaction.atomic():
            confirm(request, grants.unshare(person(request), subject(request, pk), share_id))

    @router.get(f"{path}/links", response=list[LinkOut], operation_id=f"list_{kind}_links")
    @paginate
    def list_links(request: HttpRequest, pk: int) -> QuerySet[Link]:
        return subject(request, pk).links.all()

    @router.post(f"{path}/links", response=LinkOut, operation_id=f"link_{kind}")
    def make_link(request: HttpRequest, pk: int) -> Link:
        """Anyone who has the link can read, without signing in."""
        return grants.make_link(person(request), subject(request, pk))

    @router.delete(f"{path}/links/{{int:link_id}}", response={204: None}, operation_id=f"unlink_{kind}")
    def revoke_link(request: HttpRequest, pk: int, link_id: int) -> None:
        with transaction.atomic():
            confirm(request, grants.revoke_link(person(request), subject(request, pk), link_id))

    @router.get(f"{path}/terms", response=TermsOut, operation_id=f"show_{kind}_terms")
    def show_terms(request: HttpRequest, pk: int) -> Terms:
        return terms_of(subject(request, pk, Right.SEE))

    @router.patch(f"{path}/terms", response=TermsOut, operation_id=f"edit_{kind}_terms")
    def edit_terms(request: HttpRequest, pk: int, body: TermsEdit) -> Terms:
        """Its authors and its licence, for its public page, its citation, its export and its deposit."""
        with transaction.atomic():
            known = doubts(terms_of(it := subject(request, pk)).creators)
            chosen = grants.set_terms(person(request), it, body.changes)
            confirm(request, [each for each in doubts(chosen.creators) if each not in known])
        return chosen

    @router.get(f"{path}/seal", response=SealOut, operation_id=f"show_{kind}_seal")
    def show_seal(request: HttpRequest, pk: int) -> Seal:
        if made := getattr(subject(request, pk, Right.SEE), "seal", None):
            return made
        raise Unavailable(f"This {kind} is not sealed.")

    @router.post(f"{path}/seal", response=SealOut, operation_id=f"seal_{kind}")
    def seal(request: HttpRequest, pk: int) -> Seal:
        """Fix its hashes and forbid its deletion. This cannot be undone."""
        user, it, ask = person(request), subject(request, pk), partial(confirm, request)
        return (
            sealing.seal_run(user, it, ask) if isinstance(it, Run) else sealing.seal_collection(user, it, ask)
        )


add_calls("run")
add_calls("collection")


@router.get("shared/{slug:token}", auth=None)
def open_link(request: HttpRequest, token: str, page: Query[Pages.Input]) -> dict[str, Any]:
    """A link's `citation`, the `count` of its `runs`, and a page of them with their `files`' addresses.

    `withheld` says which runs it does not open. `seal` has the addresses by which a seal is checked.
    `download` is the address of all files as one ZIP file.
    """
    link = get_link(token)
    seal, url = link.seal, link.get_absolute_url()
    runs = linked_runs(link).only("state", "simulated", "imported").prefetch_related("files").order_by("pk")
    return {
        "citation": citation(link),
        "terms": TermsOut.from_orm(terms_of(link.subject)).dict(),
        "download": f"{url}/all.zip",
        "count": runs.count(),
        "withheld": list(map(str, disclosure.withheld(link))),
        "seal": seal
        and {"sha256": seal.sha256, "manifest": f"{url}/manifest.sha256", "files": f"{url}/sealed.zip"},
        "runs": [
            {"id": run.pk, "state": run.state, "simulated": run.simulated, "imported": run.imported}
            | {"files": [_described(token, run, file.name, file.sha256) for file in run.files.all()]}
            for run in runs[page.offset : page.offset + page.limit]
        ],
    }


def _described(token: str, run: Run, name: str, sha256: str) -> dict[str, str]:
    return {"name": name, "sha256": sha256, "url": reverse("archive:shared-file", args=[token, run.pk, name])}
