"""What a repository gets: the collection's runs, and its description for DataCite and for Zenodo."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.fields.json import KT
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import linebreaks

from hologen.errors import InputError
from labsite.accounts.clock import lab_today
from labsite.accounts.models import User
from labsite.archive.eln.exporting import Export
from labsite.archive.models import Collection, Terms, terms_of
from labsite.archive.sharing.citations import publisher
from labsite.archive.terms import Creator, Licence, creators_of, licence_of
from labsite.runs.access import visible_runs
from labsite.runs.models import FINAL, Right, Run


@dataclass(frozen=True)
class Deposit:
    collection: Collection
    runs: QuerySet[Run]
    terms: Terms
    licence: Licence
    creators: list[Creator]
    description: str
    keywords: list[str]
    collected: tuple[date, date]

    def datacite(self) -> dict[str, Any]:
        """In the JSON form of schema 4.5. It has no DOI, which the repository gives."""
        seals = [self.collection.seal] if hasattr(self.collection, "seal") else []
        return {
            "schemaVersion": "http://datacite.org/schema/kernel-4",
            "types": {"resourceTypeGeneral": "Dataset", "resourceType": "Holograms and camera frames"},
            "titles": [{"title": self.collection.name}],
            "creators": list(map(_for_datacite, self.creators)),
            "publisher": {"name": publisher()},
            "publicationYear": str(lab_today().year),
            "descriptions": [{"description": self.description, "descriptionType": "Abstract"}],
            "subjects": [{"subject": word} for word in self.keywords],
            "dates": [{"date": "{}/{}".format(*self.collected), "dateType": "Collected"}],
            "formats": ["application/zip"],
            "alternateIdentifiers": [
                {"alternateIdentifier": seal.sha256, "alternateIdentifierType": "SHA-256 of the seal"}
                for seal in seals
            ],
            "rightsList": [
                {
                    "rights": self.licence.name,
                    "rightsUri": self.licence.url,
                    "rightsIdentifier": self.licence.spdx,
                    "rightsIdentifierScheme": "SPDX",
                    "schemeUri": "https://spdx.org/licenses/",
                }
            ],
        }

    def zenodo(self) -> dict[str, Any]:
        """The body of the call that makes a deposition."""
        start, end = map(date.isoformat, self.collected)
        metadata = {
            "upload_type": "dataset",
            "title": self.collection.name,
            "creators": [
                {key: text for key in ("name", "affiliation", "orcid") if (text := getattr(creator, key))}
                for creator in self.creators
            ],
            "description": linebreaks(self.description, autoescape=True),
            "publication_date": lab_today().isoformat(),
            "access_right": "open",
            "license": self.licence.spdx.lower(),
            "keywords": self.keywords,
            "dates": [{"start": start, "end": end, "type": "Collected"}],
        }
        return {"metadata": metadata}

    def export(self) -> Export:
        beside = {
            "README.txt": render_to_string("archive/deposit.txt", {"deposit": self}),
            "datacite.json": json.dumps(self.datacite(), ensure_ascii=False, indent=1),
            "zenodo.json": json.dumps(self.zenodo(), ensure_ascii=False, indent=1),
        }
        return Export(
            self.collection.name,
            self.runs,
            Collection.objects.filter(pk=self.collection.pk),
            description=self.description,
            terms=self.terms,
            public=True,
            beside={name: text.encode() for name, text in beside.items()},
        )


def deposit_of(user: User, collection: Collection, licence: str = "", creators: str = "") -> Deposit:
    """What is not given is the collection's own. If it names no authors, they are those who made the runs."""
    runs, own = _publishable(user, collection), terms_of(collection)
    terms = Terms(
        licence=(licence or own.licence).lower(),
        creators=creators.strip() or own.creators.strip() or makers_of(user, collection),
    )
    chosen, named = licence_of(terms.licence), creators_of(terms.creators)
    held = runs.aggregate(
        all=Count("pk"),
        on_simulated=Count("pk", filter=Q(simulated=True)),
        from_elsewhere=Count("pk", filter=Q(imported=True)),
        first=Min("created_at"),
        last=Max("finished_at"),
    )
    about = [
        f"This data set has {held['all']:,} run{pluralize(held['all'])} of a holography bench, recorded with "
        "Hololab: the phases that a spatial light modulator showed, the camera's raw frames, and the "
        "designs, calibrations and reports that go with them."
    ]
    if held["on_simulated"]:
        about.append(f"Runs from a simulated rig, and not from a physical one: {held['on_simulated']:,}.")
    if held["from_elsewhere"]:
        about.append(f"Runs imported from another lab: {held['from_elsewhere']:,}.")
    if hasattr(collection, "seal"):
        about.append(f"It is sealed, with the SHA-256 {collection.seal.sha256}.")
    first, last = (
        timezone.localdate(held[end], timezone.get_default_timezone()) for end in ("first", "last")
    )
    return Deposit(
        collection,
        runs,
        terms,
        chosen,
        named,
        f"{collection.description}\n\n{' '.join(about)}".strip(),
        ["holography", "spatial light modulator", *["simulation"] * bool(held["on_simulated"])],
        (first, last),
    )


def makers_of(user: User, collection: Collection) -> str:
    """A line for each, in the order of their first runs. To import a run is not to make it."""
    runs = visible_runs(user).filter(collections=collection).order_by("pk")
    rows = runs.values_list(KT("origin__author"), "owner__name", "owner__email")
    return "\n".join(dict.fromkeys(" ".join(next(filter(None, names)).split()) for names in rows))


def _publishable(user: User, collection: Collection) -> QuerySet[Run]:
    """All its runs that are not in the bin, or a refusal: to license a run is to give it away."""
    runs = collection.runs.filter(binned_at=None).order_by("pk")
    if foreign := runs.exclude(pk__in=visible_runs(user, Right.MANAGE)).only("pk").first():
        raise InputError(f"{foreign} is not yours to publish. Ask its owner for the right to manage it.")
    if unfinished := runs.exclude(state__in=FINAL).only("pk").first():
        raise InputError(f"{unfinished} is not finished. Publish the collection once it has ended.")
    if not runs.exists():
        raise InputError(f"“{collection}” has no runs to publish.")
    return runs


def _for_datacite(creator: Creator) -> dict[str, Any]:
    person: dict[str, Any] = {"name": creator.name, "nameType": "Personal", "familyName": creator.family}
    if creator.given:
        person["givenName"] = creator.given
    if creator.affiliation:
        person["affiliation"] = [{"name": creator.affiliation}]
    if creator.orcid:
        orcid = f"https://orcid.org/{creator.orcid}"
        person["nameIdentifiers"] = [
            {"nameIdentifier": orcid, "nameIdentifierScheme": "ORCID", "schemeUri": "https://orcid.org"}
        ]
    return person
