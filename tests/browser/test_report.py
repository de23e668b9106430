import io
import re
from xml.etree import ElementTree

import pytest
import tifffile
from playwright.sync_api import expect

from tests.support.lab import TARGET_FILE
from tests.support.pages.accessibility import serious_findings
from tests.support.pages.legibility import unreadable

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
    def opened(path=run, **options):
        page = new_page(**{"storage_state": cookies, "viewport": {"width": 900, "height": 700}} | options)
        page.goto(f"{author.url}/runs/{path}")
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


def saved(page, control, folder):
    with page.expect_download() as download:
        control.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_all_pictures_zoom_together_down_to_the_raw_counts_and_a_spot_leads_to_its_row(report, author, run):
    bars = report.locator(".scale-bar")
    expect(bars).to_have_text(["100 µm"] * 6)
    report.get_by_role("link", name="Table of spots").click()
    report.get_by_label("Show spot 4").click()
    report.keyboard.press("+")
    expect(bars).to_have_text(["10 µm"] * 6)
    canvas = report.locator("canvas[data-kind=captured]").nth(1)
    expect(canvas).to_have_attribute("data-layer", "pixels")
    canvas.hover()
    expect(report.locator("#readout")).to_contain_text(
        re.compile(r"x = (139|140)\.\d µm, y = (99|100)\.\d µm · captured intensity: [\d.]+% of")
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


def test_a_sign_shows_until_the_pictures_come_with_their_difference_and_log_scale(
    new_page, author, cookies, run
):
    report, held = new_page(storage_state=cookies, viewport={"width": 700, "height": 900}), []
    report.route("**/files/*.gz", lambda route: held.append(route) if held is not None else route.continue_())
    report.goto(f"{author.url}/runs/{run}")
    expect(report.get_by_role("heading", level=1)).to_have_text(AWKWARD)
    expect(report.locator("#verdict")).to_contain_text("It worked well.")
    expect(report.locator("[data-loading]")).to_have_count(6)
    waiting, held = held, None
    for route in waiting:
        route.continue_()
    expect(report.locator("[data-loading]")).to_have_count(0)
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


def test_charts_unfold_on_a_phone_and_download_as_svg_that_says_simulated(open_report, author, tmp_path):
    scan = author.finished(author.submit(TARGET_FILE, method="wgs", scan={"steps": 7}))["id"]
    page = open_report(scan, viewport={"width": 390, "height": 800}, color_scheme="dark")
    for view in ("x–z view", "y–z view"):
        drawn(page, f'#procedure figure:has-text("{view}")', ".hm image")
    for fold in ("Each spot", "Crosstalk", "The spots in 3D"):
        page.locator("summary", has_text=fold).click()
    expect(drawn(page, "#powers", ".scatterlayer .point")).to_have_count(10)
    expect(drawn(page, "#crosstalk", ".heatmap-label")).to_have_count(4)
    drawn(page, "#volume", "canvas")
    file = saved(page, page.locator("#powers + button"), tmp_path)
    assert file.name == "power-of-each-spot-simulated.svg"
    assert "Power of each spot (simulated rig)" in ElementTree.parse(file).getroot().itertext()
    assert file.read_text().count('class="point"') == 10
    assert unreadable(page) == []


def offline(page, file):
    """Opens a file with no network. No table may be wider than the text, on a screen or on A4."""
    page.context.set_offline(True)
    page.goto(file.as_uri())
    assert serious_findings(page) == []
    for media, width in (("screen", 1000), ("print", 688)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 700})
        assert page.locator("table").evaluate_all(
            "(tables) => tables.every((table) => table.offsetWidth <= table.parentElement.clientWidth)"
        )
    return page.evaluate("[...document.images].filter((image) => image.naturalWidth).length")


def test_a_note_is_kept_and_the_report_file_opens_offline_with_it(report, tmp_path):
    report.get_by_label("What you changed").fill("Realigned <the> relay")
    report.get_by_role("button", name="Add note").click()
    expect(report.locator(".note")).to_have_text("Realigned <the> relay")
    wait_for_pictures(report)
    file = saved(report, report.get_by_role("link", name="report.html"), tmp_path)
    assert re.fullmatch(r"run-\d+-simulated-=_a href=___x__5___a__b_\.html", file.name)
    assert offline(report, file) == 7
    expect(report.locator(".note")).to_have_text("Realigned <the> relay")


def test_a_sweep_names_a_bad_spacing_charts_the_good_ones_and_opens_offline(report, complaints, tmp_path):
    report.get_by_role("link", name="Sweep…").click()
    for spacings in ("500, 99000", "500, 3000"):
        report.get_by_label("Plane spacings").fill(spacings)
        report.get_by_role("button", name="Run the sweep").click()
        if "99000" in spacings:
            expect(report.get_by_role("alert")).to_contain_text("With planes 99,000 µm apart")
            assert "422" in complaints.pop()
    wait_for_pictures(report)
    expect(report.locator("canvas[data-kind=captured]")).to_have_count(4)
    expect(report.locator("#comparison").get_by_role("img", name="Crosstalk")).to_contain_text(
        "Plane spacing"
    )
    assert serious_findings(report) == []
    report.set_viewport_size({"width": 390, "height": 800})
    assert unreadable(report) == []
    assert (
        offline(report, saved(report, report.get_by_role("link", name="Download as one file"), tmp_path)) == 5
    )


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


def test_a_report_asks_for_the_papers_methods_and_takes_a_pasted_column_of_measurements(
    report, run, complaints
):
    report.route("**/sweep", lambda route: route.fulfill(status=409, json={"detail": "Not today."}))
    with report.expect_request("**/sweep") as asked:
        report.get_by_role("button", name="Compare three methods").click()
    assert asked.value.post_data_json == {"methods": ["network", "gs", "sgd"], "seeds": [0]}
    expect(report.get_by_text("Not today.")).to_be_visible()

    report.get_by_text("Feedback from your own measurement").click()
    report.get_by_label("Your 5 numbers").fill("-1.2\n" + "-1\n" * 4)
    report.get_by_role("button", name="Correct the hologram").click()
    expect(report.get_by_role("heading", name=f"Corrected from run {run}")).to_be_visible()
    expect(report.locator("#verdict")).to_contain_text("Spread of your measurement")
    assert "409" in complaints.pop()
