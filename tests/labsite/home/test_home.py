from django.db import connection
from django.test.utils import CaptureQueriesContext

from labsite.accounts.models import User
from labsite.rigs.models import Rig
from tests.support.people import signed_in


def test_home_shows_a_newcomer_the_rig_and_what_to_do_next(hand_rig, member):
    text = signed_in(member).get("/").text
    for words in (
        hand_rig.rig.name,
        "Ready",
        "Simulated",
        "/manual/tutorials/researcher/",
        "?example=letters",
    ):
        assert words in text
    Rig.objects.update(connected=False)
    assert "Offline" in signed_in(member).get("/").text


def test_home_lists_ones_own_running_and_latest_runs(hand_rig, member, outsider):
    done, queued = hand_rig.finish(hand_rig.submit(member)), hand_rig.submit(member)
    hand_rig.submit(outsider)
    page = signed_in(member).get("/")
    assert (list(page.context["running"]), list(page.context["latest"])) == ([queued], [done])
    assert "2 runs under way or waiting" in page.text
    assert "Your first hologram" not in page.text


def test_only_an_operator_sees_what_needs_attention(hand_rig, operator, member, settings):
    settings.LOW_DISK_GB = 0

    def matters(user):
        return [(matter.words, matter.url) for matter in signed_in(user).get("/").context["matters"]]

    def sign_up(name):
        return User.objects.create(email=f"{name}@example.org", is_active=False, awaits_approval=True)

    assert matters(operator) == []
    ada, rig = sign_up("ada"), hand_rig.rig
    Rig.objects.update(connected=False, emergency_stop="pressed", token_digest="its own")
    assert matters(operator) == [
        (f"The emergency stop of {rig} is on", f"/rigs/{rig.pk}"),
        (f"{rig} is offline", f"/rigs/{rig.pk}"),
        ("ada@example.org asks to join the lab", f"/people/{ada.pk}"),
    ]
    assert matters(member) == []
    for name in ("bob", "cy", "di"):
        sign_up(name)
    assert matters(operator)[2:] == [("4 people ask to join the lab", "/people")]


def test_home_asks_no_more_and_lists_only_the_first_ten_when_many_runs_wait(
    hand_rig, member, django_assert_num_queries
):
    client, runs = signed_in(member), [hand_rig.submit(member)]
    with CaptureQueriesContext(connection) as few:
        client.get("/")
    count = len(few)
    runs += [hand_rig.submit(member) for _ in range(11)]
    with django_assert_num_queries(count):
        page = client.get("/")
    assert list(page.context["running"]) == runs[:10]
