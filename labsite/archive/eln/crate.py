"""The flat RO-Crate 1.1 graph, which is all that other lab notebooks read of an archive.

eLabFTW's importer, src/Import/Eln.php, decides much of its form.
"""

import mimetypes
import re
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.utils import timezone

import hologen
from labsite.archive.eln.entries import Entry, alias_of
from labsite.archive.eln.layout import METADATA
from labsite.archive.eln.zipping import Member
from labsite.archive.models import Terms
from labsite.archive.terms import Creator, Licence, given_and_family

Node = dict[str, Any]
NO_LICENCE = {
    "@id": "#licence",
    "name": "All rights reserved",
    "description": "No licence is granted here. Ask the authors.",
}
# eLabFTW takes the rest out, and stops at a tag of which nothing is left.
_KEPT_OF_A_TAG = re.compile(r"[^\s\\|]")


def link(node: Node) -> Node:
    return {"@id": node["@id"]}


def file_node(file: Member) -> Node:
    kind, packed = mimetypes.guess_type(file.path)
    return {
        "@id": f"./{file.path}",
        "@type": "File",
        "name": PurePosixPath(file.path).name,
        "encodingFormat": "application/gzip" if packed else kind or "text/plain",
        "contentSize": str(file.size),
        "sha256": file.sha256,
    }


def _licence_node(licence: Licence | None) -> Node:
    node = {"@id": licence.url, "name": licence.name, "identifier": licence.spdx} if licence else NO_LICENCE
    return node | {"@type": "CreativeWork"}


def _local(moment: datetime) -> str:
    """A notebook takes the day as it is written. It is the lab's, whoever exports the run."""
    return timezone.localtime(moment, timezone.get_default_timezone()).isoformat(timespec="seconds")


def _revising(note: dict[str, Any], notes: list[dict[str, Any]]) -> str:
    if note["revises"] is None:
        return ""
    return f"\n\n(This revises the note of {_local(notes[note['revises']]['created_at'])}.)"


def _attachment(file: Member, path: str, entry: Entry) -> Node:
    """A notebook has no folders. eLabFTW keeps an archived file, and lists it only when it is asked to."""
    if path in entry.attached:
        return file_node(file) | {"description": entry.attached[path]}
    node = file_node(file) | {"name": path.replace("/", "-"), "creativeWorkStatus": "Archived"}
    return node | ({"alternateName": alias_of(file)} if path.startswith("pictures/") else {})


class Crate:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.parts: list[Node] = []
        self.people: dict[tuple[str, str] | Creator, Node] = {}
        self.licences: dict[Licence | None, Node] = {}

    def add_part(self, node: Node) -> None:
        self.nodes.append(node)
        self.parts.append(link(node))

    def person(self, name: str, email: str = "") -> Node:
        node = {"@id": f"#person-{len(self.people) + 1}", "@type": "Person", "name": name}
        if "@" not in name:
            given, family = given_and_family(name)
            node |= {"givenName": given, "familyName": family} if given else {"familyName": family}
        return link(self.people.setdefault((name, email), node | ({"email": email} if email else {})))

    def licence(self, licence: Licence | None) -> Node:
        return link(self.licences.setdefault(licence, _licence_node(licence)))

    def author(self, author: Creator) -> Node:
        facts = {
            "givenName": author.given,
            "familyName": author.family,
            "affiliation": author.affiliation,
            "identifier": author.orcid and f"https://orcid.org/{author.orcid}",
        }
        node = {"@id": f"#person-{len(self.people) + 1}", "@type": "Person", "name": author.name}
        return link(self.people.setdefault(author, node | {key: text for key, text in facts.items() if text}))

    def add_run(
        self, folder: str, record: dict[str, Any], entry: Entry, files: list[Member], email: str
    ) -> None:
        """`email` is that of the run's author, if this lab can vouch for it."""
        notes, kind = record["notes"], "simulated" if record["simulated"] else "physical"
        comments = [
            {
                "@id": f"#{folder}note-{number}",
                "@type": "Comment",
                "text": note["text"] + _revising(note, notes),
                "author": self.person(note["author"]),
                "dateCreated": _local(note["created_at"]),
            }
            for number, note in enumerate(notes, 1)
        ]
        nodes = [_attachment(file, file.path.removeprefix(folder), entry) for file in files]
        dataset = {
            "@id": f"./{folder}",
            "@type": "Dataset",
            "genre": "experiment",
            "name": record["name"],
            "text": entry.html,
            # eLabFTW puts this after the text, and takes it for HTML.
            "description": f"Made with Hololab, on a {kind} rig.",
            # When eLabFTW keeps authors, it stops at one who has no address.
            "author" if email else "creator": self.person(record["origin"]["author"], email),
            "temporal": _local(record["started_at"] or record["created_at"]),
            "dateCreated": _local(record["created_at"]),
            "dateModified": _local(record["finished_at"]),
            "keywords": ",".join(filter(_KEPT_OF_A_TAG.search, ",".join(record["tags"]).split(","))),
            "comment": [link(comment) for comment in comments],
            "hasPart": [link(node) for node in nodes],
        }
        if granted := Terms(**record["terms"] or {}).granted:
            dataset["license"] = self.licence(granted)
        self.add_part(dataset)
        self.nodes += [*nodes, *comments]

    def metadata(self, name: str, description: str, terms: Terms) -> dict[str, Any]:
        now = timezone.now().isoformat(timespec="seconds")
        publisher = {
            "@id": "#publisher",
            "@type": "Organization",
            "name": "Hololab",
            "url": settings.SITE_URL,
            # Without it, eLabFTW takes the archive for one of its own old ones, and unescapes every text.
            "areaServed": "Worldwide",
        }
        descriptor = {
            "@id": METADATA,
            "@type": "CreativeWork",
            "about": {"@id": "./"},
            "conformsTo": {"@id": "https://w3id.org/ro/crate/1.1"},
            "dateCreated": now,
            "sdPublisher": link(publisher),
            "version": "1.0",
        }
        root = {
            "@id": "./",
            "@type": "Dataset",
            "name": name,
            "description": description or f"Exported from Hololab {hologen.__version__}.",
            "license": self.licence(terms.granted),
            "datePublished": now,
            "hasPart": self.parts,
        }
        if authors := terms.authors:
            root["author"] = list(map(self.author, authors))
        named = [*self.licences.values(), *self.nodes, *self.people.values()]
        return {
            "@context": "https://w3id.org/ro/crate/1.1/context",
            "@graph": [descriptor, root, publisher, *named],
        }
