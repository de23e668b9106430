import re
import zipfile

from playwright.sync_api import expect

from tests.support.files.archives import EXPORTS


def test_an_archive_is_imported_and_exported_again_and_its_report_opens_offline(
    page, lab, complaints, tmp_path
):
    page.goto(f"{lab.url}/runs")
    page.get_by_text("Export or import").click()
    page.get_by_role("link", name="Import runs").click()
    page.get_by_label("Archive").set_input_files({"name": "a.eln", "mimeType": "text/plain", "buffer": b"x"})
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("This is not a ZIP file")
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


def test_the_apis_docs_need_no_other_host_and_make_calls(page, lab, tmp_path):
    page.goto(f"{lab.url}/api/v1/docs")
    page.get_by_text("List Rigs", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Simulated bench")
    page.screenshot(path=tmp_path / "docs.png")
