"""Sorting the lists, and acting on many of their rows at once."""

import re

import pytest

from labsite.archive.models import Collection, Tag
from labsite.rigs.models import Rig
from tests.support.apps.archive import call, collected, found, recorded
from tests.support.people import signed_in


def tags_of(*runs):
    return [[tag.name for tag in run.tags.all()] for run in runs]


def ticks(user, address, kind="run"):
    """The rows of a page that can be ticked, from the top."""
    return list(map(int, re.findall(rf'name="{kind}" value="(\d+)"', signed_in(user).get(address).text)))


def test_each_column_sorts_by_what_it_prints(member):
    here = recorded(member, "beta", method="gs").pk
    elsewhere = {"imported": True, "origin": {"author": "Zernike"}, "created_at": "2020-01-01T00:00Z"}
    zernike = recorded(member, "Alpha", method="wgs", rig=Rig.objects.create(name="attic"), **elsewhere).pk
    upwards = {"name": [zernike, here], "method": [here, zernike], "owner": [here, zernike]}
    for column, runs in (upwards | {"rig": [zernike, here], "date": [zernike, here]}).items():
        assert (found(member, f"order={column}"), found(member, f"order=-{column}")) == (runs, runs[::-1])
    path = collected(member, *member.runs.all())
    assert ticks(member, f"/{path}?order=-name") == [here, zernike]
    page = signed_in(member).get("/runs?order=name&page=1").text
    assert '<th aria-sort="ascending"><a class="sort" href="?order=-name">Run</a>' in page
    call(member, "POST bin/runs", runs=[here, zernike])
    assert ticks(member, "/bin?order=method") == [here, zernike]


def test_collections_sort_by_how_many_runs_a_person_sees_in_them(member, outsider):
    own, hidden = recorded(member), [recorded(outsider), recorded(outsider)]
    few, one = (member.collections.create(name=name) for name in ("few", "one"))
    few.runs.add(*hidden)
    one.runs.add(own)
    assert ticks(member, "/collections?order=-runs", "collection") == [one.pk, few.pk]
    assert ticks(member, "/collections?order=runs", "collection") == [few.pk, one.pk]


def test_all_that_match_gain_and_lose_tags_and_keep_their_others(member):
    first, second, other = recorded(member, "Ring"), recorded(member, "Ring"), recorded(member, "Cube")
    call(member, f"PUT runs/{first.pk}/tags", tags=["draft", "sharp"])
    call(member, f"POST runs/{first.pk}/notes", text="Realigned")
    ids = call(member, "GET search/ids?q=ring").json()["runs"]
    change = {"runs": ids, "add": [" Fig  3"], "remove": ["Draft"]}
    assert [call(member, "POST tags", **change).json()["changed"] for _ in range(2)] == [2, 0]
    assert tags_of(first, second, other) == [["fig 3", "sharp"], ["fig 3"], []]
    searches = [found(member, f"q={words}") for words in ("fig", "draft", "ring+sharp+realigned")]
    assert searches == [[second.pk, first.pk], [], [first.pk]]


def test_more_matches_than_can_be_selected_are_refused_and_not_cut_short(member, monkeypatch):
    monkeypatch.setattr("labsite.archive.api.MOST_SELECTED", 1)
    recorded(member), recorded(member)
    assert "2 runs match, but you can select at most 1" in call(member, "GET search/ids").json()["detail"]


@pytest.mark.parametrize(
    ("right", "add", "refusal"),
    [
        ("see", ["new"], "You do not have the right to annotate run {theirs}, so nothing was changed."),
        ("annotate", ["x" * 51], "has 51 characters. Shorten it to 50 or fewer."),
        ("annotate", ["a, b"], "“a, b” has a comma."),
        ("annotate", list(map(str, range(30))), "Run {theirs} would have 31 tags."),
        ("annotate", [" "], "Name a tag to add"),
    ],
)
def test_if_one_run_cannot_be_tagged_none_is(member, outsider, right, add, refusal):
    own, theirs = recorded(member), recorded(outsider)
    theirs.shares.create(person=member, right=right)
    theirs.tags.create(name="old")
    answer = call(member, "POST tags", runs=[own.pk, theirs.pk], add=add)
    assert refusal.format(theirs=theirs.pk) in answer.json()["detail"]
    assert Tag.objects.count() == 1


def test_runs_and_collections_go_to_the_bin_and_come_back_together(member, outsider):
    run, theirs = recorded(member), recorded(outsider)
    ids = [call(member, "POST collections", name=name, runs=[run.pk]).json()["id"] for name in "ab"]
    call(member, f"POST collections/{ids[0]}/shares", email=outsider.email)
    assert call(outsider, "POST bin/collections", collections=ids[:1]).status_code == 403
    call(outsider, "POST bin/runs", runs=[theirs.pk])
    call(member, "POST bin/collections", collections=ids)
    assert (found(outsider), call(member, "GET collections").json()["count"]) == ([], 0)
    call(member, "POST bin/runs", runs=[run.pk])
    answer = call(member, "POST bin/restore", runs=[run.pk, theirs.pk], collections=ids)
    assert answer.json() == {"passed_over": 1}
    assert found(outsider) == [run.pk]
    call(member, f"POST collections/{ids[1]}/seal")
    assert "“b” is sealed" in call(member, "POST bin/collections", collections=ids).json()["detail"]
    assert not Collection.objects.exclude(binned_at=None).exists()


def test_a_new_collection_is_not_made_if_one_of_its_runs_is_refused(member, outsider):
    assert call(member, "POST collections", name="Mine", runs=[recorded(outsider).pk]).status_code == 404
    assert not Collection.objects.exists()
