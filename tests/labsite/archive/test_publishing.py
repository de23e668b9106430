import json
from urllib.parse import urlencode

import pytest
from datacite import schema45

from labsite.archive import grants
from labsite.archive.models import Seal
from tests.support.apps.archive import call, collected, recorded
from tests.support.files.archives import METADATA, exported, files_of, own_run, send
from tests.support.people import signed_in

# ORCID's own examples
CREATORS = "Josiah Carberry; Brown University; 0000-0002-1825-0097\r\n\nvan Dam, Jo; https://orcid.org/0000-0002-1694-233X"
# What Zenodo's manual of its API requires of an open deposition
REQUIRED = {"upload_type", "publication_date", "title", "creators", "description", "access_right", "license"}


def asked(user, path, **terms):
    return call(user, f"GET {path}/deposit?{urlencode({'licence': 'cc0-1.0'} | terms)}")


def test_a_collection_is_published_under_its_licence_with_nothing_private(member, outsider):
    member.name = "Ada Lovelace"
    member.save()
    run = own_run(member)
    run.notes.create(author=member, text="Between ourselves")
    run.tags.create(name="confidential")
    path = collected(member, run)
    call(member, f"PATCH {path}", description="If a < b")
    seal, query = (
        call(member, f"POST {path}/seal").json(),
        urlencode({"licence": "cc-by-4.0", "creators": CREATORS}),
    )
    call(member, f"PATCH {path}/terms", licence="cc0-1.0", creators="Somebody Else")
    assert "Download it under CC0-1.0" in signed_in(member).get(f"/{path}/publish").text

    files = files_of(data := exported(member, f"{path}/deposit.zip?{query}"))
    datacite, zenodo = (json.loads(files[name]) for name in ("datacite.json", "zenodo.json"))
    assert call(member, f"GET {path}/deposit?{query}").json() == {"datacite": datacite, "zenodo": zenodo}
    schema45.validator.validate(datacite)
    assert datacite["rightsList"][0]["rightsIdentifier"] == "CC-BY-4.0"
    assert datacite["creators"][1]["nameIdentifiers"][0]["nameIdentifier"].endswith(
        ".org/0000-0002-1694-233X"
    )
    assert datacite["alternateIdentifiers"][0]["alternateIdentifier"] == seal["sha256"]

    zenodo = zenodo["metadata"]
    assert all(zenodo[key] for key in REQUIRED)
    assert (zenodo["upload_type"], zenodo["access_right"], zenodo["license"]) == (
        "dataset",
        "open",
        "cc-by-4.0",
    )
    assert zenodo["creators"] == [
        {"name": "Carberry, Josiah", "affiliation": "Brown University", "orcid": "0000-0002-1825-0097"},
        {"name": "van Dam, Jo", "orcid": "0000-0002-1694-233X"},
    ]
    assert zenodo["dates"] == [
        {"start": f"{run.created_at:%F}", "end": f"{run.finished_at:%F}", "type": "Collected"}
    ]
    assert zenodo["description"].startswith("<p>If a &lt; b</p>")
    for text in (
        zenodo["description"],
        datacite["descriptions"][0]["description"],
        files["README.txt"].decode(),
    ):
        assert "simulated rig" in " ".join(text.split())

    licence = "https://creativecommons.org/licenses/by/4.0/legalcode"
    assert json.loads(files[METADATA])["@graph"][1]["license"] == {"@id": licence}
    assert licence.encode() in files["README.txt"]
    for private in (b"Between ourselves", b"confidential", b"member@example.org", b"All rights reserved"):
        assert not [name for name, content in files.items() if private in content]
    (copy,) = send(outsider, data).json()["collections"]
    assert Seal.objects.get(collection=copy).sha256 == seal["sha256"]


def test_the_creators_are_those_who_made_the_runs_and_may_give_them_away(member, outsider):
    outsider.name = "Plato"
    outsider.save()
    theirs = recorded(outsider)
    grants.share(outsider, theirs, member, "see")
    path = collected(member, theirs, recorded(member, imported=True, origin={"author": "Dennis Gabor"}))
    assert f"Run {theirs.pk} is not yours to publish" in asked(member, path).json()["detail"]
    grants.share(outsider, theirs, member, "manage")
    described = asked(member, path).json()
    schema45.validator.validate(described["datacite"])
    assert described["zenodo"]["metadata"]["creators"] == [{"name": "Plato"}, {"name": "Gabor, Dennis"}]
    call(member, f"POST {path}/runs", runs=[recorded(member, state="queued").pk])
    assert "is not finished" in asked(member, path).json()["detail"]


@pytest.mark.parametrize(
    ("terms", "refusal"),
    [
        ({"licence": "mit"}, "licence must be one of cc-by-4.0"),
        ({}, "author 1 is “member@example.org”. Write a name"),
        ({"creators": "Ada\n; Oxford"}, "author 2 is “”"),
        ({"creators": "Ada; 0000-0002-1825-0079"}, "which is mistyped"),
        ({"creators": "Ada\n" * 101}, "from 1 to 100 people"),
    ],
)
def test_terms_that_a_repository_would_not_take_are_refused(terms, refusal, member):
    path = collected(member, recorded(member))
    assert refusal in asked(member, path, **terms).json()["detail"]


def test_the_page_asks_for_authors_where_it_knows_only_an_address(member):
    call(member, f"PATCH {(path := collected(member, recorded(member)))}/terms", licence="cc0-1.0")
    assert "“Authors”: author 1 is “member@example.org”" in signed_in(member).get(f"/{path}/publish").text
