import pytest

from hologen.procedures.summary import Summary, figures
from hologen.shapes import FlatTop
from hologen.target import Target
from labsite.reports.verdict import verdict_of
from labsite.runs.models import Run
from tests.support.apps.archive import call
from tests.support.people import signed_in
from tests.support.rigs import TARGET

EVEN = {"uniformity": 0.99, "efficiency": 0.8}
PLAYED, CLIPPED = {"frames": 40, "late_frames": 0}, {"brightest_percent": 100}
WITH_A_SHAPE = Target(version=2, planes=[{"z_um": 0, "shapes": [FlatTop(width_um=90, height_um=60)]}])


def judged(measured=None, predicted=EVEN, spots=9, found=None, procedure="capture", target=None, **more):
    """The verdict of a run with these figures."""
    counts = {"spots": spots, "spots_measured": spots, "position_error_um": None, "version": 3}
    sources = {
        "measured": {"uniformity": None} | (measured or {}),
        "predicted": {"uniformity": None} | predicted,
    }
    result = Summary(figures=figures(**{key: (key, value, "") for key, value in (found or {}).items()}))
    report = None if measured is None else counts | sources | more
    run = Run(state="done", simulated=True, procedure=procedure, method="wgs", report=report)
    run.result, run.target = result.model_dump(mode="json"), target
    return verdict_of(run)


def picture(overlap, ripple=None):
    return {"areas": [{"noun": "picture", "overlap": overlap}], "ripple": ripple}


@pytest.mark.parametrize(
    ("run", "grade", "words"),
    [
        # Powers of 102 and 98 have a uniformity of 0.98.
        (
            {"measured": {"uniformity": 0.98}},
            "good",
            "9 spots have the powers of the design to within ±2.0%",
        ),
        ({"measured": {"uniformity": 0.9}}, "fair", "Try camera feedback"),
        ({"measured": {"uniformity": 0.9}, "procedure": "feedback"}, "fair", "more rounds"),
        (
            {"measured": {"uniformity": 0.5}, "predicted": {"uniformity": 0.5}},
            "poor",
            "hologram itself is uneven",
        ),
        ({"measured": {}}, "ungraded", "could not measure"),
        ({"measured": EVEN, "spots_measured": 7}, "fair", "7 spots that could be measured"),
        ({"measured": EVEN | {"crosstalk": 0.21}}, "fair", "planes further apart"),
        ({"measured": EVEN | {"psnr_db": 30, "black_psnr_db": 30}}, "poor", "Check the laser"),
        ({"measured": EVEN, "spots": 0, "discs": 3, "discs_measured": 3}, "good", "The 3 discs"),
        ({"measured": picture(0.999), "spots": 0}, "good", "with your design is 0.9990 of 1"),
        ({"measured": picture(0.79), "predicted": picture(0.8), "spots": 0}, "poor", "holograms in turn"),
        (
            {"measured": picture(0.995, 0.1), "predicted": picture(1), "spots": 0},
            "fair",
            "calibrate its twin",
        ),
        (
            {
                "measured": EVEN,
                "found": {"round_kept": 4, "spread_before_percent": 6, "spread_after_percent": 0.3},
            },
            "good",
            "from 6.00% to 0.30%",
        ),
        ({"measured": {"uniformity": 0.7}, "found": {"spots_given": 9}}, "ungraded", "Measure again"),
        ({"found": PLAYED | {"lowest_power_percent": 95}}, "good", "all 40 frames, and none was late"),
        ({"found": PLAYED | {"lowest_power_percent": 95, "late_frames": 2}}, "fair", "longer dwell time"),
        ({"found": PLAYED | {"lowest_power_percent": 4}}, "poor", "had 4% of its power at the start"),
        ({"found": PLAYED | {"kept_traps": 3}}, "ungraded", "could not measure the traps"),
        ({"found": PLAYED}, "ungraded", "look at the film"),
        ({"measured": EVEN, "spots": 1, "position_error_um": 0.4}, "good", "0.40 µm from where you drew it"),
        ({"measured": EVEN, "spots": 1}, "ungraded", "could not measure the spot"),
        ({"measured": EVEN, "spots_measured": 4}, "ungraded", "Most of the design could not be measured"),
        ({"measured": EVEN, "found": {"phases": 200}}, "ungraded", "Only the last of the 200 phases"),
        ({"measured": EVEN, "found": {"length_z_um": "longer than the scan"}}, "ungraded", "longer range"),
        ({"measured": EVEN, "found": {"width_x_um": "unresolved, at most 6"}}, "good", "at most 6"),
        ({"measured": EVEN | {"planes": [{"dark_ratio": 1.2}]}}, "fair", "no darker than the rest"),
        ({"measured": EVEN | {"planes": [{"dark_ratio": 0.2}]}}, "good", "Nothing needs to change"),
        ({"measured": picture(1, 0), "spots": 0, "found": CLIPPED}, "ungraded", "was saturated"),
        ({"measured": {"psnr_db": 30, "black_psnr_db": 30}, "found": CLIPPED}, "ungraded", "shorter one"),
        (
            {"measured": {"areas": picture(1)["areas"] + picture(None)["areas"]}, "spots": 0},
            "ungraded",
            "could not measure 1 of the 2 pictures",
        ),
        ({"measured": EVEN, "version": 1, "target": WITH_A_SHAPE}, "ungraded", "older report has no figures"),
        ({"measured": EVEN, "version": 1, "target": TARGET}, "good", "The 9 spots"),
        ({"found": {"phases": 200}}, "ungraded", "200"),
    ],
)
def test_each_kind_of_run_is_told_how_well_it_worked_and_what_to_try(run, grade, words):
    verdict = judged(**run)
    assert verdict.grade == grade
    assert words in verdict.model_dump_json()
    assert verdict.feedback_helps == (words == "Try camera feedback")


@pytest.mark.parametrize(
    ("run", "labels"),
    [
        ({"measured": picture(1, 0), "spots": 0, "found": CLIPPED}, ["Efficiency"]),
        ({"measured": EVEN, "spots": 1}, ["Efficiency"]),
        (
            {"measured": {}, "found": {"length_z_um": "longer than the scan", "focus_offset_um": 20}},
            ["length_z_um", "Efficiency"],
        ),
    ],
)
def test_a_figure_that_means_nothing_does_not_come_first(run, labels):
    assert [figure.label for figure in judged(**run).figures] == labels


def test_the_verdict_opens_the_page_and_the_file_and_its_feedback_can_be_run(hand_rig, member):
    run, client = hand_rig.submit(member), signed_in(member)
    assert call(member, f"GET runs/{run.pk}/verdict").status_code == 409
    run = hand_rig.finish(run)
    run.report["measured"]["uniformity"] = 0.9
    run.save()
    verdict = call(member, f"GET runs/{run.pk}/verdict").json()
    assert (verdict["figures"][0]["text"], verdict["simulated"]) == ("0.900", True)
    for end in ("/report.html", ""):
        page = client.get(f"/runs/{run.pk}{end}").text
        assert page.index(verdict["headline"]) < page.index("0.900") < page.index('id="figures"')
        assert "Grey level to phase, version 1" in page
        assert "Frames to average: 1" in page
    assert """data-body='{"feedback": 6}'""" in page
    again = call(member, f"POST runs/{run.pk}/solve-again", feedback=6).json()
    assert (again["procedure"], again["parameters"]) == (
        "feedback",
        hand_rig.submit(member, feedback=6).parameters,
    )
