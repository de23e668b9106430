import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from hardware.messages import Stop
from labsite.console import holding
from labsite.rigs.access import Unavailable
from labsite.rigs.models import Rig
from labsite.rigs.practice import practice_rig
from labsite.runs.lifecycle.recovery import tick
from labsite.runs.models import Run
from labsite.runs.phases import uploads
from labsite.serving import embedded
from tests.support.apps.timetables import book_in
from tests.support.bookings import call, consequences, slot, told
from tests.support.people import signed_in

RETIRE = {"retired": True}


def retire(user, rig, retired=True):
    return call(user, "patch", f"rigs/{rig.pk}", {"retired": retired})


def test_retiring_asks_first_then_darkens_the_rig_and_tells_the_owners_of_runs(hand_rig, member, operator):
    runs = [hand_rig.work(hand_rig.submit(member)), hand_rig.submit(member)]
    hand_rig.commands()
    path = f"rigs/{hand_rig.rig.pk}"
    assert f"Cancels 2 unfinished runs of {member}." in consequences(operator, "patch", path, RETIRE)
    assert (hand_rig.commands(), told(member), Rig.objects.get().retired) == ([], [], False)
    consequences(operator, "patch", path, RETIRE, agree=True)
    assert hand_rig.commands() == [Stop()]
    assert [hand_rig.work(run).state for run in runs] == ["cancelled"] * 2
    assert told(member) == ["Simulated bench has been retired"]
    retire(operator, hand_rig.rig, False)
    assert hand_rig.commands() == []
    assert hand_rig.submit(member).state == "queued"


def test_a_retired_rig_takes_the_console_away_and_refuses_runs_and_holds(hand_rig, member, operator):
    holding.take(member, hand_rig.rig.pk, "mine")
    hand_rig.dispatcher.admit_console("mine")
    retire(operator, hand_rig.rig)
    assert (hand_rig.commands(), len(told(member))) == ([Stop()], 1)
    for act in (
        lambda: hand_rig.submit(member),
        lambda: holding.take(member, hand_rig.rig.pk, "mine"),
        lambda: uploads.begin(member, Rig.objects.get(), []),
    ):
        with pytest.raises(Unavailable, match="has been retired"):
            act()


def test_a_retired_rig_takes_no_calibration(hand_rig, operator):
    rig, client = hand_rig.rig, signed_in(operator)
    retire(operator, rig)
    table = {"kind": "table", "file": SimpleUploadedFile("maker.lut", b"214")}
    uploaded = client.post(f"/api/v1/rigs/{rig.pk}/calibration-versions", table)
    measured = call(operator, "post", "runs", {"rig": rig.pk, "procedure": "dark"})
    assert ["has been retired" in answer.json()["detail"] for answer in (uploaded, measured)] == [True, True]
    assert client.get(f"/rigs/{rig.pk}/procedures").url == rig.get_absolute_url()


def test_a_prepared_run_goes_with_the_rig_and_its_booking_takes_no_other(hand_rig, member, operator):
    booking = book_in(member, hand_rig.rig, 7200)
    run = hand_rig.submit(member, booking=booking)
    retire(operator, hand_rig.rig)
    assert hand_rig.work(run).state == "cancelled"
    again = {"rig": hand_rig.rig.pk, "design": run.design_version.design_id, "booking": booking.pk}
    assert "has not ended" in call(member, "post", "runs", again).json()["detail"]


def test_retiring_a_real_rig_says_that_its_laser_stays_on(hand_rig, operator):
    Rig.objects.update(simulated=False)
    asked = consequences(operator, "patch", f"rigs/{hand_rig.rig.pk}", RETIRE)
    assert "does not switch the laser off" in asked[1]


def test_a_run_accepted_just_as_its_rig_was_retired_is_cancelled_too(hand_rig, member, operator):
    run = hand_rig.submit(member)
    retire(operator, hand_rig.rig)
    Run.objects.update(state="waiting", finished_at=None)
    tick()
    assert hand_rig.work(run).state == "cancelled"


@pytest.mark.slow
def test_a_retired_rig_is_offered_nowhere_but_its_records_still_open(hand_rig, member, operator):
    run, rig, client = hand_rig.work(hand_rig.submit(member)), hand_rig.rig, signed_in(member)
    hand_rig.answer(*hand_rig.commands())
    retire(operator, rig)
    assert hand_rig.work(run).state == "done"
    assert client.get("/api/v1/rigs").json()["items"] == []
    assert client.get("/api/v1/rigs?with_retired=true").json()["items"][0]["retired"]
    for path in ("/runs/upload", "/calendar"):
        assert "Simulated bench" not in client.get(path).text
    records = [page.get_absolute_url() for page in (run, rig, rig.calibrations.first())]
    for path in (*records, "/runs", f"/rigs/{rig.pk}/calibrations", f"/rigs/{rig.pk}/quality"):
        assert "Simulated bench" in client.get(path).text, path
    assert embedded.simulated_rig().retired


def test_retiring_cancels_bookings_and_empties_the_wait_list(desk, member, outsider, operator):
    desk.book(member, 10, 11)
    assert call(outsider, "post", "wait-list", {"rig": desk.rig.pk, **slot(10, 11)}).status_code < 300
    asked = consequences(operator, "patch", f"rigs/{desk.rig.pk}", RETIRE, agree=True)
    assert any(str(member) in sentence for sentence in asked)
    assert (desk.standing(), desk.rig.wishes.count()) == ([], 0)
    assert told(member)
    assert told(outsider)
    assert "retired" in desk.post(operator, 12, 13).json()["detail"]
    assert (
        "retired" in call(operator, "post", f"rigs/{desk.rig.pk}/maintenance", slot(12, 13)).json()["detail"]
    )


def test_the_practice_bench_cannot_be_retired(db, operator):
    assert "homework" in retire(operator, practice_rig()).json()["detail"]


def test_starting_the_realistic_bench_brings_it_back(db, operator):
    call(operator, "post", "rigs/realistic")
    assert retire(operator, Rig.objects.get()).json()["switched_off"]
    assert not call(operator, "post", "rigs/realistic").json()["retired"]
