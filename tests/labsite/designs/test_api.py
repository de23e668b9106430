from uuid import uuid4

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from hologen.target import Target
from labsite.designs.sharing import share
from labsite.designs.versions import RECENT_VERSIONS, create_design, save_version
from tests.support.lab import ROOT, TARGET, TARGET_FILE
from tests.support.people import signed_in


def post(user, path, body):
    return signed_in(user).post(f"/api/v1/{path}", body, content_type="application/json")


@pytest.fixture
def design(member):
    return create_design(member, TARGET)


def test_a_target_file_becomes_a_design_and_comes_back_the_same(member):
    letters = (ROOT / "tests/data/targets/letters.json").read_bytes()
    design = post(member, "designs", letters).json()["id"]
    stored = signed_in(member).get(f"/api/v1/designs/{design}").json()
    assert Target.model_validate(stored["target"]) == Target.model_validate_json(letters)
    assert [row["name"] for row in signed_in(member).get("/api/v1/designs").json()["items"]] == ["I♡STU"]


def test_a_first_save_that_is_sent_again_makes_no_second_design(member, outsider):
    path = f"designs?key={uuid4()}"
    first, again = (post(member, path, TARGET_FILE).json() for _ in range(2))
    assert first == again == {"id": member.designs.get().pk, "version": 1}
    others = [post(outsider, path, TARGET_FILE), post(member, path, TARGET_FILE | {"name": "Edited"})]
    assert first["id"] not in [answer.json()["id"] for answer in others]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"planes": [{"z_um": 0, "spots": [{"x_um": NaN, "y_um": 0}]}]}', "Plane 1, spot 1, x_um"),
        ('{"planes": [{"z_um": 0, "spots": [{"x_um": 1, "y_um": 0, "power": 0}]}]}', "power"),
        ('{"version": 3, "planes": []}', "version"),
        ("[" * 10_000, "JSON"),
        (b"\xff\xfe", "JSON"),
    ],
    ids=["NaN", "no power", "later version", "deep nesting", "not text"],
)
def test_a_bad_target_is_refused_with_its_cause(member, body, cause):
    answer = post(member, "designs", body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert not member.designs.exists()


@pytest.mark.parametrize(
    ("may_edit", "statuses"), [(None, (404, 404, 404)), (False, (200, 403, 403)), (True, (200, 200, 403))]
)
def test_another_person_sees_edits_and_manages_only_what_was_shared(design, outsider, may_edit, statuses):
    if may_edit is not None:
        share(design, outsider.email, may_edit)
    client, api, page = signed_in(outsider), f"/api/v1/designs/{design.pk}", f"/designs/{design.pk}"
    seen = [
        client.get(path)
        for path in (api, f"{api}/versions", f"{api}/versions/1", page, f"{page}/versions/1.svg")
    ]
    edited = [post(outsider, f"designs/{design.pk}/versions", {"base": 1, "target": TARGET_FILE})]
    managed = [
        client.get(f"{api}/shares"),
        client.delete(f"{api}/shares/1"),
        client.post(f"{api}/trash"),
        post(outsider, f"designs/{design.pk}/shares", {"email": outsider.email, "may_edit": True}),
    ]
    for answers, status in zip((seen, edited, managed), statuses, strict=True):
        assert {answer.status_code for answer in answers} == {status}
    assert (TARGET.name in client.get("/designs").text) == (may_edit is not None)


def test_a_visitor_gets_nothing(design):
    assert Client().get(f"/api/v1/designs/{design.pk}").status_code == 401
    assert Client().get(f"/designs/{design.pk}").status_code == 302


def test_sharing_with_a_stranger_says_so(design, member):
    answer = post(member, f"designs/{design.pk}/shares", {"email": "nobody@example.org"})
    assert (answer.status_code, design.shares.count()) == (422, 0)
    assert "Nobody in this lab" in answer.json()["detail"]


def test_the_trash_hides_a_design_from_everyone_until_it_is_restored(design, member, outsider):
    share(design, outsider.email, may_edit=True)
    owner, link = signed_in(member), f'href="/designs/{design.pk}"'
    owner.post(f"/api/v1/designs/{design.pk}/trash")
    assert link not in owner.get("/designs").text
    assert link in owner.get("/designs?trash").text
    assert "This design is in the bin" in owner.get(f"/designs/{design.pk}").text
    assert "is in the bin" in owner.get(f"/designs?moved={design.pk}").text
    assert design.name not in signed_in(outsider).get(f"/designs?moved={design.pk}").text
    assert signed_in(outsider).get(f"/designs/{design.pk}").status_code == 404
    owner.post(f"/api/v1/designs/{design.pk}/restore")
    assert link in signed_in(outsider).get("/designs?q=FIVE").text
    assert link not in owner.get("/designs?q=six").text


def test_designs_are_found_by_name_and_go_to_the_trash_and_back(member):
    client = signed_in(member)
    ring, _ = (create_design(member, Target(name=name, planes=())) for name in ("Ring", "Grid"))

    def names(query):
        return [design["name"] for design in client.get(f"/api/v1/designs?{query}").json()["items"]]

    assert names("q=rin") == ["Ring"]
    client.post(f"/api/v1/designs/{ring.pk}/trash")
    assert (names(""), names("trash=true")) == (["Grid"], ["Ring"])
    client.post(f"/api/v1/designs/{ring.pk}/restore")
    assert names("limit=1&offset=1") == ["Ring"]


def test_listing_opening_and_saving_take_no_more_queries_with_more_designs_and_versions(
    design, member, outsider
):
    client, api = signed_in(member), f"/api/v1/designs/{design.pk}"

    def queries_after(versions):
        for _ in range(versions):
            save_version(design, member, TARGET, design.version_number)
            share(create_design(outsider, TARGET), member.email, may_edit=False)
        client.get("/designs")
        with CaptureQueriesContext(connection) as queries:
            for path in ("/designs", f"/designs/{design.pk}", "/api/v1/designs", api, f"{api}/versions"):
                assert client.get(path).status_code == 200
            edit = {"base": design.version_number, "target": TARGET_FILE}
            design.version_number = client.post(f"{api}/versions", edit, "application/json").json()["version"]
        return len(queries)

    assert queries_after(RECENT_VERSIONS + 1) == queries_after(10)
