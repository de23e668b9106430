"""The archive's forms overwrite nothing, and list what cannot be undone."""

import html
import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from labsite.archive.models import Collection, Entry, Link, Policy, Seal
from labsite.core.confirmations import HEADER
from labsite.runs.models import Run, Share
from tests.support.apps.archive import asked, call, collected, link_to, recorded
from tests.support.people import signed_in


def test_emptying_the_bin_deletes_only_what_its_page_showed(member, outsider):
    shown, restored, later, theirs = (recorded(user) for user in (member, member, member, outsider))
    later.shares.create(person=outsider, right="manage")
    collection = collected(member, shown)
    call(member, "POST bin/runs", runs=[shown.pk, restored.pk])
    form = re.search(r'data-call="(POST bin/delete)" data-body="(.*?)"', signed_in(member).get("/bin").text)
    call(outsider, "POST bin/runs", runs=[later.pk, theirs.pk])
    call(member, f"POST bin/runs/{restored.pk}/restore")
    call(member, f"DELETE {collection}")
    line, body = form[1], json.loads(html.unescape(form[2]))
    body["runs"].append(theirs.pk)

    question = asked(member, line, **body)
    assert question.json()["consequences"] == [f"Deletes run {shown.pk} (Run), with its files and notes."]
    assert Run.objects.count() == 4
    assert asked(member, line, question[HEADER], **body).status_code == 204
    assert (set(Run.objects.all()), Collection.objects.count()) == ({restored, later, theirs}, 1)


def test_two_open_forms_for_tags_keep_each_others_changes(member):
    line, was = f"runs/{recorded(member).pk}/tags", {"tags": ["draft", "sharp"]}
    call(member, f"PUT {line}", **was)
    call(member, f"PATCH {line}", tags=["sharp", "fig 2"], was=was)
    call(member, f"PATCH {line}", tags=["draft", "Sharp", "Cited"], was=was)
    assert call(member, f"PATCH {line}", was={}).json() == {"tags": ["cited", "fig 2", "sharp"]}
    assert "may have at most 30 tags" in call(member, f"PATCH {line}", tags=list(map(str, range(28)))).text


def test_two_open_forms_for_a_collection_keep_both_changes_or_meet_a_conflict(member):
    line = f"PATCH {collected(member, recorded(member))}"
    call(member, line, name="Figure 3", was={"name": "Figure 2"})
    call(member, line, description="Tweezers", was={"description": ""})
    assert call(member, line, name="Figure 4", was={"name": "Figure 2"}).status_code == 409
    assert Collection.objects.values_list("name", "description").get() == ("Figure 3", "Tweezers")


def test_a_new_quota_does_not_undo_a_retention_time_set_meanwhile(operator):
    call(operator, "PATCH storage/policy", retention_days=90, was={"retention_days": None})
    answer = asked(operator, "PATCH storage/policy", quota_mb=500, was={"quota_mb": None})
    assert answer.json() == {"quota_mb": 500, "retention_days": 90}


@pytest.mark.parametrize(
    ("line", "words", "model"),
    [
        ("POST runs/{run}/seal", "Seals run {run}.", Seal),
        ("POST {collection}/seal", "Seals run {run} (Run), which nobody can then delete.", Seal),
        ("DELETE runs/{run}/links/{link}", "{address} will stop working", Link),
        (
            "DELETE runs/{run}/shares/{share}",
            "outsider@example.org loses the right to see run {run}.",
            Share,
        ),
        ("PATCH storage/policy", "Moves 1 run of the whole lab to the bin now.", Policy),
    ],
)
def test_what_cannot_be_undone_is_listed_before_it_is_done(operator, outsider, line, words, model):
    run = recorded(operator)
    Entry.objects.update(kept_since=timezone.now() - timedelta(11))
    names = {
        "run": run.pk,
        "collection": collected(operator, run),
        "address": link_to(operator, f"runs/{run.pk}"),
    }
    names |= {"link": run.links.get().pk, "share": run.shares.create(person=outsider).pk}
    line, before = line.format(**names), model.objects.count()
    question = asked(operator, line, retention_days=10)
    assert words.format(**names) in " ".join(question.json()["consequences"])
    assert model.objects.count() == before
    asked(operator, line, question[HEADER], retention_days=10)
    assert model.objects.count() != before


@pytest.mark.parametrize(
    ("line", "several"),
    [
        ("Maria Rossi, Li Wei", True),
        ("Maria Rossi and Li Wei; Oxford", True),
        ("Rossi, M., Wei, L.", True),
        ("van Dam, Jo; Physics and Astronomy, Leiden", False),
        ("Maria Luisa Rossi", False),
    ],
)
def test_a_line_that_looks_like_several_authors_is_saved_only_if_it_is_confirmed(member, line, several):
    path = f"runs/{recorded(member).pk}/terms"
    answer = asked(member, f"PATCH {path}", creators=line)
    assert call(member, f"GET {path}").json()["creators"] == ("" if several else line)
    if several:
        assert "will be cited as one person" in answer.json()["consequences"][0]
        asked(member, f"PATCH {path}", answer[HEADER], creators=line)
    assert asked(member, f"PATCH {path}", licence="cc0-1.0").json()["creators"] == line
