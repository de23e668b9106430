from datetime import timedelta
from functools import partial
from unittest.mock import patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from hardware.messages import Heartbeat, Stop
from labsite.accounts.auth.tokens import digest
from labsite.accounts.models import Mail
from labsite.rigs.access import Unavailable
from labsite.rigs.connection import Replaced
from labsite.rigs.models import Rig
from labsite.runs.lifecycle import ending
from labsite.runs.lifecycle.recovery import tick
from labsite.runs.lifecycle.submit import calibrate
from tests.support.apps.timetables import train
from tests.support.bookings import call, told
from tests.support.people import signed_in

ACTIONS = {
    "new-token": ("post", "/token", {}),
    "revoke-token": ("delete", "/token", {}),
    "open": ("patch", "", {"operators_only": False}),
    "restrict": ("patch", "", {"operators_only": True}),
    "attend": ("patch", "", {"attended": True}),
    "rename": ("patch", "", {"name": "Mine"}),
    "retire": ("patch", "", {"retired": True}),
    "bring-back": ("patch", "", {"retired": False}),
    "clear-stop": ("post", "/clear-stop", {}),
}


def act(user, rig, action, stop=""):
    method, path, body = ACTIONS[action]
    response = call(user, method, f"rigs/{rig.pk}{path}", body or {"emergency_stop": stop})
    rig.refresh_from_db()
    return response


def listed(user):
    return [rig["name"] for rig in signed_in(user).get("/api/v1/rigs").json()["items"]]


def test_a_new_rig_is_for_operators_until_one_opens_it(operator, member):
    assert call(member, "post", "rigs", {"name": "Bench"}).status_code == 403
    token = call(operator, "post", "rigs", {"name": "Bench"}).json()["token"]
    rig = Rig.objects.get(token_digest=digest(token))
    assert (listed(operator), listed(member)) == (["Bench"], [])
    assert signed_in(member).get(f"/rigs/{rig.pk}").status_code == 404
    assert token not in act(operator, rig, "open").text
    assert listed(member) == ["Bench"]


def test_an_operator_sets_a_rig_up_through_the_api(db, operator, member):
    call = partial(signed_in(operator).generic, content_type="application/json")
    made, twin = (call("POST", "/api/v1/rigs", '{"name": "Bench"}').json() for _ in range(2))
    assert "already exists" in twin["detail"]
    path = f"/api/v1/rigs/{made['id']}"
    assert (Rig.objects.get().token_digest, listed(member)) == (digest(made["token"]), [])
    assert call("PATCH", path, '{"operators_only": false, "attended": true}').json()["attended"]
    assert listed(member) == ["Bench"]
    assert digest(call("POST", f"{path}/token").json()["token"]) == Rig.objects.get().token_digest
    call("DELETE", f"{path}/token")
    assert Rig.objects.get().token_digest == ""
    assert call("GET", f"{path}/calibration-versions").json()["items"] == []


def test_a_makers_table_is_uploaded_and_withdrawn_through_the_api(hand_rig, operator):
    client, path = signed_in(operator), f"/api/v1/rigs/{hand_rig.rig.pk}/calibration-versions"
    added = client.post(path, {"kind": "table", "file": SimpleUploadedFile("maker.lut", b"214")}).json()
    assert (added["version"], added["source"], added["in_use"]) == (2, "uploaded", True)
    client.patch(f"{path}/{added['id']}", {"withdrawn": True}, content_type="application/json")
    rows = [row for row in client.get(path).json()["items"] if row["kind"] == added["kind"]]
    assert [(row["version"], row["in_use"]) for row in rows] == [(2, False), (1, True)]


@pytest.mark.parametrize("action", ACTIONS)
def test_a_member_cannot_do_an_operators_work(hand_rig, member, action):
    before = Rig.objects.values().get()
    assert act(member, hand_rig.rig, action).status_code == 403
    assert Rig.objects.values().get() == before


@pytest.mark.parametrize("action", ["revoke-token", "new-token"])
def test_a_worker_is_cut_off_when_its_token_ends(hand_rig, operator, action):
    assert "keeps its token" in act(operator, hand_rig.rig, action).text
    Rig.objects.update(embedded=False)
    act(operator, hand_rig.rig, action)
    assert not hand_rig.rig.online
    with pytest.raises(Replaced):
        hand_rig.commands()


def test_only_the_newest_connection_speaks_for_a_rig(hand_rig):
    old = hand_rig.dispatcher
    hand_rig.connect()
    with pytest.raises(Replaced):
        old.review(heard=True)
    old.close()
    assert Rig.objects.get().online


def test_a_silent_rig_is_offline(hand_rig, monkeypatch):
    monkeypatch.undo()  # The fixture's long patience
    Rig.objects.update(seen_at=timezone.now() - timedelta(seconds=11))
    assert not Rig.objects.get().online


def test_a_simulated_rig_that_turns_real_is_for_operators_again(hand_rig, member):
    hand_rig.connect(simulated=False)
    assert listed(member) == []


@pytest.mark.parametrize("shutter", ["none", "commanded"])
def test_a_real_rig_whose_shutter_does_not_close_by_itself_runs_only_attended(hand_rig, operator, shutter):
    hand_rig.connect(simulated=False, shutter=shutter)
    train(operator)
    with pytest.raises(Unavailable, match="never runs unattended"):
        hand_rig.submit(operator)
    act(operator, hand_rig.rig, "attend")
    run = hand_rig.work(hand_rig.submit(operator))
    assert len(hand_rig.commands()) == 1
    Rig.objects.update(attended_until=timezone.now())
    assert hand_rig.commands() == [Stop()]
    assert "never runs unattended" in hand_rig.work(run).error


def test_a_real_rig_whose_shutter_closes_by_itself_runs_unattended(hand_rig, operator):
    hand_rig.connect(simulated=False, shutter="self_closing")
    train(operator)
    assert hand_rig.submit(operator).simulated is False


def test_a_stop_ends_every_run_and_rides_on_each_heartbeat_until_an_operator_clears_it(
    hand_rig, member, operator
):
    in_hand, queued = hand_rig.work(hand_rig.submit(member)), hand_rig.submit(member)
    hand_rig.commands()
    stop = signed_in(member).post(f"/api/v1/rigs/{hand_rig.rig.pk}/stop").json()["emergency_stop"]
    assert hand_rig.dispatcher.review(heard=True) == [Heartbeat(emergency_stop=stop), Stop()]
    assert all("emergency stop" in hand_rig.work(run).error for run in (in_hand, queued))
    hand_rig.connect()
    assert hand_rig.dispatcher.review(heard=True) == [Heartbeat(emergency_stop=stop)]
    with pytest.raises(Unavailable, match="emergency stop"):
        hand_rig.submit(member)
    act(operator, hand_rig.rig, "clear-stop", stop=stop)
    hand_rig.report(emergency_stop=stop)  # Sent before the rig heard of the clearing.
    assert hand_rig.dispatcher.review(heard=True) == [Heartbeat(cleared_stop=stop)]


def test_a_stop_raised_at_the_bench_is_latched_on_the_site(hand_rig, member):
    hand_rig.report(emergency_stop="at-the-bench")
    hand_rig.report()
    assert "at the rig PC" in signed_in(member).get(hand_rig.rig.get_absolute_url()).text


@pytest.mark.parametrize("at_the_bench", [False, True])
def test_operators_are_told_of_a_stop_once_by_notice_and_mail(
    hand_rig, member, operator, settings, at_the_bench
):
    settings.SENDS_MAIL = True
    if at_the_bench:
        hand_rig.report(emergency_stop="at-the-bench")
    for _ in range(2):
        ending.raise_stop(member, hand_rig.rig)
        tick()
    assert (told(operator), told(member)) == (["Emergency stop on Simulated bench"], [])
    assert ("at the rig PC" if at_the_bench else f"by {member}") in Mail.objects.get(user=operator).body


def test_a_failure_to_tell_leaves_the_stop_on_and_is_tried_again(hand_rig, member, operator):
    with patch("labsite.rigs.stop_notices.tell_operators", side_effect=RuntimeError) as telling:
        ending.raise_stop(member, hand_rig.rig)
        assert not telling.called
        tick()
    assert hand_rig.dispatcher.review(heard=True)[0].emergency_stop
    assert told(operator) == []
    act(operator, hand_rig.rig, "clear-stop", stop=hand_rig.rig.emergency_stop)
    assert (hand_rig.rig.emergency_stop, len(told(operator))) == ("", 1)


def test_every_page_of_a_rig_has_one_stop_and_a_live_state(hand_rig, operator):
    rig = hand_rig.rig
    tabs = ["", "/console", "/calibrations", "/procedures", "/settings", "/queue"]
    pages = [rig.calibrations.first(), calibrate(operator, rig, "dark", {})]
    for path in [f"/rigs/{rig.pk}{tab}" for tab in tabs] + [page.get_absolute_url() for page in pages]:
        text = signed_in(operator).get(path).text
        assert text.count(f'data-call="POST rigs/{rig.pk}/stop"') == 1, path
        assert 'id="rig-state"' in text, path


def test_a_calibration_is_listed_by_its_title(hand_rig, member):
    assert (
        "Grey level to phase, version 1"
        in signed_in(member).get(f"/rigs/{hand_rig.rig.pk}/calibrations").text
    )


def test_an_old_page_cannot_clear_a_newer_stop(hand_rig, operator):
    ending.raise_stop(operator, hand_rig.rig)
    assert "has changed" in act(operator, hand_rig.rig, "clear-stop", stop="earlier").text
    assert hand_rig.rig.emergency_stop


def test_alignment_mode_is_shown_and_holds_runs_back_until_it_ends(hand_rig, member):
    hand_rig.work(hand_rig.submit(member))
    hand_rig.report(aligning=True)
    assert "Alignment mode" in signed_in(member).get("/rigs").text
    assert hand_rig.commands() == []
    with pytest.raises(Unavailable, match="alignment mode"):
        hand_rig.submit(member)
    hand_rig.report()
    assert len(hand_rig.commands()) == 1
