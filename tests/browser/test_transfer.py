import re
import zipfile

from playwright.sync_api import expect

from tests.support.files.archives import EXPORTS
from tests.support.lab import TARGET_FILE


def test_an_archive_is_imported_and_exported_again_and_its_report_opens_offline(
    page, lab, complaints, tmp_path
):
    page.goto(f"{lab.url}/runs")
    page.get_by_text("Export or import").click()
    page.get_by_role("link", name="Import runs").click()
    page.get_by_label("Archive").set_input_files({"name": "a.eln", "mimeType": "text/plain", "buffer": b"x"})
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was imported. This is not an .eln")
    assert "422" in complaints.pop()

    page.get_by_label("Archive").set_input_files(EXPORTS / "0.1.0.eln")
    page.get_by_role("button", name="Import").click()
    expect(page).to_have_url(re.compile(r"/runs/\d+$"))
    expect(page.locator(".badge", has_text="Imported")).to_be_visible()
    expect(page.locator("#pictures")).to_have_attribute("aria-busy", "false")

    with page.expect_download() as download:
        page.get_by_role("link", name="export.eln").click()
    page.goto(f"{lab.url}/runs/export")
    with page.expect_download() as everything:
        page.get_by_role("link", name="Download").click()
    assert everything.value.suggested_filename == "all-my-work.eln"
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extract("five-spots/run-1/report.html", tmp_path)
    page.context.set_offline(True)
    page.goto((tmp_path / "five-spots/run-1/report.html").as_uri())
    expect(page.get_by_role("heading", name="Five spots")).to_be_visible()
    sides = "all => all.map(img => Math.max(img.naturalWidth, img.naturalHeight))"
    assert page.locator("img.picture").evaluate_all(sides) == [400] * 6


def test_an_import_whose_answer_is_lost_acts_once(page, person, lab, complaints):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    person.api("designs", TARGET_FILE)
    page.goto(f"{lab.url}/runs/import")
    button, refusal = page.get_by_role("button", name="Import"), page.locator("#trouble")
    page.route("**/archives", lose_the_answer, times=1)
    file = {"name": "a.eln", "mimeType": "", "buffer": person.call("export.eln")[1]}
    page.get_by_label("Archive").set_input_files(file)
    button.click()
    expect(refusal).to_contain_text("Press Import again")
    button.click()
    expect(refusal).to_contain_text("did not act on it again")
    assert person.api("designs")["count"] == 2
    page.context.clear_cookies()
    button.click()
    expect(refusal).to_contain_text("You are signed out")
    complaints[:] = [each for each in complaints if "Failed to load" not in each]


def test_the_apis_docs_need_no_other_host_and_make_calls(page, lab, tmp_path):
    page.goto(f"{lab.url}/api/v1/docs")
    page.get_by_text("List Rigs", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Simulated bench")
    page.screenshot(path=tmp_path / "docs.png")
