import re
from xml.etree import ElementTree

import pytest

from labsite.reports.charts import dot_chart, line_chart
from tests.support.people import signed_in
from tests.support.rigs import TARGET

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = '<a href="//x">5"</a>&'


def places(chart):
    """The x and y of each text, and of each marker after the legend's one."""
    root = ElementTree.fromstring(chart.file())
    texts = {text.text: (float(text.get("x")), float(text.get("y"))) for text in root.iter(f"{SVG}text")}
    paths = [path.get("d") for path in root.iter(f"{SVG}path") if path.get("fill")]
    return texts, [tuple(map(float, re.match(r"M(\S+) ([\d.]+)", path).groups())) for path in paths[1:]]


def test_a_marker_stands_where_the_axes_say_its_value_is():
    texts, (low, high) = places(
        dot_chart("U", False, ["a\x01", "b", "c"], {"M": [10, None, 25]}, "={}".format)
    )
    assert (low[0], high[0]) == (texts["10"][0], texts["25"][0])
    texts, (first, last) = places(line_chart("U", False, "x", "y", {"M": [(300, 0.2), (100, 0.8)]}))
    assert (first[0], last[0]) == (texts["100"][0], texts["300"][0])
    assert last[1] - first[1] == pytest.approx(texts["0.2"][1] - texts["0.8"][1])


def test_a_source_has_the_same_marker_in_a_chart_that_lacks_another():
    def markers(measured):
        chart = dot_chart("U", False, ["a"], {"Measured": [measured], "Predicted": [2]}, "={}".format)
        paths = ElementTree.fromstring(chart.file()).iter(f"{SVG}path")
        return [path.get("stroke") for path in paths if path.get("fill")], set(places(chart)[0])

    (both, _), (one, words) = markers(1), markers(None)
    assert one == both[1::2]
    assert {"Measured", "=2"} & words == {"=2"}


@pytest.mark.parametrize("value", [0, 1, -3e9])
def test_one_value_alone_can_be_charted(value):
    assert len(places(line_chart("U", False, "x", "y", {"M": [(value, value)]}))[1]) == 1


def test_a_comparison_names_the_best_run_and_its_files_stand_alone_and_say_simulated(hand_rig, member):
    named = TARGET.model_copy(update={"name": AWKWARD})
    runs = [hand_rig.finish(hand_rig.submit(member, target)) for target in (TARGET, named)]
    for run, uniformity in zip(runs, (0.85, 0.97), strict=True):
        run.report["measured"]["uniformity"] = uniformity
        run.save()
    client, both = signed_in(member), {"run": [run.pk for run in runs]}

    file = client.get("/api/v1/comparison.html", both)
    assert "comparison-simulated.html" in file["Content-Disposition"]
    for text in (file.text, client.get("/runs/compare", both).text):
        assert re.search(rf"<h2>Run {runs[1].pk} \(.*\) has the highest uniformity", text)
        assert "the worst has 0.850" in text
        assert "These figures come from a simulated rig" in text
        assert AWKWARD not in text
    addresses = re.findall(r'(?:src|href)="([^"]{0,14})', file.text)
    assert addresses == ["data:text/csv;"] + ["data:image/png"] * (2 * 2 + 1)
    assert "<script" not in file.text

    chart = client.get("/api/v1/comparison.svg", both | {"figure": "uniformity"})
    words = set(ElementTree.fromstring(chart.content).itertext())
    assert {"Uniformity (simulated rig)", "0.850", "0.970", f"Run {runs[1].pk} ({AWKWARD})"} <= words
    for figure, why in (("ripple", "None of these runs has"), ("beauty", "The figures are efficiency")):
        assert why in client.get("/api/v1/comparison.svg", both | {"figure": figure}).json()["detail"]


def test_a_run_cannot_win_by_what_the_camera_did_not_measure_and_charts_mark_it(hand_rig, member):
    even, uneven, hardly_seen = (hand_rig.finish(hand_rig.submit(member)) for _ in range(3))
    clipped = hand_rig.finish(hand_rig.submit(member, exposure_ms=500))
    for run, uniformity in ((even, 0.97), (uneven, 0.85), (hardly_seen, 1)):
        run.report["measured"]["uniformity"] = uniformity
    hardly_seen.report["spots_measured"], uneven.simulated = 1, False
    for run in (even, uneven, hardly_seen):
        run.save()

    def shown(path, *runs):
        return signed_in(member).get(path, {"run": [run.pk for run in runs]}).text

    page = shown("/runs/compare", even, uneven, hardly_seen, clipped)
    assert f"Run {even.pk} (simulated) has the highest uniformity" in page
    assert f"Runs {hardly_seen.pk}, {clipped.pk} are not ranked" in page
    assert "These runs cannot be ranked" in shown("/runs/compare", even, clipped)
    words = set(ElementTree.fromstring(shown("/api/v1/comparison.svg", uneven, clipped)).itertext())
    assert {f"Run {uneven.pk}", f"Run {clipped.pk} (simulated, saturated)"} <= words
