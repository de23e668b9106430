"""A procedure that the site has never heard of, added as one file."""

import io
import re
import sys
from dataclasses import replace
from datetime import timedelta
from unittest.mock import patch

import pytest
import tifffile
from django.test import Client
from django.utils import timezone

import hologen.procedures
from hologen.procedures import Result, Summary, all_procedures
from labsite.archive.models import Quota
from labsite.archive.seals import verifying
from labsite.core import storage
from labsite.designs.versions import create_design
from labsite.rigs import calibrations
from labsite.rigs.models import Rig
from labsite.runs import tasks
from labsite.runs.lifecycle import states
from labsite.runs.models import Run
from tests.support.bookings import call
from tests.support.files.archives import exported, files_of, send
from tests.support.lab import ROOT, TARGET
from tests.support.people import signed_in


@pytest.fixture(autouse=True)
def one_new_file():
    folders = [*hologen.procedures.__path__, str(ROOT / "tests/data/procedures")]
    with patch.object(hologen.procedures, "__path__", folders):
        all_procedures.cache_clear()
        all_procedures()
    yield
    del sys.modules["hologen.procedures.linearity"]
    all_procedures.cache_clear()


def ask(user, hand, **body):
    body = {"rig": hand.rig.pk, "procedure": "linearity", "parameters": {"first_ms": 0.5}} | body
    return call(user, "post", "runs", body)


def start(user, hand, **body):
    return Run.objects.get(pk=ask(user, hand, **body).json()["id"])


def test_a_new_procedure_has_a_form_runs_on_a_rig_and_shows_its_result(hand_rig, member):
    form = signed_in(member).get(f"/rigs/{hand_rig.rig.pk}/procedures").text
    assert "First exposure (ms)" in form
    assert 'name="parameters.first_ms"' in form
    assert 'value="wavefront"' not in form
    run = hand_rig.finish(start(member, hand_rig))
    assert (run.state, run.rounds.count()) == ("done", 3)
    (curve,) = call(member, "get", f"runs/{run.pk}/result").json()["curves"]
    assert curve["x"] == [0.5, 1, 2]
    assert curve["series"]["counts"][0] < curve["series"]["counts"][2]
    assert "Longest exposure" in signed_in(member).get(f"/runs/{run.pk}").text


def test_the_rig_is_kept_between_rounds_and_free_during_the_last_step(hand_rig, member):
    run, seen = start(member, hand_rig), []
    for _ in range(3):
        hand_rig.work(run)
        hand_rig.answer(*hand_rig.commands())
        run.refresh_from_db()
        seen.append((run.state, bool(run.holds_rig_until)))
    assert seen == [("solving", True), ("solving", True), ("analysing", False)]
    tasks.analyse()
    assert not Run.objects.get().finished  # A slow step is left to a worker of its own.
    with patch("labsite.runs.live.events.broadcast") as broadcast:
        tasks.fit()
    told = [each.args[1]["content"] for each in broadcast.call_args_list]
    assert told[0] == {"state": "analysing", "step": 1, "steps": 2, "loss": 20, "history": [(1, 20)]}
    assert told[-1]["state"] == "done"


def test_a_run_with_no_design_is_private_and_counts_against_its_owner(hand_rig, member, operator):
    run = start(member, hand_rig)
    assert call(operator, "get", f"runs/{run.pk}").status_code == 404
    assert [found["id"] for found in call(member, "get", "search").json()["items"]] == [run.pk]
    states.cancel(run)
    assert call(member, "post", "bin/runs", {"runs": [run.pk]}).status_code == 204
    Quota.objects.create(person=member, quota_mb=0)
    assert "quota" in ask(member, hand_rig).text


def test_a_request_that_does_not_fit_the_declaration_is_refused(hand_rig, member):
    design = create_design(member, TARGET).pk
    for body, words in (
        ({"procedure": "nothing"}, "Choose from"),
        ({"parameters": {}}, "first_ms"),
        ({"parameters": {"first_ms": 1, "name": "a\0b"}}, "NUL"),
        ({"design": design}, "takes no design"),
        ({"feedback": 2}, "not both"),
        ({"procedure": "capture", "parameters": {}}, "needs a design"),
        ({"procedure": "replay", "design": design}, "earlier run"),
    ):
        refusal = ask(member, hand_rig, **body)
        assert (refusal.status_code, words in refusal.text) == (422, True), refusal.text
    assert ask(member, hand_rig, procedure="dark", parameters={}).status_code == 403
    assert not Run.objects.exists()


def test_a_procedure_needs_laser_training_on_a_real_rig(hand_rig, member):
    Rig.objects.update(simulated=False, attended_until=timezone.now() + timedelta(hours=1))
    refusal = ask(member, hand_rig)
    assert (refusal.status_code, "laser training" in refusal.text) == (409, True)


def test_a_procedure_that_is_open_to_all_cannot_change_the_rigs_calibration(hand_rig, member):
    before = calibrations.current(hand_rig.rig)
    result = Result(Summary(), calibrations.content(before[0].sha256))
    all_procedures()["linearity"] = replace(all_procedures()["linearity"], step=lambda job, taken: result)
    run = hand_rig.finish(start(member, hand_rig))
    assert (run.state, "operators_only" in run.error) == ("failed", True)
    assert calibrations.current(hand_rig.rig) == before


def test_the_manuals_procedure_runs_as_it_is_written(hand_rig, member):
    example = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/procedures.md").read_text(), re.S)[1], example)
    all_procedures()["stray-light"] = example["STRAY_LIGHT"]
    run = hand_rig.finish(start(member, hand_rig, procedure="stray-light", parameters={"exposure_ms": 2}))
    (figure,) = call(member, "get", f"runs/{run.pk}/result").json()["figures"]
    frame = run.rounds.get().frames.get()
    pixels = tifffile.imread(io.BytesIO(storage.get(frame.sha256)))
    assert (frame.readback["exposure_ms"], figure["key"], figure["value"]) == (2, "mean", pixels.mean())


def test_the_short_options_ask_for_the_same_as_a_procedure_with_parameters(hand_rig, member):
    design = create_design(member, TARGET).pk
    named = start(member, hand_rig, design=design, procedure="scan", parameters={"steps": 7, "average": 2})
    short = start(
        member, hand_rig, design=design, procedure=None, parameters={}, scan={"steps": 7}, averages=2
    )
    assert (short.procedure, short.parameters) == ("scan", named.parameters)


def test_an_operators_check_that_makes_no_calibration_shows_its_result(hand_rig, operator):
    all_procedures()["linearity"] = replace(all_procedures()["linearity"], operators_only=True)
    run = hand_rig.finish(start(operator, hand_rig))
    page = signed_in(operator).get(f"/runs/{run.pk}", follow=True)
    assert page.redirect_chain[-1][0] == f"/calibrations/{run.pk}"
    assert "Longest exposure" in page.text


@pytest.mark.parametrize("takes_target", [False, True])
def test_a_sealed_run_reaches_a_lab_that_lacks_its_procedure(hand_rig, member, outsider, takes_target):
    all_procedures()["linearity"] = replace(all_procedures()["linearity"], takes_target=takes_target)
    design = create_design(member, TARGET).pk if takes_target else None
    run = hand_rig.finish(start(member, hand_rig, design=design))
    seal = call(member, "post", f"runs/{run.pk}/seal").json()["sha256"]
    archive = exported(member, "export.eln")
    del all_procedures()["linearity"]

    (pk,) = send(outsider, archive).json()["runs"]
    assert Run.objects.get(pk=pk).seal.sha256 == seal
    assert not list(verifying.problems())
    again = files_of(exported(outsider, f"runs/{pk}/export.eln"))
    assert again["run-1/record.json"] == files_of(archive)["run-1/record.json"]
    assert "Longest exposure" in signed_in(outsider).get(f"/runs/{pk}").text
    link = call(outsider, "post", f"runs/{pk}/links").json()["citation"]["url"]
    assert "Longest exposure" in Client().get(link[link.index("/shared") :]).text
    refusal = call(outsider, "post", f"runs/{pk}/solve-again", {"rig": hand_rig.rig.pk})
    assert "no procedure 'linearity'" in refusal.text
