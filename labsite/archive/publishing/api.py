from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Query, Router, Schema

from labsite.accounts.access import person
from labsite.archive.access import get_collection
from labsite.archive.publishing.deposits import Deposit, deposit_of
from labsite.archive.terms import LICENCES
from labsite.core.downloads import answers_with, download

ZIP = "application/zip"

router = Router(tags=["export and import"])


class Terms(Schema):
    """What is left out is as the collection has it."""

    licence: str = Field("", max_length=32, description=f"One of {', '.join(LICENCES)}")
    creators: str = Field(
        "",
        max_length=10_000,
        description="A line for each: `Family, Given; affiliation; ORCID`",
    )


class DepositOut(Schema):
    datacite: dict[str, Any] = Field(description="DataCite's metadata, schema 4.5")
    zenodo: dict[str, Any] = Field(description="The body of Zenodo's call that makes a deposition")


@router.get("collections/{int:collection_id}/deposit", response=DepositOut)
def describe_deposit(request: HttpRequest, collection_id: int, terms: Query[Terms]) -> dict[str, Any]:
    """The metadata with which your collection would be published."""
    deposit = _deposit(request, collection_id, terms)
    return {"datacite": deposit.datacite(), "zenodo": deposit.zenodo()}


@router.get("collections/{int:collection_id}/deposit.zip", openapi_extra=answers_with(ZIP))
def export_deposit(request: HttpRequest, collection_id: int, terms: Query[Terms]) -> HttpResponseBase:
    """Your collection under a licence, with that metadata and without notes or tags."""
    export = _deposit(request, collection_id, terms).export()
    return download(export.pieces(person(request)), f"{export.name[:60]}.zip", ZIP)


def _deposit(request: HttpRequest, collection_id: int, terms: Terms) -> Deposit:
    user = person(request)
    return deposit_of(user, get_collection(user, collection_id, own=True), terms.licence, terms.creators)
