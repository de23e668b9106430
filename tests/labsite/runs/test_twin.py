import html
import io
import json
import re
from unittest.mock import patch

import numpy as np
import pytest
import torch
from django.core.management import call_command
from PIL import Image

from hardware.rigfile import SMALL
from hardware.simulator.bench import SimulatedBench
from hologen.procedures import FitProgress
from hologen.procedures.bench.patterns import Pattern
from labsite.core import storage
from labsite.designs import tasks
from labsite.rigs.calibrations import setup_of
from labsite.runs import files
from labsite.runs.lifecycle import states, steps, submit
from labsite.runs.models import Run
from tests.support.bookings import call
from tests.support.files.archives import exported, files_of, send
from tests.support.lab import TARGET, TARGET_FILE
from tests.support.people import signed_in

REAL_SLM = {"crosstalk_x_px": (0.21, 0.3), "crosstalk_y_px": (0.23, 0.17), "fine_sampling": True}


def start(user, rig, procedure, **parameters):
    answer = call(user, "post", "runs", {"rig": rig.pk, "procedure": procedure, "parameters": parameters})
    assert answer.status_code == 200, answer.text
    return Run.objects.get(pk=answer.json()["id"])


def preview(user, rig, **order):
    order |= {"target": TARGET_FILE, "rig": rig.pk, "method": "wgs"}
    with patch.object(tasks.preview, "delay", tasks.preview):
        return call(user, "post", "drafts/previews/tab", order).json()


def pixels(png):
    return np.array(Image.open(io.BytesIO(png)))


def test_a_twin_goes_from_one_click_to_previews_runs_archives_and_a_drift_check(
    hand_rig, operator, member, outsider, tmp_path, monkeypatch
):
    rig, hand_rig.bench = hand_rig.rig, SimulatedBench.from_file(SMALL, **REAL_SLM)
    guide = f"/rigs/{rig.pk}/calibrations"
    assert "has no twin" in preview(member, rig, twin=True)["detail"]
    assert "Drift check" not in signed_in(operator).get(guide).text

    fitting = start(operator, rig, "twin", steps=60)
    while fitting.state != "analysing":
        hand_rig.work(fitting)
        hand_rig.answer(*hand_rig.commands())
        fitting.refresh_from_db()
    assert "Watch the measurement" in signed_in(operator).get(guide).text
    assert (states.unclaimed("fit").get(), states.unclaimed("analyse").count()) == (fitting, 0)
    assert hand_rig.finish(hand_rig.submit(member)).state == "done"
    twin = hand_rig.finish(fitting).produced.get()

    # The lines on its page, run on its download, predict the simulator's frame.
    page = signed_in(member).get(twin.get_absolute_url())
    assert "unexplained" in page.context["summary"]["findings"][0]
    download = signed_in(member).get(f"/api/v1/rigs/{rig.pk}/calibration-versions/{twin.pk}/file")
    name = re.search('filename="(.*)"', download["Content-Disposition"])[1]
    assert "simulated" in name
    run = hand_rig.finish(hand_rig.submit(member))
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(download.getvalue())
    (tmp_path / "slm.png").write_bytes(files.read(run, "slm.png"))
    exec(html.unescape(re.search('<pre id="usage">(.*?)</pre>', page.text, re.DOTALL)[1]), program := {})
    assert isinstance(program["twin"], torch.nn.Module)
    truth, _ = hand_rig.bench.truth.frame(shown := pixels(files.read(run, "slm.png")), 0, 0.01)
    assert np.corrcoef(program["frame"].detach().flatten(), truth.flatten())[0, 1] > 0.99

    ideal, through = preview(member, rig), preview(member, rig, twin=True)
    assert (ideal["twin_version"], through["twin_version"]) == (None, 1)
    assert np.array_equal(pixels(exported(member, "drafts/previews/tab/phase.png")), shown)
    # A rig's coordinates are its camera's, a little off the simulator's own.
    probe = setup_of(rig).shown(Pattern(x_um=150, y_um=150).levels(rig.optics))
    focus = hand_rig.bench.truth.focus(probe, 150, 150, 0)
    spots = TARGET.shifted(focus.x_um - 150, focus.y_um - 150, focus.z_um).spots
    powers = hand_rig.bench.truth.spot_powers(shown, spots.x_um, spots.y_um, spots.z_um)
    # No camera can tell a loss that all holograms share, so efficiency counts from one perfect spot.
    perfect = SimulatedBench.from_file(SMALL, aberration_rad={}).truth
    (whole_beam,) = perfect.spot_powers(Pattern(x_um=26).levels(rig.optics), *np.array([[26.0], [0], [0]]))
    assert through["efficiency"] == pytest.approx(powers.sum() / whole_beam, rel=0.05)
    assert through["efficiency"] < 0.9 * ideal["efficiency"]

    assert "Twin, version 1" in signed_in(member).get(run.get_absolute_url()).text
    seal = call(member, "post", f"runs/{run.pk}/seal").json()["sha256"]
    archive = exported(member, f"runs/{run.pk}/export.eln")
    assert storage.get(twin.sha256) in files_of(archive).values()
    assert send(outsider, archive).status_code == 200
    imported = Run.objects.get(owner=outsider)
    assert (imported.seal.sha256, imported.calibrations.get(kind="twin").sha256) == (seal, twin.sha256)
    assert "Twin, version 1" in signed_in(outsider).get(imported.get_absolute_url()).text
    call_command("backup", tmp_path / "backup")
    assert (
        json.loads((tmp_path / "backup/files" / storage.path_of(twin.sha256)).read_text())["kind"] == "twin"
    )

    for moved_um, drifted in ((0, False), (4, True)):
        hand_rig.bench = SimulatedBench.from_file(SMALL, camera_shift_um=(9 + moved_um, -6), **REAL_SLM)
        check = hand_rig.finish(start(operator, rig, "drift"))
        page = signed_in(operator).get(check.get_absolute_url()).text
        assert f"The bench has {'' if drifted else 'not '}drifted" in page
        assert "Measure again: Twin" in page
        assert ("Worth measuring again" in signed_in(operator).get(guide).text) == drifted


def test_a_long_fit_gives_way_to_runs_and_tells_a_late_watcher_its_whole_curve(
    hand_rig, operator, monkeypatch
):
    run = submit.calibrate(operator, hand_rig.rig, "twin", {})
    run.state = "analysing"
    monkeypatch.setattr(steps, "PROGRESS_EVERY_S", -1)
    with patch.object(steps, "announce_progress") as told, patch.object(steps, "give_way") as paused:
        progress = steps.follow(run, steps.Lease(run))
        for step in range(1, 501):
            progress(FitProgress(step, 500, 501 - step))
    history = told.call_args.kwargs["history"]
    assert (history[0], history[-1], paused.call_count) == ((5, 498), (500, 3), 500)
    assert 50 <= max(len(each.kwargs["history"]) for each in told.call_args_list) <= 100
