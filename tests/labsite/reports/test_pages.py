import re

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hologen.target import Disc, Picture, Plane, Target
from labsite.designs.versions import save_version
from labsite.reports.models import Note
from labsite.reports.notes import MOST_NOTES
from labsite.runs.lifecycle import states
from labsite.runs.models import Frame, Run
from tests.support.bookings import call
from tests.support.people import signed_in
from tests.support.rigs import TARGET

AWKWARD = '=1+1 <img src=x onerror=alert(1)> 5" lens / test'


@pytest.fixture
def done(hand_rig, member):
    return hand_rig.finish(hand_rig.submit(member, TARGET.model_copy(update={"name": AWKWARD})))


def test_a_report_and_all_that_hangs_from_it_are_private_to_its_owner(done, member, outsider, operator):
    pages = [f"/runs/{done.pk}{end}" for end in ("", "/report.html", "/target.json", "/sweep")]
    for url in [*pages, f"/api/v1/runs/{done.pk}/report"]:
        assert [signed_in(user).get(url).status_code for user in (member, outsider, operator)] == [
            200,
            404,
            404,
        ]
    for end in ("again", "notes", "sweep"):
        assert signed_in(outsider).post(f"/runs/{done.pk}/{end}", {"text": "Mine"}).status_code == 404
    assert b"lens" not in signed_in(outsider).get("/runs").content


def test_discs_and_pictures_have_their_rows_on_the_page_on_paper_and_in_the_api(hand_rig, member):
    discs = [Disc(x_um=x_um, y_um=-90, diameter_um=23.5) for x_um in (-100, 110)]
    even = Picture.from_pixels(np.ones((12, 14)), x_um=90, y_um=90, power=9)
    plane = Plane(z_um=500, discs=discs, pictures=[even])
    run, client = hand_rig.finish(hand_rig.submit(member, Target(planes=[plane]))), signed_in(member)
    report = client.get(f"/api/v1/runs/{run.pk}/report").json()
    assert (report["discs"], report["measured"]["areas"][0]["noun"]) == (2, "picture")
    for end in ("", "/report.html"):
        page = client.get(f"/runs/{run.pk}{end}").text
        assert page.count("<td>23.5</td>") == 2
        assert page.count(f">{report['measured']['ripple']:.2%}<") >= 2
        assert "Brightest ghost" not in page


def test_the_api_gives_the_figures_three_times_once_there_are_any(hand_rig, member):
    run = hand_rig.submit(member)
    url = f"/api/v1/runs/{run.pk}/report"
    early = signed_in(member).get(url)
    assert (early.status_code, early.json()["detail"]) == (
        409,
        f"Run {run.pk} has no report: its state is queued.",
    )
    hand_rig.finish(run)
    report = signed_in(member).get(url).json()
    for source in ("ideal", "predicted", "measured"):
        assert all(
            report[source][key] > 0 for key in ("uniformity", "spread", "psnr_db", "ssim", "crosstalk")
        )
    assert report["measured"]["efficiency"] is None


def test_an_awkward_name_or_note_stays_text_in_pages_and_file_names(done, member):
    client = signed_in(member)
    call(member, "post", f"runs/{done.pk}/notes", {"text": "<img src=x> is my note"})
    for url in ("/", "/runs", f"/runs/{done.pk}", f"/runs/{done.pk}/sweep", f"/runs/{done.pk}/report.html"):
        response = client.get(url)
        assert b"&lt;img src=x onerror" in response.content
        assert b"<img src=x" not in response.content
    name = f"run-{done.pk}-simulated-=1+1 _img src=x onerror=alert(1)_ 5_ lens _ test.html"
    assert response["Content-Disposition"] == f'attachment; filename="{name}"'


def test_the_report_file_needs_nothing_outside_itself(done, member):
    call(member, "post", f"runs/{done.pk}/notes", {"text": "Realigned the relay"})
    text = signed_in(member).get(f"/runs/{done.pk}/report.html").text
    addresses = re.findall(r'(?:src|href)="([^"]*)"', text)
    assert len(addresses) == 2 * 3 + 1
    assert all(address.startswith("data:image/png") for address in addresses)
    assert "<script" not in text
    assert "<tr><td>1</td><td>1</td><td>-120.0</td><td>-90.0</td><td>1</td>" in text
    for words in ("Simulated rig", "Realigned the relay", done.files.get(name="phase.png").sha256):
        assert words in text


def test_a_note_that_is_too_long_is_refused(done, member):
    response = call(member, "post", f"runs/{done.pk}/notes", {"text": "word " * 2001})
    assert response.status_code == 422
    assert "at most 10,000 characters" in response.text
    assert not done.notes.exists()


def test_a_run_keeps_its_version_and_name_when_the_design_changes(hand_rig, member):
    run = hand_rig.finish(hand_rig.submit(member, seed=7, averages=2))
    save_version(run.design_version.design, member, Target.from_rows([(90, 0, 0)], "Renamed"), 1)
    client = signed_in(member)
    assert "<h1>Five spots</h1>" in client.get(f"/runs/{run.pk}").text
    assert Target.model_validate_json(client.get(f"/runs/{run.pk}/target.json").content) == TARGET
    assert f'data-call="POST runs/{run.pk}/solve-again"' in client.get(f"/runs/{run.pk}").text
    again = Run.objects.exclude(pk=run.pk).get(
        pk=call(member, "post", f"runs/{run.pk}/solve-again").json()["id"]
    )
    assert (again.design_version, again.seed, again.parameters) == (run.design_version, 7, run.parameters)


def test_run_again_on_a_rig_that_is_offline_says_so(done, hand_rig, member):
    type(hand_rig.rig).objects.update(connected=False)
    assert "is offline" in call(member, "post", f"runs/{done.pk}/solve-again").text
    assert Run.objects.count() == 1


def test_a_cancelled_run_says_so_and_links_to_its_design(hand_rig, member):
    run = hand_rig.submit(member)
    states.cancel(run)
    text = signed_in(member).get(f"/runs/{run.pk}").text
    assert "The run was cancelled." in text
    assert f'href="{run.design_version.design.get_absolute_url()}?run={run.pk}&amp;version=1&' in text
    assert signed_in(member).get(f"/runs/{run.pk}/report.html").status_code == 404


def test_a_note_past_the_limit_is_refused(done, member):
    Note.objects.bulk_create(Note(run=done, author=member, text="Sharp") for _ in range(MOST_NOTES))
    refusal = call(member, "post", f"runs/{done.pk}/notes", {"text": "One more"})
    assert (refusal.status_code, done.notes.count()) == (422, 1000)
    assert "has 1,000 notes" in refusal.text


def test_a_run_that_ended_in_mid_round_describes_the_frames_that_it_offers(hand_rig, member):
    run = hand_rig.work(hand_rig.submit(member, feedback=2, averages=1))
    hand_rig.answer(*hand_rig.commands())
    hand_rig.work(run)
    (command,) = hand_rig.commands()
    hand_rig.dispatcher.hear(next(hand_rig.frames(command)))
    Frame.objects.filter(round__number=1).update(readback={"z_um": 0, "exposure_ms": 777})
    states.cancel(run)
    text = signed_in(member).get(f"/runs/{run.pk}").text
    assert (text.count("exposed for"), text.count("exposed for 777")) == (2, 0)


def test_a_report_takes_as_many_queries_with_many_notes_and_never_reads_its_target(done, member):
    client = signed_in(member)

    def queries():
        with CaptureQueriesContext(connection) as made:
            assert client.get(f"/runs/{done.pk}").status_code == 200
        return [query["sql"] for query in made]

    Note.objects.create(run=done, author=member, text="Sharp")
    queries()
    few = queries()
    Note.objects.bulk_create(Note(run=done, author=member, text="Sharp") for _ in range(10))
    assert len(queries()) == len(few)
    assert not [sql for sql in few if "target_json" in sql]
