"""Quotas, verifying and repeating, with runs that really pass through the simulated rig."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.test import Client

from hologen.analysis.agreement import Captured, agreement
from labsite.archive.seals.verifying import problems
from labsite.core import storage
from labsite.rigs.access import Unavailable
from labsite.rigs.foreign_rigs import foreign_rig
from labsite.runs import rounds
from labsite.runs.models import Run
from tests.support.apps.archive import call
from tests.support.people import signed_in


@pytest.fixture
def done(hand_rig, member):
    return hand_rig.finish(hand_rig.submit(member))


def started(response):
    assert response.status_code == 200, response.text
    return Run.objects.get(pk=response.json()["id"])


def stored(run, name):
    return Path(default_storage.path(storage.path_of(run.files.get(name=name).sha256)))


def test_a_quota_refuses_a_run_before_it_starts_and_never_after(hand_rig, member, operator):
    accepted = hand_rig.submit(member)
    assert call(member, "GET storage").json()["used_bytes"] == accepted.reserved_bytes
    call(operator, "PUT storage/policy", quota_mb=0)
    with pytest.raises(Unavailable, match="of your quota of 0 MB"):
        hand_rig.submit(member)
    assert hand_rig.finish(accepted).state == "done"
    least = sum(stored(accepted, f"plane-{plane}.tif").stat().st_size for plane in range(2))
    assert least < call(member, "GET storage").json()["used_bytes"] < accepted.reserved_bytes
    call(operator, "PUT storage/people", email=member.email, quota_mb=100)
    assert hand_rig.submit(member).state == "queued"
    assert call(operator, "GET storage/people").json()["items"][0]["own_quota_mb"] == 100


def test_verify_names_a_flipped_bit_a_lost_file_and_a_changed_record(done, member):
    call(member, f"POST runs/{done.pk}/seal")
    printed = io.StringIO()
    call_command("verify", stdout=printed)
    assert printed.getvalue().startswith("Nothing is missing or damaged.")
    frame, shown = stored(done, "plane-1.tif"), stored(done, "slm.png")
    whole = {path: path.read_bytes() for path in (frame, shown)}
    flipped = bytearray(whole[frame])
    flipped[-1000] ^= 1
    try:
        frame.write_bytes(flipped)
        with pytest.raises(CommandError, match="Problems found: 1"):
            call_command("verify", stdout=printed)
        assert f"{frame.name} is damaged: files/plane-1.tif of run {done.pk}" in printed.getvalue()
        shown.unlink()
        assert any(f"is missing: files/slm.png of run {done.pk}" in problem for problem in problems())
        assert "is damaged" in call(member, f"POST runs/{done.pk}/replay").json()["detail"]
    finally:
        for path, data in whole.items():
            path.write_bytes(data)
    done.report["measured"]["uniformity"] = 1
    done.save()
    assert list(problems()) == [f"Run {done.pk} differs from its seal in record.json."]


def test_a_replay_sends_the_stored_frame_with_no_second_correction(hand_rig, member):
    original = hand_rig.finish(hand_rig.submit(member, feedback=2))
    last = original.rounds.latest("number")
    shown = rounds.get_levels(last.patterns[0])
    assert not np.array_equal(rounds.calibration_of(original).shown(shown), shown)
    replay = hand_rig.work(started(call(member, f"POST runs/{original.pk}/replay")))
    (command,) = hand_rig.commands()
    assert np.array_equal(command.patterns[0], shown)
    assert command.captures[0].exposure_ms == last.captures[0]["exposure_ms"]
    hand_rig.answer(command)
    assert hand_rig.finish(replay).state == "done"
    against = call(member, f"GET runs/{replay.pk}/repeat").json()
    assert (against["original"], against["same_frame"]) == (original.pk, True)
    assert against["agreement"]["spot_change"] < 0.02
    for plane in against["agreement"]["planes"]:
        assert plane["correlation"] > 0.99
        assert plane["light_ratio"] == pytest.approx(1, abs=0.03)
    assert "A replay of" in signed_in(member).get(f"/runs/{replay.pk}").text


def test_the_same_counts_in_twice_the_exposure_are_half_the_light(done):
    frames, setup = rounds.last_frames(done), rounds.calibration_of(done)
    longer = [replace(frame, exposure_ms=2 * frame.exposure_ms) for frame in frames]
    result = agreement(done.target, Captured(frames, setup), Captured(longer, setup))
    assert result.spot_change == pytest.approx(0, abs=1e-3)
    for plane in result.planes:
        assert (plane.correlation, plane.light_ratio) == pytest.approx((1, 0.5), abs=1e-3)


def test_solving_again_uses_todays_calibration_and_lists_what_differs(done, hand_rig, member):
    same = hand_rig.finish(started(call(member, f"POST runs/{done.pk}/solve-again")))
    against = call(member, f"GET runs/{same.pk}/repeat").json()
    assert (against["differences"], against["same_phase"]) == ([], True)
    hand_rig.rig.calibrations.filter(kind="wavefront").update(withdrawn=True)
    other = hand_rig.finish(started(call(member, f"POST runs/{done.pk}/solve-again")))
    changed = call(member, f"GET runs/{other.pk}/repeat").json()
    assert "Calibration: Beam profile and wavefront" in [row["what"] for row in changed["differences"]]
    assert not changed["same_frame"]
    assert changed["agreement"]["planes"][0]["correlation"] < against["agreement"]["planes"][0]["correlation"]


def test_repeating_needs_the_right_and_for_an_imported_run_a_rig_with_its_optics(done, hand_rig, outsider):
    share, client = done.shares.create(person=outsider), signed_in(outsider)
    assert "Run again" not in client.get(f"/runs/{done.pk}").text
    for action, body in {"solve-again": {}, "sweep": {}, "notes": {"text": "Mine"}}.items():
        assert call(outsider, f"POST runs/{done.pk}/{action}", **body).status_code == 403
    share.right = "annotate"
    share.save()
    done.imported, done.rig = True, foreign_rig("Far bench", True, done.bench)
    done.save()
    line = f"POST runs/{done.pk}/replay"
    assert "Choose one of this lab's rigs" in call(outsider, line).json()["detail"]
    assert call(outsider, line, rig=done.rig_id).status_code == 404
    replay = started(call(outsider, line, rig=hand_rig.rig.pk))
    assert (replay.owner, replay.imported) == (outsider, False)
    done.bench["optics"]["wavelength_nm"] = 1064
    done.save()
    assert "was made for other optics" in call(outsider, line, rig=hand_rig.rig.pk).json()["detail"]


def test_a_links_page_has_the_report_and_none_of_the_notes_or_tags(done, member):
    call(member, f"POST runs/{done.pk}/notes", text="Between us")
    call(member, f"PUT runs/{done.pk}/tags", tags=["hush"])
    citation = call(member, f"POST runs/{done.pk}/links").json()["citation"]
    text = Client().get("/shared/" + citation["url"].split("/")[-1]).text
    assert all(words in text for words in (citation["text"], "Simulated rig", "Uniformity"))
    assert not any(words in text for words in ("Between us", "hush", "<form", "/api/v1/"))
