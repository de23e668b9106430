import pytest
from django.test import Client

from labsite.accounts.models import AuditEntry, Group
from tests.support.apps.archive import call, collected, found, holding, recorded


@pytest.mark.parametrize(
    ("right", "statuses"),
    [("see", [200, 403, 403, 403, 403]), ("annotate", [200] * 3 + [403] * 2), ("manage", [200] * 5)],
)
def test_each_right_includes_the_lesser_and_no_more(member, outsider, right, statuses):
    run = recorded(member)
    call(member, f"POST runs/{run.pk}/shares", email="Outsider@example.org", right="manage")
    call(member, f"POST runs/{run.pk}/shares", email=outsider.email, right=right)
    lines = (
        "GET runs/{}/notes",
        "POST runs/{}/notes",
        "PUT runs/{}/tags",
        "POST runs/{}/links",
        "POST runs/{}/seal",
    )
    assert [call(outsider, line.format(run.pk), text="Seen").status_code for line in lines] == statuses
    assert outsider.notices.count() == 1


def test_a_groups_share_follows_its_members_and_can_be_taken_back(member, outsider):
    run, group = recorded(member), Group.objects.create(name="Tweezers")
    assert call(member, f"POST runs/{run.pk}/shares", group=group.pk).status_code == 404
    group.members.add(member)
    share = call(member, f"POST runs/{run.pk}/shares", group=group.pk).json()
    assert found(outsider) == []
    group.members.add(outsider)
    assert found(outsider) == [run.pk]
    call(member, f"DELETE runs/{run.pk}/shares/{share['id']}")
    assert found(outsider) == []
    assert [entry.action for entry in AuditEntry.objects.filter(kind="run")] == ["stopped sharing", "shared"]


def test_past_the_most_shares_only_a_right_can_be_changed(member, outsider, operator, monkeypatch):
    monkeypatch.setattr("labsite.archive.grants.MOST_SHARES", 1)
    line = f"POST runs/{recorded(member).pk}/shares"
    assert [call(member, line, email=each.email).status_code for each in (outsider, operator, outsider)] == [
        200,
        422,
        200,
    ]


def test_a_share_that_a_course_gave_is_not_the_students_to_take_back(member, outsider):
    run = recorded(member)
    share = run.shares.create(person=outsider, source="/courses/1")
    assert call(member, f"DELETE runs/{run.pk}/shares/{share.pk}").status_code == 404


def test_a_collection_shares_only_its_owners_runs_and_only_while_they_are_in_it(member, outsider, operator):
    first, later, borrowed = recorded(member), recorded(member), recorded(operator)
    borrowed.shares.create(person=member)
    path = collected(member, first, borrowed)
    assert call(member, f"POST {path}/runs", runs=[recorded(operator).pk]).status_code == 404
    call(member, f"POST {path}/shares", email=outsider.email)
    call(member, f"POST {path}/runs", runs=[later.pk])
    assert found(outsider) == [later.pk, first.pk]
    token = call(member, f"POST {path}/links").json()["citation"]["url"].split("/")[-1]
    assert [run["id"] for run in Client().get(f"/api/v1/shared/{token}").json()["runs"]] == [
        first.pk,
        later.pk,
    ]
    assert Client().get(f"/shared/{token}/{borrowed.pk}/target.json").status_code == 404
    call(member, f"POST {path}/remove", runs=[first.pk])
    assert found(outsider) == [later.pk]
    call(member, f"DELETE {path}")
    assert (found(outsider), Client().get(f"/shared/{token}").status_code) == ([], 404)
    call(member, f"POST bin/{path}/restore")
    assert (found(outsider), Client().get(f"/shared/{token}").status_code) == ([later.pk], 200)


@pytest.mark.parametrize("ending", ["revoked", "binned", "no longer managed", "its maker has left"])
def test_a_link_opens_one_run_until_it_ends(member, outsider, ending):
    run, other = holding(member, b"frame"), holding(member, b"other")
    share = run.shares.create(person=outsider, right="manage")
    link = call(outsider, f"POST runs/{run.pk}/links").json()
    base = "/shared/" + link["citation"]["url"].split("/")[-1]
    response = Client().get(f"{base}/{run.pk}/plane-0.tif")
    assert (response.getvalue(), response["Cache-Control"]) == (b"frame", "no-store")
    assert Client().get(f"{base}/{other.pk}/plane-0.tif").status_code == 404
    if ending == "revoked":
        call(member, f"DELETE runs/{run.pk}/links/{link['id']}")
    elif ending == "binned":
        call(member, "POST bin/runs", runs=[run.pk])
    elif ending == "no longer managed":
        share.delete()
    else:
        outsider.is_active = False
        outsider.save()
    assert {Client().get(url).status_code for url in (base, f"{base}/{run.pk}/plane-0.tif")} == {404}


def test_a_citation_names_the_seal_and_the_simulated_rig_and_keeps_tex_out(member):
    run = recorded(member, r"50% of \input{x}")
    seal = call(member, f"POST runs/{run.pk}/seal").json()
    citation = call(member, f"POST runs/{run.pk}/links").json()["citation"]
    assert citation["text"].startswith(f"Anonymous ({run.finished_at.year}). 50% of")
    for words in (seal["sha256"], "simulated rig", citation["url"]):
        assert words in citation["text"]
        assert words in citation["bibtex"]
    assert r"title = {50\% of \textbackslash{}input\textbraceleft{}x\textbraceright{}}" in citation["bibtex"]


def test_a_revised_note_keeps_its_wordings_and_is_its_authors_alone(member, outsider):
    run = recorded(member)
    run.shares.create(person=outsider, right="manage")
    line = f"runs/{run.pk}/notes"
    first = call(member, f"POST {line}", text="20 mW").json()["id"]
    second = call(member, f"POST {line}", text="2 mW", revises=first).json()["id"]
    call(member, f"POST {line}", text="2.5 mW", revises=second)
    assert call(outsider, f"POST {line}", text="Mine", revises=first).status_code == 403
    notes = [(note["text"], note["revises"]) for note in call(member, f"GET {line}").json()["items"]]
    assert notes == [("20 mW", None), ("2 mW", first), ("2.5 mW", first)]
