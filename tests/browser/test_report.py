import io
import re

import pytest
import tifffile
from playwright.sync_api import expect

from tests.support.lab import TARGET_FILE, embedded_lab
from tests.support.optics.benches import write_rig
from tests.support.pages.accessibility import serious_findings

AWKWARD = '=<a href="//x">5"</a><b>'


@pytest.fixture(scope="module")
def author(lab):
    return lab.add_person()


@pytest.fixture(scope="module")
def run(author):
    return author.finished(author.submit(TARGET_FILE | {"name": AWKWARD}, method="wgs"))["id"]


@pytest.fixture(scope="module")
def cookies(browser, author):
    """A sign-in link works only once, so the pages of all tests share one session."""
    with browser.new_context() as context:
        context.request.get(author.link)
        return context.storage_state()


@pytest.fixture
def open_report(new_page, author, cookies, run):
    def opened(**options):
        page = new_page(storage_state=cookies, **options)
        page.goto(f"{author.url}/runs/{run}")
        wait_for_pictures(page)
        return page

    return opened


@pytest.fixture
def report(open_report):
    return open_report()


def wait_for_pictures(page):
    expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")


def drawn(page, selector, part):
    page.locator(selector).scroll_into_view_if_needed()
    expect(page.locator(f"{selector} {part}").first).to_be_attached()
    return page.locator(f"{selector} {part}")


def test_all_pictures_zoom_together_down_to_the_raw_counts(report, author, run):
    bars = report.locator(".scale-bar")
    expect(bars).to_have_text(["100 µm"] * 6)
    report.get_by_label("Show spot 4").click()
    report.keyboard.press("+")
    expect(bars).to_have_text(["10 µm"] * 6)
    canvas = report.locator("canvas[data-kind=captured]").nth(1)
    expect(canvas).to_have_attribute("data-layer", "pixels")
    canvas.hover()
    expect(report.locator("#readout")).to_contain_text(
        re.compile(r"x = (139|140)\.\d µm, y = (99|100)\.\d µm")
    )
    counts = int(
        re.search(r"([\d,]+) raw counts", report.locator("#readout").inner_text())[1].replace(",", "")
    )
    frame = tifffile.imread(io.BytesIO(author.api(f"runs/{run}/files/plane-1.tif")))
    assert counts in frame[frame > 500]

    report.keyboard.press("0")
    expect(bars).to_have_text(["100 µm"] * 6)
    canvas.dblclick()
    expect(bars).to_have_text(["20 µm"] * 6)


def test_a_spot_in_the_picture_leads_to_its_row_in_a_table_that_sorts(report):
    expect(report.locator("#spots tbody tr")).to_have_count(5)
    report.get_by_role("button", name="x (µm)", exact=True).click()
    expect(report.locator("#spots tbody button")).to_have_text(["1", "3", "5", "2", "4"])
    report.get_by_label("Show spot 1").click()
    report.get_by_role("button", name="Fit").click()
    canvas = report.locator("canvas[data-kind=target]").first
    side = canvas.bounding_box()["width"]
    # The view spans 1.08 windows of 391 µm about (10, −5), and spot 2 is at (110, −60).
    canvas.click(position={"x": side * (0.5 + 100 / 422), "y": side * (0.5 - 55 / 422)})
    expect(report.locator("#chosen-spot")).to_contain_text("Spot 2 in plane 1: asked 1")
    expect(report.locator("#spots [aria-selected=true] button")).to_have_text("2")


def test_the_difference_row_and_the_log_scale_come_with_their_colour_bars(report):
    simulated = report.locator("canvas[data-kind=simulated]").first
    linear = simulated.screenshot()
    report.get_by_label("Difference", exact=True).check()
    report.locator("#scale-choice").select_option("log")
    expect(report.locator("canvas[data-kind=difference][data-layer=pixels]")).to_have_count(2)
    expect(report.locator(".colour-bar").first).to_contain_text("0.0001")
    expect(report.locator(".colour-bar").last).to_contain_text("Captured minus simulated")
    report.get_by_label("Difference", exact=True).uncheck()
    report.locator("#plane-choice").select_option("0")
    expect(report.locator("#pictures canvas[data-layer]")).to_have_count(3)
    assert simulated.screenshot() != linear


@pytest.mark.parametrize(("width", "scheme"), [(1440, "light"), (390, "dark")])
def test_the_report_has_its_charts_fits_the_screen_and_passes_axe(open_report, author, run, width, scheme):
    page = open_report(viewport={"width": width, "height": 900}, color_scheme=scheme)
    expect(page.get_by_role("heading", level=1)).to_have_text(AWKWARD)
    expect(drawn(page, "#powers", ".scatterlayer .point")).to_have_count(10)
    expect(drawn(page, "#crosstalk", ".heatmap-label")).to_have_count(4)
    drawn(page, "#volume", "canvas")
    for url in (None, "/", "/runs", f"/runs/{run}/sweep"):
        if url:
            page.goto(author.url + url)
        assert serious_findings(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_note_is_kept_and_the_report_file_opens_offline_with_it(report, new_page, tmp_path):
    report.get_by_label("What you changed").fill("Realigned <the> relay")
    report.get_by_role("button", name="Add note").click()
    expect(report.locator(".note")).to_have_text("Realigned <the> relay")
    with report.expect_download() as download:
        report.get_by_role("link", name="report.html").click()
    assert re.fullmatch(
        r"run-\d+-simulated-=_a href=___x__5___a__b_\.html", download.value.suggested_filename
    )
    download.value.save_as(tmp_path / "report.html")
    offline = new_page(offline=True)
    offline.goto((tmp_path / "report.html").as_uri())
    expect(offline.locator(".note")).to_have_text("Realigned <the> relay")
    assert offline.evaluate("[...document.images].filter((image) => image.naturalWidth).length") == 7
    assert serious_findings(offline) == []


def test_one_click_compares_the_three_methods_of_the_paper(report):
    report.get_by_role("button", name="Compare three methods").click()
    wait_for_pictures(report)
    expect(report.locator("#results tbody td:nth-child(2)")).to_have_text(["network", "gs", "sgd"])
    expect(report.locator("#comparison .barlayer .point")).to_have_count(9)
    expect(report.locator("canvas[data-kind=captured]")).to_have_count(6)
    assert serious_findings(report) == []


def test_a_sweep_of_spacings_names_a_bad_one_and_then_charts_the_good_ones(report, complaints):
    report.get_by_role("link", name="Sweep…").click()
    for spacings in ("500, 99000", "500, 3000"):
        report.get_by_label("Plane spacings").fill(spacings)
        report.get_by_role("button", name="Run the sweep").click()
        if "99000" in spacings:
            expect(report.get_by_role("alert")).to_contain_text("With planes 99,000 µm apart")
            assert "422" in complaints.pop()
    report.get_by_label("Figure to chart").select_option("crosstalk")
    expect(report.locator("#comparison .ytitle")).to_have_text("Crosstalk")
    expect(report.locator("#comparison .scatterlayer .point")).to_have_count(2)


def test_a_figure_that_no_run_has_is_charted_as_undefined(report, author):
    stacked = {"planes": [{"z_um": z_um, "spots": [{"x_um": 90, "y_um": 60}]} for z_um in (0, 1000)]}
    report.goto(f"{author.url}/runs/{author.finished(author.submit(stacked, method='wgs'))['id']}/sweep")
    report.get_by_label("Plane spacings").fill("1000 2000")
    report.get_by_role("button", name="Run the sweep").click()
    report.get_by_label("Figure to chart").select_option("crosstalk")
    expect(report.locator("#comparison")).to_contain_text("undefined for these runs")


def test_a_part_that_is_kept_fresh_stays_as_it_was_left_until_the_server_draws_it_otherwise(new_page, author):
    page, asked = new_page(), []

    def draw(route):
        asked.append(route.request.url)
        words = "Later" if len(asked) > 3 else "First"
        route.fulfill(content_type="text/html", body=f'<details id="a" data-fresh>{words}</details>')

    page.route("**/fresh-page", draw)
    page.goto(f"{author.url}/fresh-page")
    replaced_by = page.evaluate("""async () => {
        const { keepFresh } = await import("/static/site/fresh.js");
        const words = new Promise((resolve) => keepFresh(20, () => resolve(a.textContent)));
        a.open = true;
        return words;
    }""")
    assert replaced_by == "Later"


def test_ticked_runs_are_compared_and_their_names_stay_text_in_the_chart(report, author, run):
    scan = author.finished(author.submit(TARGET_FILE, method="wgs", scan={"steps": 7}))["id"]
    report.goto(f"{author.url}/runs")
    for each in (run, scan):
        report.get_by_label(f"Tick run {each}", exact=True).check()
    report.get_by_role("button", name="Compare").click()
    expect(report.locator("#comparison .xtick").first).to_have_text(f"Run {run}, {AWKWARD}")
    expect(report.locator("#comparison .xtick a")).to_have_count(0)
    expect(report.get_by_role("region", name="What differs")).to_contain_text("scan")
    report.get_by_role("link", name=f"Run {scan}").click()
    for view in ("x–z view", "y–z view"):
        drawn(report, f'#procedure figure:has-text("{view}")', ".hm image")


def test_a_run_is_followed_live_caught_up_after_a_reload_and_cancelled(new_page, tmp_path):
    slow_rig = write_rig(tmp_path, stage={"settle_ms": 400})
    with embedded_lab(tmp_path / "data", slow_rig) as lab:
        person = lab.add_person()
        page = new_page(person, viewport={"width": 390, "height": 800})
        run = person.submit(TARGET_FILE, method="wgs", feedback=30)
        page.locator("#running").get_by_role("link", name=TARGET_FILE["name"]).click()
        for _ in ("first sight", "after a reload"):
            expect(page.locator(".arrivals img:visible")).to_have_count(2)
            expect(page.locator("#feedback .scatterlayer .point").nth(1)).to_be_attached()
            page.reload()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("The run was cancelled.")).to_be_visible()
        expect(page.locator(".arrivals img:visible")).to_have_count(2)
        assert serious_findings(page) == []
        page.get_by_role("button", name="Run again").click()
        expect(page).to_have_url(f"{lab.url}/runs/{run + 1}")
        expect(page.locator(".steps [aria-current]")).to_have_count(1)
        page.close()


def test_a_pasted_column_of_own_measurements_starts_a_run_from_this_hologram(report, run):
    count = sum(len(plane["spots"]) for plane in TARGET_FILE["planes"])
    form = report.locator("#own-feedback")
    form.get_by_label(f"Your {count} numbers").fill("-1.2\n" + "-1\n" * (count - 1))
    form.get_by_role("button", name="Solve on").click()
    expect(report.get_by_role("heading", name=f"Solved on from run {run}")).to_be_visible()
    expect(report.locator("#procedure")).to_contain_text("Spread of your measurement", timeout=60_000)
