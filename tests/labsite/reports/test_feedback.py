import io

import numpy as np
import pytest

from hologen.procedures.feedback import spots
from labsite.runs import files
from labsite.runs.models import Run


def test_feedback_that_spoils_the_spots_ends_on_its_first_hologram(hand_rig, member, monkeypatch):
    monkeypatch.setattr(spots, "_correction", lambda found, due, uncertainty: np.linspace(0.5, 2, len(due)))
    run = hand_rig.finish(hand_rig.submit(member, feedback=1))
    first, spoilt, last = (row.hologram["sha256"] for row in run.rounds.all() if row.hologram)
    assert run.files.get(name="phase.png").sha256 == first == last != spoilt
    assert run.report["measured"]["uniformity"] > 0.9


def test_a_run_is_solved_on_from_a_persons_own_measurement(hand_rig, member, client):
    client.force_login(member)
    first = hand_rig.finish(hand_rig.submit(member))
    assert f'data-call="POST runs/{first.pk}/feedback"' in client.get(f"/runs/{first.pk}").text

    def send(measured):
        return client.post(f"/api/v1/runs/{first.pk}/feedback", {"measured": measured}, "application/json")

    count = first.report["spots"]
    assert f"has {count} spots" in send([1] * (count + 1)).text
    run = hand_rig.finish(Run.objects.get(pk=send([1.8, *[1] * (count - 1)]).json()["id"]))
    before, after = (
        np.genfromtxt(io.BytesIO(files.read(each, "spots.csv")), delimiter=",", names=True)["measured_power"]
        for each in (first, run)
    )
    assert after[0] / before[0] / np.mean(after[1:] / before[1:]) == pytest.approx(1 / 1.8, rel=0.1)
    assert client.get(f"/api/v1/runs/{run.pk}").json()["warnings"] == []
    assert "Corrected from" in client.get(f"/runs/{run.pk}").text
    assert (
        client.post(f"/api/v1/runs/{run.pk}/solve-again", {}, "application/json").json()["procedure"]
        == "capture"
    )
