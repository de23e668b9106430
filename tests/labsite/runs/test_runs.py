import hashlib
import io
import json
from unittest.mock import patch

import numpy as np
import pytest
import tifffile
from PIL import Image

from hardware.messages import Done, Failed, Stop
from hologen.target import Target
from labsite.designs.versions import create_design
from labsite.rigs.models import Rig
from labsite.runs import tasks
from labsite.runs.lifecycle import states, submit
from labsite.runs.models import Run
from tests.support.lab import TARGET
from tests.support.people import signed_in


def post_run(user, rig, target=TARGET, **fields):
    body = {"design": create_design(user, target).pk, "rig": rig.pk, **fields}
    return signed_in(user).post("/api/v1/runs", body, content_type="application/json")


def test_a_run_keeps_what_went_to_the_slm_and_what_came_from_the_camera(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    (command,) = hand_rig.commands()
    frames = list(hand_rig.frames(command))
    for message in [*frames, Done(id=command.id)]:
        hand_rig.dispatcher.hear(message)
    client, url = signed_in(member), f"/api/v1/runs/{hand_rig.work(run).pk}"
    answer = client.get(url).json()
    assert (answer["state"], answer["simulated"], answer["error"]) == ("done", True, None)
    files = {file["name"]: client.get(f"{url}/files/{file['name']}").getvalue() for file in answer["files"]}
    assert all(hashlib.sha256(files[file["name"]]).hexdigest() == file["sha256"] for file in answer["files"])
    assert {"phase.png", "spots.csv"} < set(files)
    assert np.array_equal(Image.open(io.BytesIO(files["slm.png"])), command.patterns[0])
    with tifffile.TiffFile(io.BytesIO(files["plane-1.tif"])) as tiff:
        assert np.array_equal(tiff.asarray(), frames[1].pixels)
        assert json.loads(tiff.pages[0].description)["simulated"] is True
    assert len(answer["calibrations"]) == 6


@pytest.mark.parametrize("path", ["", "/files/phase.png"])
def test_a_run_is_private_to_its_owner(hand_rig, member, outsider, operator, path):
    url = f"/api/v1/runs/{hand_rig.work(hand_rig.submit(member)).pk}{path}"
    answers = [signed_in(user).get(url).status_code for user in (outsider, operator, member)]
    assert answers == [404, 404, 200]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"target": Target.from_rows([(3100, 0, 0)])}, "Spot 1 (x = 3,100 µm)"),
        ({"target": Target(name="Empty", planes=())}, "no "),
        ({"method": "magic"}, "Choose from network"),
        ({"seed": -1}, "seed"),
        ({"feedback": 1000}, "rounds"),
        ({"feedback": 2, "scan": {}}, "either"),
        ({"averages": 0}, "average"),
        ({"scan": {"spot": 9}}, "no spot 9"),
        ({"feedbak": 2}, "feedbak"),
    ],
)
def test_a_bad_request_is_refused_by_name_and_the_design_is_kept(hand_rig, member, fields, words):
    response = post_run(member, hand_rig.rig, **fields)
    assert response.status_code == 422
    assert words in response.json()["detail"]
    assert (Run.objects.count(), member.designs.count()) == (0, 1)


def test_an_offline_rig_is_refused_by_name(hand_rig, member):
    hand_rig.dispatcher.close()
    response = post_run(member, hand_rig.rig)
    assert response.status_code == 409
    assert "Simulated bench is offline" in response.json()["detail"]


def test_accepted_runs_reserve_their_disk_space(hand_rig, member):
    room = 1.5 * hand_rig.submit(member).reserved_bytes
    with patch("shutil.disk_usage") as usage:
        usage.return_value.free = room
        assert "make room" in post_run(member, hand_rig.rig).json()["detail"]


def test_one_person_cannot_queue_without_end(hand_rig, member, monkeypatch):
    monkeypatch.setattr(submit, "MAX_UNFINISHED", 1)
    assert [post_run(member, hand_rig.rig).status_code for _ in range(2)] == [200, 409]


def test_cancelling_a_capture_stops_the_rig_and_keeps_the_frames_so_far(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    first, second = hand_rig.frames(*hand_rig.commands())
    hand_rig.dispatcher.hear(first)
    states.cancel(run)
    assert hand_rig.dispatcher.hear(second) == [Stop()]
    assert (run.state, run.holds_rig_until) == ("cancelled", None)
    assert "was cancelled" in run.error
    assert [file.name for file in run.files.filter(name__startswith="plane")] == ["plane-0.tif"]


@pytest.mark.parametrize("end", [states.cancel, lambda run: states.end(run, "failed", "The link was lost.")])
def test_feedback_that_ends_early_keeps_the_phase_that_its_planes_show(hand_rig, member, end):
    run = hand_rig.work(hand_rig.submit(member, feedback=3))
    hand_rig.answer(*hand_rig.commands())
    finished = dict(run.files.values_list("name", "sha256"))
    hand_rig.work(run)
    hand_rig.dispatcher.hear(next(hand_rig.frames(*hand_rig.commands())))
    assert dict(run.files.values_list("name", "sha256")) != finished
    end(run)
    assert dict(run.files.values_list("name", "sha256")) == finished


def test_a_call_by_the_wrong_method_is_told_the_right_one(db, client):
    answer = client.get("/api/v1/runs/1/cancel")
    assert (answer.status_code, answer["Allow"]) == (405, "POST")
    assert answer.json() == {"detail": "This call takes POST, not GET."}


def test_cancelling_interrupts_the_solver(hand_rig, member):
    run = hand_rig.submit(member)

    def endless(*args, progress, **kwargs):
        states.cancel(run)
        while True:
            progress(type("Progress", (), {"passes": 1, "efficiency": 0.5, "uniformity": 0.5}))

    with patch("hologen.solve", endless):
        assert hand_rig.work(run).state == "cancelled"


def test_a_finished_run_cannot_be_cancelled(hand_rig, member):
    run = hand_rig.finish(hand_rig.submit(member))
    assert "already ended" in signed_in(member).post(f"/api/v1/runs/{run.pk}/cancel").json()["detail"]
    assert hand_rig.work(run).state == "done"


def test_a_task_that_is_delivered_twice_works_once(hand_rig, member):
    run = hand_rig.submit(member)
    tasks.solve()
    tasks.solve()
    tasks.analyse()
    assert (hand_rig.work(run).state, run.rounds.count()) == ("waiting", 1)


def test_a_device_failure_ends_the_run_with_the_rigs_reason_and_the_next_run_goes_on(hand_rig, member):
    first, second = (hand_rig.work(hand_rig.submit(member)) for _ in range(2))
    (command,) = hand_rig.commands()
    hand_rig.dispatcher.hear(Failed(id=command.id, cause="device", reason="The stage did not arrive."))
    assert hand_rig.work(first).error == "A device failed. The stage did not arrive."
    assert hand_rig.finish(second).state == "done"


def test_a_rig_that_leaves_out_a_frame_fails_the_run(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    _, second = hand_rig.frames(*hand_rig.commands())
    assert hand_rig.dispatcher.hear(second) == [Stop()]
    assert "out of turn" in hand_rig.work(run).error


def test_permission_is_checked_again_when_the_turn_comes(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    Rig.objects.update(operators_only=True)
    assert hand_rig.commands() == []
    assert "Permission" in hand_rig.work(run).error


def test_a_hologram_is_never_shown_on_other_optics_than_it_was_solved_for(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member))
    hand_rig.connect(optics=hand_rig.bench.description.optics.model_copy(update={"wavelength_nm": 633}))
    assert hand_rig.commands() == []
    assert "optics" in hand_rig.work(run).error


def test_feedback_keeps_the_rig_between_its_rounds_and_names_the_last(hand_rig, member, outsider):
    run = hand_rig.work(hand_rig.submit(member, feedback=2))
    hand_rig.work(hand_rig.submit(outsider))
    hand_rig.answer(*hand_rig.commands())
    assert hand_rig.commands() == []
    assert hand_rig.finish(run).state == "done"
    assert [row.figures["round"] for row in run.rounds.all() if row.figures] == [0, 1, 2]
    assert run.files.get(name="phase.png").sha256 == run.rounds.last().hologram["sha256"]
    assert run.files.get(name="plane-0.tif").sha256 == run.rounds.last().frames.get(plane=0).sha256
    assert len(hand_rig.commands()) == 1


def test_a_z_scan_with_averaging_keeps_cropped_frames_and_can_be_repeated(hand_rig, member):
    run = hand_rig.finish(hand_rig.submit(member, scan={"steps": 7}, averages=2))
    assert [view["title"] for view in run.result["maps"]] == ["x–z view", "y–z view"]
    assert run.rounds.last().frames.filter(plane=None).count() == 7
    assert submit.submit(member, run.rig, run.design_version, run.options).parameters == run.parameters
