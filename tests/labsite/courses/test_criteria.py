import csv
import io
import json

import pytest

from labsite.courses import figures
from labsite.courses.models import Assignment
from labsite.courses.spec import Part
from labsite.courses.work.criteria import judge
from labsite.courses.work.working import number_in
from labsite.runs import files
from tests.support.apps.courses import DRAFT, SPACING_UM
from tests.support.lab import ROOT


def verdict_on(measured, **criterion):
    return judge(Part(title="A", criteria=[criterion]), measured, {})[0]


@pytest.mark.parametrize(
    ("answer", "value"),
    [("5,2", 5.2), ("7.500", 7.5), ("−1,234.5", -1234.5), ("0,125", 0.125), ("1e3", 1000)]
    + [(text, None) for text in ("7,500", "10 20", "100 200", "10\t20", "1_0", "5 µm", "1e999", "")],
)
def test_an_answer_is_read_as_meant_or_not_at_all(answer, value):
    assert number_in(answer) == value


def test_near_zero_has_a_margin_in_the_figures_unit():
    near_zero = {"figure": "focus_z_um", "test": "near", "value": 0, "within": 5}
    verdicts = [verdict_on({"focus_z_um": z_um}, **near_zero) for z_um in (-4, 6)]
    assert [each.passed for each in verdicts] == [True, False]
    assert verdicts[0].criterion == "Depth of the first spot's focus within 5 µm of 0 µm"


def test_a_met_goal_waits_for_the_others_where_a_part_is_all_or_nothing():
    criteria = [{"figure": "spots", "value": 2}, {"figure": "planes", "value": 2}]
    verdicts = judge(Part(title="A", criteria=criteria, all_or_nothing=True), {"spots": 2, "planes": 1}, {})
    assert [(each.passed, each.waits) for each in verdicts] == [(False, True), (False, False)]


def test_saturating_the_camera_does_not_make_spots_uniform(bench_room):
    ada, path = bench_room.enrol("ada"), bench_room.assign()
    bench_room.attempt(ada, path, exposure_ms=2000)
    even = ada.api(f"GET {path}/work")["parts"][0]["attempts"][0]["verdicts"][0]
    assert not even["passed"]
    assert "the camera was saturated" in even["found"]


def test_a_pair_that_was_not_measured_leaves_the_closest_spacing_unknown(bench_room, monkeypatch):
    run = bench_room.attempt(bench_room.enrol("ada"), bench_room.assign())
    rows = list(csv.DictReader(io.StringIO(files.read(run, "spots.csv").decode())))
    blank = dict.fromkeys(("measured_power", "measured_counts", "error_x_um", "error_y_um"), "")
    rows.append(rows[0] | blank | {"spot": "6", "x_um": str(float(rows[0]["x_um"]) + 4), "power": "9"})
    table = "\n".join(",".join(cells) for cells in [rows[0], *(row.values() for row in rows)])
    monkeypatch.setattr(files, "read", lambda run, name: table.encode())
    measured = figures.measure(run)
    verdict = verdict_on(measured, figure="spacing_um", value=100)
    assert (verdict.passed, verdict.found) == (
        False,
        "Not measured: it needs the camera to tell the closest two apart",
    )
    assert not verdict_on(measured, figure="power_ratio", test="at_most", value=2).passed
    assert "it needs spot 6 to be lit" in verdict_on(measured, figure="radius_um", spot=6, value=1).found


def test_rewording_a_scans_figures_changes_no_criterion(bench_room):
    part = DRAFT["parts"][0] | {"criteria": [{"figure": "focus_length_um", "value": 1}]}
    run = bench_room.attempt(bench_room.enrol("ada"), bench_room.assign(parts=[part]))
    for row in run.result["figures"]:
        row["label"] = "Other words"
    assert figures.measure(run)["focus_length_um"] == run.attempt.figures["focus_length_um"] > 0


def test_the_projector_gives_away_no_goal_answer_name_or_points_unless_asked(bench_room):
    room = bench_room
    hidden = {"figure": "spacing_um", "test": "near", "value": SPACING_UM, "label": "As far as needed"}
    criteria = [hidden, DRAFT["parts"][0]["criteria"][1]]
    path = room.assign(parts=[DRAFT["parts"][0] | {"criteria": criteria}])
    room.attempt(room.enrol("ada", name="Ada Byron"), path, prediction=211.5)
    shown, revealed = (
        room.teacher.client.get(f"/{path}/projector{query}").text.partition('id="stage"')[2]
        for query in ("", "?reveal=on")
    )
    assert "<image" in shown
    assert " µm</text>" in shown  # The scale bar.
    for secret in ("Measured 21", "211.5", "centred on", "Ada Byron", "3 automatic points", "Pass"):
        assert secret not in shown
        assert secret in revealed


def test_an_assignment_made_from_a_lab_of_the_first_release_opens_and_is_judged_as_it_was(room):
    spec_json = (ROOT / "tests/data/assignments/gratings-0.1.json").read_text()
    old = Assignment.objects.create(course=room.course, title="Old", spec_json=spec_json)
    room.teacher.api(f"PATCH assignments/{old.pk}", {"published": True})
    assert room.enrol("ada").client.get(old.get_absolute_url()).status_code == 200
    assert room.teacher.api(f"GET assignments/{old.pk}")["points"] == 10
    assert "all_or_nothing" not in json.loads(spec_json)["parts"][0]
    verdicts = judge(old.spec.parts[0], {"period_px": 8, "radius_um": 731.5}, {"1": 1})
    assert [each.passed for each in verdicts] == [True, False]
