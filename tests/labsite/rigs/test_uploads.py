import io

import h5py
import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from labsite.rigs.models import Calibration
from tests.support.people import signed_in

Y, X = (np.indices((128, 128)) - 63.5) / 64
BEAM = np.exp(-((X - 0.2) ** 2) - Y**2)


def upload(user, rig, data, to="calibration-versions", **fields):
    return (
        signed_in(user)
        .post(f"/api/v1/rigs/{rig.pk}/{to}", {"file": SimpleUploadedFile("a", data), **fields})
        .json()
    )


def test_an_uploaded_beam_is_a_version_that_changes_what_a_run_solves(hand_rig, operator):
    def solved():
        return hand_rig.work(hand_rig.submit(operator)).files.get(name="phase.png").sha256

    before = solved()
    np.save(data := io.BytesIO(), BEAM**2)
    added = upload(operator, hand_rig.rig, data.getvalue(), kind="beam", holds="intensity")
    assert (added["kind"], added["version"], added["in_use"]) == ("beam", 1, True)
    assert "the beam's intensity" in added["notes"][0]
    assert solved() != before
    assert (
        "Measured beam" in signed_in(operator).get(f"/rigs/{hand_rig.rig.pk}/calibrations/{added['id']}").text
    )


def test_one_file_of_slmsuite_is_previewed_and_then_gives_a_version_of_each_kind(hand_rig, operator):
    with h5py.File(data := io.BytesIO(), "w") as file:
        file.update(phase=X * Y, amplitude=BEAM)
    preview = upload(
        operator, hand_rig.rig, data.getvalue(), "calibration-previews", kind="slmsuite", holds=""
    )
    assert [each["title"] for each in preview["summary"]["maps"]] == ["Phase added", "Beam intensity"]
    assert "from slmsuite" in upload(operator, hand_rig.rig, data.getvalue(), kind="correction")["detail"]
    assert not Calibration.objects.filter(source="uploaded").exists()
    added = upload(operator, hand_rig.rig, data.getvalue(), kind="slmsuite")
    assert [(each["kind"], each["in_use"]) for each in (added, *added["others"])] == [
        ("correction", True),
        ("beam", True),
    ]
