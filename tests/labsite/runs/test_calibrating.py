import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from hologen.procedures import calibration_order
from labsite.rigs.calibrations import current
from labsite.rigs.models import Calibration
from labsite.runs.lifecycle import states, submit
from labsite.runs.models import Run
from labsite.runs.rig_link import round_transfer
from tests.support.bookings import call
from tests.support.files.spot_lists import DATA
from tests.support.people import signed_in


def versions(calibrations):
    return {calibration.kind: calibration.version for calibration in calibrations}


def upload(user, rig, kind, data, to="calibration-versions"):
    fields = {"kind": kind, "file": SimpleUploadedFile("vendor", data), "two_pi_level": 256}
    return signed_in(user).post(f"/api/v1/rigs/{rig.pk}/{to}", fields)


def calibrate(user, rig, procedure, **parameters):
    return call(
        user, "post", f"rigs/{rig.pk}/calibrations", {"procedure": procedure, "parameters": parameters}
    )


def withdraw(user, rig, version):
    return call(user, "patch", f"rigs/{rig.pk}/calibration-versions/{version}", {"withdrawn": True})


def png(shape, level):
    buffer = io.BytesIO()
    Image.fromarray(np.full(shape, level, np.uint8)).save(buffer, "png")
    return buffer.getvalue()


def test_the_guide_takes_a_bare_rig_to_an_even_run_one_click_at_a_time(hand_rig, operator, monkeypatch):
    monkeypatch.setattr(
        round_transfer, "LIST_BYTES", 8 * 128 * 128
    )  # As few patterns to a list as at full size.
    Calibration.objects.all().delete()
    client, url, order = signed_in(operator), f"/rigs/{hand_rig.rig.pk}", []
    page = client.get(f"{url}/calibrations")
    while step := page.context["next"]:
        started = calibrate(
            operator, hand_rig.rig, step.name, **({"steps": 60} if step.name == "twin" else {})
        ).json()
        assert hand_rig.finish(Run.objects.latest("pk")).error == ""
        page = client.get(f"/calibrations/{started['id']}", follow=True)
        assert page.context["summary"]["figures"]
        order.append(step)
    assert order == calibration_order()
    assert hand_rig.finish(hand_rig.submit(operator)).report["measured"]["uniformity"] > 0.9


def test_a_step_taken_too_early_names_the_one_that_comes_first(hand_rig, operator):
    Calibration.objects.all().delete()
    assert "needs the calibration" in calibrate(operator, hand_rig.rig, "wavefront").text


def test_only_operators_calibrate(hand_rig, member):
    assert calibrate(member, hand_rig.rig, "dark").status_code == 403
    assert withdraw(member, hand_rig.rig, current(hand_rig.rig)[0].pk).status_code == 403
    assert upload(member, hand_rig.rig, "table", b"214").status_code == 403


def test_a_run_keeps_the_versions_that_it_was_accepted_with(hand_rig, member, operator):
    calibrating, before = submit.calibrate(operator, hand_rig.rig, "dark", {}), hand_rig.submit(member)
    hand_rig.finish(calibrating)
    after = hand_rig.submit(member)
    assert [versions(run.calibrations.all())["dark"] for run in (hand_rig.finish(before), after)] == [1, 2]


def test_a_calibration_that_is_cut_short_never_becomes_current(hand_rig, operator):
    run = hand_rig.work(submit.calibrate(operator, hand_rig.rig, "wavefront", {}))
    hand_rig.answer(*hand_rig.commands())
    states.cancel(hand_rig.work(run))
    assert set(versions(current(hand_rig.rig)).values()) == {1}
    assert "was cancelled" in signed_in(operator).get(run.get_absolute_url()).text


def test_a_calibration_that_failed_offers_its_options_for_the_next_try(hand_rig, operator):
    run = submit.calibrate(operator, hand_rig.rig, "camera", {})
    states.cancel(run)
    assert 'name="parameters.search_um"' in signed_in(operator).get(run.get_absolute_url()).text
    calibrate(operator, hand_rig.rig, "camera", search_um=900)
    assert Run.objects.latest("pk").parameters == {"focus_um": None, "search_um": 900}
    assert "search_um" in calibrate(operator, hand_rig.rig, "camera", search_um=-1).text


def test_a_correction_image_reaches_the_slm_until_it_is_withdrawn(hand_rig, operator):
    def shown():
        run = hand_rig.work(hand_rig.submit(operator))
        return run.files.get(name="slm.png").sha256

    before = shown()
    added = upload(operator, hand_rig.rig, "correction", png((128, 128), 100)).json()
    assert shown() != before
    withdraw(operator, hand_rig.rig, added["id"])
    assert shown() == before


def test_an_uploaded_table_is_the_next_version_of_the_measured_one(hand_rig, operator):
    assert upload(operator, hand_rig.rig, "table", b"214\n").json()["source"] == "uploaded"
    assert versions(current(hand_rig.rig))["levels"] == 2


def test_a_preview_says_how_a_table_is_read_and_plots_it_but_stores_nothing(hand_rig, operator):
    data = (DATA / "lookup-tables/lut-pi-units.csv").read_bytes()
    preview = upload(operator, hand_rig.rig, "table", data, "calibration-previews").json()
    assert preview["columns"] == [
        {"heading": "Gray level", "used_as": "grey level"},
        {"heading": "Phase (pi)", "used_as": "phase in units of π"},
    ]
    assert preview["summary"]["curves"][-1]["series"]["grey level"][128] == 107
    assert not Calibration.objects.filter(source="uploaded").exists()
    added = upload(operator, hand_rig.rig, "table", data).json()
    assert (added["in_use"], added["columns"]) == (True, preview["columns"])


@pytest.mark.parametrize(
    ("kind", "data", "words"),
    [
        ("table", b"1\n2\nthree\n", "Row 3"),
        ("correction", png((64, 64), 0), "128 × 128"),
        ("table", b"", "no table"),
    ],
    ids=["words in a table", "another size", "empty"],
)
def test_a_bad_vendor_file_is_refused_with_its_fault(hand_rig, operator, kind, data, words):
    assert words in upload(operator, hand_rig.rig, kind, data).json()["detail"]
    assert not Calibration.objects.filter(source="uploaded").exists()


def test_calibrations_of_another_bench_are_not_used(hand_rig):
    hand_rig.connect(simulated=False)
    assert current(hand_rig.rig) == []
